"""Counts given patterns by the forward and backward phases of Srikant and Agrawal.

Events and their three tables are as in `sequence_projection`, and steps as in `sequence_tree`.
`window_start[e]` and `gap_start[e]` are the first events whose window and maximum gap reach `e`.
The end of a sequence is a gap that nothing crosses, so one pass serves all sequences.
"""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel


@inlined
def _advance(events: np.ndarray, place: int, end: int, least: int) -> int:
    """The first place before `end` whose event is at least `least`, in strides that double."""
    stride = 1
    while place < end and events[place] < least:
        if place + stride < end and events[place + stride] < least:
            place += stride
            stride *= 2
        else:
            place += 1
            stride = 1
    return place


@kernel
def count_sequences(
    steps: np.ndarray,
    offsets: np.ndarray,
    events: np.ndarray,
    item_offsets: np.ndarray,
    sequence_end: np.ndarray,
    window_start: np.ndarray,
    successor: np.ndarray,
    gap_start: np.ndarray,
    block: tuple[int, int],
    stop: np.ndarray,
    matched: np.ndarray,
) -> np.ndarray:
    """How many of the sequences in a block of events hold each pattern.

    `events` lists, item by item, those that hold it.
    Unless `matched` is empty, the last event of each match is marked in it.
    """
    counts = np.zeros(len(offsets) - 1, np.int64)
    # Each element's lower bound only ever rises, so no cursor moves back.
    cursors = np.empty(len(steps), np.int64)
    bounds, firsts = np.empty(len(steps) + 1, np.int64), np.empty(len(steps) + 1, np.int64)
    for pattern in range(len(counts)):
        if stop[0]:
            break
        elements = 0
        for place in range(offsets[pattern], offsets[pattern + 1]):
            cursors[place] = item_offsets[steps[place] // 2]
            if steps[place] % 2:
                firsts[elements], bounds[elements] = place, block[0]
                elements += 1
        firsts[elements] = offsets[pattern + 1]
        element = 0
        while True:
            low, high = len(successor), 0
            for place in range(firsts[element], firsts[element + 1]):
                end = item_offsets[steps[place] // 2 + 1]
                cursor = cursors[place] = _advance(events, cursors[place], end, bounds[element])
                event = events[cursor] if cursor < end else len(successor)
                low, high = min(low, event), max(high, event)
            if high >= block[1]:
                break
            bounds[element] = max(low, window_start[high])
            if bounds[element] > low:
                continue
            if element > 0 and bounds[element - 1] < gap_start[high]:
                element -= 1
                bounds[element] = gap_start[high]
            elif element + 1 < elements:
                element += 1
                bounds[element] = max(bounds[element], successor[high])
            else:
                counts[pattern] += 1
                if len(matched):
                    matched[high] = True
                element, bounds[0] = 0, sequence_end[high]
    return counts
