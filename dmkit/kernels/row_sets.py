"""Gives the slots of a new level their sets of rows, as lists or as bits.

While rows are lists, one scan of a prefix's rows counts all its extensions, which suits sparse
data. The first level lists rows of the data; each later one lists copies in the arena, cut down
to its own items. Bits number only the rows of the prefix at which they begin, so they are short.
"""

from typing import Any

import numpy as np

from dmkit.kernels.compiler import inlined
from dmkit.kernels.lanes import BLOCK, intersect, prefetch
from dmkit.kernels.ranked_rows import Rows
from dmkit.kernels.search_stack import Stack, fill_slots, open_root, tally

_NO_LIST = 1  # The place of an item that stays in the rows but needs no list of its own.
_AHEAD = 16  # The rows by which loading runs ahead of scanning.


@inlined
def _row(ranks: np.ndarray, stack: Stack, slot: Any, i: int) -> np.uint64:
    """Where the `i`th row of a slot's list starts."""
    later = stack.arena[np.uint64(slot.start + min(i + _AHEAD, slot.count - 1))]
    prefetch(ranks, later)
    prefetch(ranks, later + BLOCK)
    return np.uint64(stack.arena[np.uint64(slot.start + i)])


@inlined
def open_branch(rows: Rows, stack: Stack, rank: int) -> bool:
    """Start from the list of the rows that hold one item. False without room, as all below."""
    start, count = rows.bounds[rank], np.int64(rows.bounds[rank + 1]) - rows.bounds[rank]
    open_root(stack, rank, count)
    stack.levels[1].free += count
    if BLOCK + count > len(stack.arena):
        return False
    for i in range(count):
        stack.arena[BLOCK + i] = rows.holders[start + i]
    return True


@inlined
def count_extensions(
    ranks: np.ndarray, stack: Stack, slot: Any, level: Any, limit: int, min_count: int
) -> bool:
    """Fill a level with the ranks below `limit` that are frequent in a slot's list of rows."""
    floor, frequent = stack.tally[-1], np.int64(0)
    for i in range(np.int64(slot.count)):
        position = _row(ranks, stack, slot, i)
        while ranks[position] < limit:
            frequent = tally(stack, ranks[position], 1, floor, min_count, frequent)
            position += np.uint64(1)
    return fill_slots(stack, level, frequent, limit, min_count)


@inlined
def bit_width(count: int) -> int:
    return (count + 32 * BLOCK - 1) // (32 * BLOCK) * BLOCK


@inlined
def occurrences(stack: Stack, level: Any) -> np.int64:
    total = np.int64(0)
    for i in range(level.begin, level.end):
        total += np.int64(stack.slots[i].count)
    return total


@inlined
def prefers_bits(stack: Stack, level: Any, pairs: float) -> bool:
    """Whether intersecting so many pairs of slots looks cheaper than scanning each one's rows."""
    rows = occurrences(stack, level)
    scanning = rows * (8 + 1.5 * rows / level.count)
    return pairs * (2 + bit_width(level.count) / BLOCK) < scanning


@inlined
def deliver(ranks: np.ndarray, stack: Stack, slot: Any, level: Any, as_bits: bool) -> bool:
    """Hand each row in a slot's list to those slots of the new level whose item it holds."""
    arena, places = stack.arena, stack.places
    level.width = bit_width(level.count) if as_bits else 0
    first = free = (level.free + BLOCK - 1) // BLOCK * BLOCK
    for i in range(level.begin, level.end):
        other = stack.slots[i]
        if as_bits or i < level.tail:
            other.start = places[other.rank] = free
            free += level.width if as_bits else np.int64(other.count)
        else:
            places[other.rank] = _NO_LIST
    level.free = free if as_bits else free + occurrences(stack, level) + level.count
    if level.free > len(arena):
        return False
    last, filled = stack.slots[level.end - 1].rank, np.uint64(free)
    if as_bits:
        for word in range(np.uint64(first), filled):
            arena[word] = 0
    for i in range(level.count):
        position, copy = _row(ranks, stack, slot, i), filled
        while ranks[position] <= last:
            rank = ranks[position]
            place = places[rank]
            if as_bits:
                arena[place + np.uint32((place != 0) * (i >> 5))] |= 1 << (i & 31)
            else:
                arena[place], arena[filled], places[rank] = copy, rank, place + (place > _NO_LIST)
                filled += np.uint64(place != 0)
            position += np.uint64(1)
        if not as_bits:
            arena[filled] = len(places)
            filled += np.uint64(1)
    for i in range(level.begin, level.end):
        places[stack.slots[i].rank] = 0
    return True


@inlined
def intersect_slots(
    stack: Stack, above: Any, slot: Any, level: Any, first: int, last: int, min_count: int
) -> bool:
    """Append to a level those of the slots `first:last` that are frequent within a slot's bits."""
    end, free, width = level.end, level.free, level.width
    if end + last - first > len(stack.slots) or free + (last - first) * width > len(stack.arena):
        return False
    start, perfect, own = slot.start, above.count, level.count
    for i in range(np.uint64(first), np.uint64(last)):
        other, new = stack.slots[i], stack.slots[np.uint64(end)]
        # A perfect extension stays one, and nothing reads its bits.
        count = own
        if other.count != perfect:
            count = intersect(stack.arena, start, other.start, free, width)
        new.rank, new.count, new.start = other.rank, count, free
        end += count >= min_count
        free += width * (count >= min_count)
    level.end, level.free = end, free
    return True
