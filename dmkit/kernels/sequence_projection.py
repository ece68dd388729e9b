"""PrefixSpan for events of several items, with a window and gaps.

Events are numbered through all sequences, and three tables stand for their times. For event `e`,
`window_end[e]` and `gap_end[e]` are the first events past the window and the maximum gap, and
`successor[e]` is the first past the minimum gap. None goes beyond the end of the sequence.

A match places a pattern's last event: it starts at event `low`, has all its items by `high`, and
may take more before `limit`. A projection holds one match for each possible `low`, in order.
"""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.sequence_tree import COUNT, LENGTH, PARENT, STEP, must_end, with_room

_LOW, _HIGH, _LIMIT, _OPENS = range(4)
_SEQUENCES, _MATCHES, _LAST_SEQUENCE, _LAST_STRETCH, _SLOT = range(5)
_NEXT, _END, _MATCHES_END, _HIDDEN, _OPENERS = range(5)


@inlined
def _stretches(
    matches: np.ndarray,
    first: int,
    end: int,
    window_end: np.ndarray,
    successor: np.ndarray,
    gap_end: np.ndarray,
    may_open: bool,
    stretches: np.ndarray,
) -> int:
    """Where the next item may stand: within each match, or in a new event after it."""
    size = 0
    for match in range(first, end):
        low, high = matches[match, _LOW], matches[match, _HIGH]
        stretches[size, _LOW], stretches[size, _HIGH] = low, high
        stretches[size, _LIMIT], stretches[size, _OPENS] = matches[match, _LIMIT], 0
        size += 1
        # An event that can follow the next match too is left to that one, which reaches further.
        last = reach = gap_end[low] if may_open else 0
        if match + 1 < end:
            last = min(last, successor[matches[match + 1, _HIGH]])
        for event in range(successor[high], last):
            stretches[size, _LOW] = stretches[size, _HIGH] = event
            stretches[size, _LIMIT], stretches[size, _OPENS] = min(window_end[event], reach), 1
            size += 1
    return size


@inlined
def _count(
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    sequence_of: np.ndarray,
    stretches: np.ndarray,
    steps: np.ndarray,
    touched: np.ndarray,
) -> int:
    """Tally each step's sequences and matches. Returns how many steps were `touched`."""
    size = 0
    for stretch in range(len(stretches)):
        low, opens = stretches[stretch, _LOW], stretches[stretch, _OPENS]
        sequence = sequence_of[low] + 1
        for event in range(low, stretches[stretch, _LIMIT]):
            for place in range(starts[event], ends[event]):
                step = np.uint32(2 * codes[np.uint64(place)] + opens)
                touched[np.uint64(size)] = step
                size += steps[step, _MATCHES] == 0
                steps[step, _SEQUENCES] += steps[step, _LAST_SEQUENCE] != sequence
                steps[step, _MATCHES] += steps[step, _LAST_STRETCH] != stretch + 1
                steps[step, _LAST_SEQUENCE], steps[step, _LAST_STRETCH] = sequence, stretch + 1
    return size


@inlined
def _project(
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    stretches: np.ndarray,
    steps: np.ndarray,
    matches: np.ndarray,
) -> None:
    """Write the matches of each step that has a slot."""
    for stretch in range(len(stretches)):
        low, high = stretches[stretch, _LOW], stretches[stretch, _HIGH]
        limit, opens = stretches[stretch, _LIMIT], stretches[stretch, _OPENS]
        for event in range(low, limit):
            for place in range(starts[event], ends[event]):
                step = np.uint32(2 * codes[np.uint64(place)] + opens)
                slot = steps[step, _SLOT]
                if slot and steps[step, _LAST_STRETCH] != -stretch:
                    matches[slot, _LOW], matches[slot, _HIGH] = low, max(high, event)
                    matches[slot, _LIMIT] = limit
                    steps[step, _SLOT], steps[step, _LAST_STRETCH] = slot + 1, -stretch


