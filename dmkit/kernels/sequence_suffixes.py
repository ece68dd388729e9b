"""PrefixSpan where each event is one item and time sets no constraint.

Only a pattern's first match in a sequence matters then, so its projection is a list of suffixes.
`symbols` holds each sequence as item codes plus 1, and a 0 at its end.
"""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.sequence_tree import COUNT, LENGTH, PARENT, STEP, must_end, with_room

_FIRST, _NEXT, _END, _SUFFIX, _SUFFIXES_END, _SYMBOLS_END = range(6)
_COPIES = 4  # Room for shortened suffixes, in multiples of the data.
_ONE = np.uint64(1)  # Unsigned positions spare the test for a negative index.


@inlined
def _count(
    symbols: np.ndarray,
    suffixes: np.ndarray,
    first: int,
    end: int,
    counts: np.ndarray,
    seen: np.ndarray,
    visit: int,
) -> int:
    """Add to each symbol the suffixes that hold it. Returns their total length."""
    length = 0
    for suffix in range(first, end):
        visit += 1
        place = start = np.uint64(suffixes[suffix, 0])
        while symbols[place] != 0:
            symbol = symbols[place]
            counts[symbol] += seen[symbol] != visit
            seen[symbol] = visit
            place += _ONE
        length += int(np.int64(place - start)) + 1
    return length


@inlined
def _project(
    symbols: np.ndarray,
    suffixes: np.ndarray,
    first: int,
    end: int,
    slots: np.ndarray,
    seen: np.ndarray,
    visit: int,
    free: int,
    shorten: bool,
) -> int:
    """Give each frequent symbol the suffixes after it, from its slot on. Others have slot 0.

    With `shorten` the suffixes are copied to `free` without the other symbols, which no longer
    pattern can hold. Returns the end of the copy.
    """
    copy = np.uint64(free)
    for suffix in range(first, end):
        visit += 1
        place = np.uint64(suffixes[suffix, 0])
        while symbols[place] != 0:
            symbol = symbols[place]
            place += _ONE
            slot = slots[symbol]
            symbols[copy] = symbol
            copy += np.uint64((slot != 0) & shorten)
            # Writing what is not wanted to slot 0 costs less than a branch.
            is_first = np.uint64((slot != 0) & (seen[symbol] != visit))
            suffixes[slot * is_first, 0] = copy if shorten else place
            slots[symbol] = slot + is_first
            seen[symbol] = visit
        symbols[copy] = 0
        copy += np.uint64(shorten)
    return int(np.int64(copy))


@kernel
def grow_from_suffixes(
    data: np.ndarray,
    starts: np.ndarray,
    owners: np.ndarray,
    min_count: int,
    max_length: int,
    job: int,
    tally: np.ndarray,
    budget: int,
    stop: np.ndarray,
) -> np.ndarray:
    """The tree of all single items, which are frequent, and of what starts with the job's own."""
    items = len(owners)
    symbols = np.empty(min(_COPIES * len(data), 2**32 - 1), np.uint32)
    for place in range(len(data)):
        symbols[place] = data[place]
    suffixes = np.empty((len(starts) + len(data) + 1, 1), np.uint32)
    for sequence in range(len(starts)):
        suffixes[sequence + 1, 0] = starts[sequence]
    counts, seen = np.zeros(items + 1, np.int64), np.zeros(items + 1, np.int64)
    slots = np.zeros(items + 1, np.uint64)
    tree = np.empty((2 * items + 1024, 4), np.int32)
    for item in range(items):
        tree[item, STEP] = 2 * item + 1
    # A level holds the children of one pattern. Only they can extend each other.
    levels = np.zeros((max_length + 1, 6), np.int64)
    levels[0, _END], levels[0, _SUFFIXES_END] = items, len(starts) + 1
    levels[0, _SYMBOLS_END] = len(data)
    pattern, first, end = -1, np.int64(1), len(starts) + 1
    size = length = visit = np.int64(0)
    while True:
        siblings = range(levels[length, _FIRST], levels[length, _END])
        for sibling in siblings:
            counts[tree[sibling, STEP] // 2 + 1] = 0
        scanned = _count(symbols, suffixes, first, end, counts, seen, visit)
        visit += end - first
        if size + items > len(tree):
            tree = with_room(tree, size + items)
        eldest, slot = size, levels[length, _SUFFIXES_END]
        for sibling in siblings:
            step = tree[sibling, STEP]
            symbol = step // 2 + 1
            if counts[symbol] >= min_count:
                tree[size, PARENT], tree[size, STEP] = pattern, step
                tree[size, COUNT], tree[size, LENGTH] = counts[symbol], length + 1
                size += 1
        if size > eldest and length + 1 < max_length:
            for child in range(eldest, size):
                slots[tree[child, STEP] // 2 + 1] = slot
                slot += tree[child, COUNT]
            if slot > len(suffixes):
                suffixes = with_room(suffixes, slot)
            free = levels[length, _SYMBOLS_END]
            shorten = length > 0 and free + scanned < len(symbols)
            free = _project(symbols, suffixes, first, end, slots, seen, visit, free, shorten)
            visit += end - first
            for child in range(eldest, size):
                slots[tree[child, STEP] // 2 + 1] = 0
            length += 1
            levels[length, _FIRST] = levels[length, _NEXT] = eldest
            levels[length, _END], levels[length, _SYMBOLS_END] = size, free
            levels[length, _SUFFIX] = levels[length - 1, _SUFFIXES_END]
            levels[length, _SUFFIXES_END] = slot
        while length > 0:
            pattern = levels[length, _NEXT]
            if pattern == levels[length, _END]:
                length -= 1
                continue
            first = levels[length, _SUFFIX]
            end = first + tree[pattern, COUNT]
            levels[length, _NEXT], levels[length, _SUFFIX] = pattern + 1, end
            if length > 1 or owners[tree[pattern, STEP] // 2] == job:
                break
        if length == 0 or (size > eldest and must_end(tally, job, size - items, budget, stop)):
            return tree[:size]
