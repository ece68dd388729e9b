"""Counts given patterns. List `i` of a ragged array is `values[offsets[i]:offsets[i + 1]]`."""

import numpy as np

from dmkit.kernels.bits import popcount
from dmkit.kernels.compiler import inlined, kernel

ALL_ROWS = -1
_DENSE = 16  # An item in one row of this many is not worth projecting on.


@kernel
def transpose(
    values: np.ndarray, offsets: np.ndarray, cursors: np.ndarray, lists: np.ndarray
) -> None:
    """Write the lists that hold each value, ascending, from that value's cursor on."""
    for position in range(len(offsets) - 1):
        for i in range(offsets[position], offsets[position + 1]):
            lists[cursors[values[i]]] = position
            cursors[values[i]] += 1


@kernel
def find_pivots(
    codes: np.ndarray, offsets: np.ndarray, item_offsets: np.ndarray, rows: int, pivots: np.ndarray
) -> None:
    """Each pattern's rarest item, or ALL_ROWS where none is rare."""
    for pattern in range(len(pivots)):
        pivots[pattern], fewest = ALL_ROWS, rows // _DENSE
        for i in range(offsets[pattern], offsets[pattern + 1]):
            size = item_offsets[codes[i] + 1] - item_offsets[codes[i]]
            if size < fewest:
                pivots[pattern], fewest = codes[i], size


@kernel
def count_patterns(
    baskets: tuple[np.ndarray, np.ndarray],
    holders: tuple[np.ndarray, np.ndarray],
    all_of: tuple[np.ndarray, np.ndarray],
    any_of: tuple[np.ndarray, np.ndarray],
    patterns: np.ndarray,
    pivots: np.ndarray,
    counts: np.ndarray,
    row_sets: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Count `patterns`, whose `pivots` are in runs, and fill `row_sets` if it has room.

    A run's items become bits over the rows of its pivot alone. No item of a conjunction is rarer
    than its pivot, so these bits take less room than the data, however many items there are.
    """
    slots = np.full(len(holders[1]) - 1, -1, np.int64)
    used = np.empty(len(slots), np.int64)
    start = 0
    while start < len(patterns) and not stop[0]:
        end, taken, pivot = start, 0, pivots[start]
        while end < len(patterns) and pivots[end] == pivot:
            taken = _enlist(all_of, patterns[end], slots, used, taken)
            taken = _enlist(any_of, patterns[end], slots, used, taken)
            end += 1
        bits = projected(baskets, holders, pivot, slots, taken)
        held = np.empty(bits.shape[1], np.uint64)
        for i in range(start, end):
            if stop[0]:
                return
            counts[i] = _satisfy(all_of, any_of, patterns[i], bits, slots, held)
            if len(row_sets):
                for word in range(len(held)):
                    row_sets[i, word] = held[word]
        for slot in range(taken):
            slots[used[slot]] = -1
        start = end


@inlined
def _enlist(
    lists: tuple[np.ndarray, np.ndarray],
    pattern: int,
    slots: np.ndarray,
    used: np.ndarray,
    taken: int,
) -> int:
    codes, offsets = lists
    for i in range(offsets[pattern], offsets[pattern + 1]):
        if slots[codes[i]] < 0:
            slots[codes[i]], used[taken] = taken, codes[i]
            taken += 1
    return taken


@inlined
def projected(
    baskets: tuple[np.ndarray, np.ndarray],
    holders: tuple[np.ndarray, np.ndarray],
    pivot: int,
    slots: np.ndarray,
    taken: int,
) -> np.ndarray:
    """The bits of each used item over the pivot's rows, and last those of all these rows."""
    (codes, offsets), (rows, item_offsets) = baskets, holders
    size = len(offsets) - 1 if pivot == ALL_ROWS else item_offsets[pivot + 1] - item_offsets[pivot]
    bits = np.zeros((taken + 1, (size + 63) // 64), np.uint64)
    for place in range(size):
        row = place if pivot == ALL_ROWS else rows[item_offsets[pivot] + place]
        bit = np.uint64(1) << np.uint64(place & 63)
        bits[taken, place >> 6] |= bit
        for i in range(offsets[row], offsets[row + 1]):
            if slots[codes[i]] >= 0:
                bits[slots[codes[i]], place >> 6] |= bit
    return bits


@inlined
def _satisfy(
    all_of: tuple[np.ndarray, np.ndarray],
    any_of: tuple[np.ndarray, np.ndarray],
    pattern: int,
    bits: np.ndarray,
    slots: np.ndarray,
    held: np.ndarray,
) -> int:
    """Leave the rows of a pattern in `held`, and count them."""
    codes, offsets = any_of
    first = (
        len(bits) - 1
        if offsets[pattern] == offsets[pattern + 1]
        else slots[codes[offsets[pattern]]]
    )
    for word in range(len(held)):
        held[word] = bits[first, word]
    for i in range(offsets[pattern] + 1, offsets[pattern + 1]):
        slot = slots[codes[i]]
        for word in range(len(held)):
            held[word] |= bits[slot, word]
    codes, offsets = all_of
    for i in range(offsets[pattern], offsets[pattern + 1]):
        slot = slots[codes[i]]
        for word in range(len(held)):
            held[word] &= bits[slot, word]
    count = 0
    for word in range(len(held)):
        count += popcount(held[word])
    return count