@inlined
def _hide(
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    stretches: np.ndarray,
    steps: np.ndarray,
    hidden: np.ndarray,
    size: int,
) -> int:
    """Move the items of no frequent step behind the end of their event, and log its old end."""
    for stretch in range(len(stretches)):
        event = stretches[stretch, _LOW]
        kept = starts[event]
        for place in range(starts[event], ends[event]):
            item = codes[place]
            codes[place], codes[kept] = codes[kept], item
            kept += (steps[2 * item, _SLOT] | steps[2 * item + 1, _SLOT]) != 0
        if kept < ends[event]:
            hidden[size, 0], hidden[size, 1] = event, ends[event]
            ends[event] = kept
            size += 1
    return size


@kernel
def grow_from_matches(
    data: np.ndarray,
    starts: np.ndarray,
    sequence_of: np.ndarray,
    window_end: np.ndarray,
    successor: np.ndarray,
    gap_end: np.ndarray,
    has_max_gap: bool,
    owners: np.ndarray,
    min_count: int,
    max_length: int,
    job: int,
    tally: np.ndarray,
    budget: int,
    stop: np.ndarray,
) -> np.ndarray:
    """The tree of all single items, which are frequent, and of what starts with the job's own."""
    items, events = len(owners), len(sequence_of)
    codes, ends = data.copy(), starts[1:].copy()
    hidden = np.empty((len(codes), 2), np.int64)
    steps, touched = np.zeros((2 * items, 5), np.int64), np.empty(2 * items + 1, np.int64)
    stretches, matches = np.empty((2 * events, 4), np.int32), np.empty((1024, 3), np.int32)
    for event in range(events):
        stretches[event, _LOW] = stretches[event, _HIGH] = event
        stretches[event, _LIMIT], stretches[event, _OPENS] = window_end[event], 1
    tree = np.empty((2 * items + 1024, 4), np.int32)
    # A level holds the children of one pattern, and `spans` their matches.
    levels = np.zeros((max_length + 1, 5), np.int64)
    levels[0, _MATCHES_END] = 1
    spans = np.empty((len(tree), 2), np.int64)
    pattern, last_item, reachable = -1, np.int64(-1), events
    size = length = logged = np.int64(0)
    while True:
        ahead = stretches[:reachable]
        seen = _count(codes, starts, ends, sequence_of, ahead, steps, touched)
        if size + seen > len(tree):
            tree, spans = with_room(tree, size + seen), with_room(spans, size + seen)
        eldest, slot, openers = size, levels[length, _MATCHES_END], 0
        for step in touched[:seen]:
            # An event's items ascend, so that each set is reached once.
            if steps[step, _SEQUENCES] >= min_count and (step % 2 or step // 2 > last_item):
                tree[size, PARENT], tree[size, STEP] = pattern, step
                tree[size, COUNT], tree[size, LENGTH] = steps[step, _SEQUENCES], length + 1
                spans[size, 0] = slot
                if length > 0 or owners[step // 2] == job:
                    steps[step, _SLOT] = slot
                    slot += steps[step, _MATCHES]
                spans[size, 1] = slot
                size += 1
                openers += step % 2
        if size > eldest and length + 1 < max_length:
            if slot > len(matches):
                matches = with_room(matches, slot)
            _project(codes, starts, ends, ahead, steps, matches)
            length += 1
            levels[length, _NEXT], levels[length, _END] = eldest, size
            levels[length, _MATCHES_END], levels[length, _HIDDEN] = slot, logged
            levels[length, _OPENERS] = openers
            # Under a maximum gap, a new event may bring in reach an item that is not so now.
            if length > 1 and not (has_max_gap and openers):
                logged = _hide(codes, starts, ends, ahead, steps, hidden, logged)
        for step in touched[:seen]:
            for column in range(steps.shape[1]):
                steps[step, column] = 0
        while length > 0 and levels[length, _NEXT] == levels[length, _END]:
            while logged > levels[length, _HIDDEN]:
                logged -= 1
                ends[hidden[logged, 0]] = hidden[logged, 1]
            length -= 1
        if length == 0 or must_end(tally, job, size - items, budget, stop):
            return tree[:size]
        pattern = levels[length, _NEXT]
        levels[length, _NEXT] += 1
        last_item, first, end = tree[pattern, STEP] // 2, spans[pattern, 0], spans[pattern, 1]
        # If no event can follow a pattern, none can follow it once its last event is larger.
        may_open = levels[length, _OPENERS] > 0
        reachable = _stretches(
            matches, first, end, window_end, successor, gap_end, may_open, stretches
        )
