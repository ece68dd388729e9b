"""Finds closed or maximal itemsets directly, each once and without keeping those found so far.

A level also has slots for the ranks above its prefix's last, which it may not add. If one of them
is in all the prefix's rows, everything beneath belongs to another branch (as in LCM, by Uno,
Kiyomi and Arimura). If one is frequent, the set is not maximal. Lower ranks that are in all the
rows join the itemset at once. The sets come in the order of the tree of all itemsets.
"""

from typing import Any, NamedTuple

import numpy as np

from dmkit.kernels.compiler import inlined, lean_kernel
from dmkit.kernels.lanes import intersect
from dmkit.kernels.ranked_rows import Rows
from dmkit.kernels.row_sets import (
    count_extensions,
    deliver,
    intersect_slots,
    open_branch,
    prefers_bits,
)
from dmkit.kernels.search_stack import CRAMPED, FULL, Stack, open_level


class Itemset(NamedTuple):
    """The ranks of the current set in the order in which they joined, and where each rank stands.

    A rank is in the set if its place is within the set's length and holds that rank.
    """

    ranks: np.ndarray
    places: np.ndarray


class Found(NamedTuple):
    """Set `i` is `codes[offsets[i]:offsets[i + 1]]`."""

    codes: np.ndarray
    offsets: np.ndarray
    counts: np.ndarray


@inlined
def _close(stack: Stack, level: Any, own: int, itemset: Itemset, length: int) -> int:
    """Move a level's perfect extensions into the itemset. Its new length, or -1 if one may not."""
    end = level.begin
    for i in range(np.uint64(level.begin), np.uint64(level.end)):
        slot = stack.slots[i]
        if slot.count != level.count:
            stack.slots[np.uint64(end)] = slot
            end += 1
        elif not (
            itemset.places[slot.rank] < length
            and itemset.ranks[itemset.places[slot.rank]] == slot.rank
        ):
            if slot.rank > own:
                return -1
            itemset.ranks[length], itemset.places[slot.rank] = slot.rank, length
            length += 1
    level.end = end
    return length


@inlined
def _look_ahead(stack: Stack, level: Any, tail: int, min_count: int) -> int:
    """The count of the prefix with all the slots `begin:tail`, or 0 if that is not frequent.

    It is -1 if one of the other slots extends that set. Takes two bit sets of the free arena.
    """
    arena, width, count = stack.arena, level.width, 0
    start = np.int64(stack.slots[tail - 1].start)
    for i in range(tail - 2, level.begin - 1, -1):
        count, start = intersect(arena, start, stack.slots[i].start, level.free, width), level.free
        if count < min_count:
            return 0
    for i in range(tail, level.end):
        if intersect(arena, start, stack.slots[i].start, level.free + width, width) >= min_count:
            return -1
    return count


@inlined
def _write(
    code_of: np.ndarray, ranks: np.ndarray, length: int, count: int, found: Found, size: int
) -> int:
    start = found.offsets[size]
    if size == len(found.counts):
        return FULL
    if start + length > len(found.codes):
        return CRAMPED
    for i in range(length):
        code, place = code_of[ranks[i]], np.uint64(start + i)
        while place > start and found.codes[place - np.uint64(1)] > code:
            found.codes[place] = found.codes[place - np.uint64(1)]
            place -= np.uint64(1)
        found.codes[place] = code
    found.offsets[size + 1], found.counts[size] = start + length, count
    return size + 1


@lean_kernel
def search(
    rows: Rows,
    code_of: np.ndarray,
    only_maximal: bool,
    min_count: int,
    max_length: int,
    first: int,
    last: int,
    stop: np.ndarray,
    stack: Stack,
    itemset: Itemset,
    found: Found,
) -> int:
    """Write the sets whose rarest item is of the ranks `first:last`.

    Returns their number, FULL or CRAMPED. A level's `mark` is the length of its itemset, and its
    `tail` the end of the slots that it may add.
    """
    size = found.offsets[0] = np.int64(0)
    for rank in range(first, last):
        if not open_branch(rows, stack, rank):
            return CRAMPED
        stack.levels[1].tail = depth = 1
        while depth and not stop[0]:
            above, level = stack.levels[depth], stack.levels[depth + 1]
            if above.cursor == above.tail:
                depth -= 1
                continue
            slot = stack.slots[above.cursor]
            above.cursor += 1
            open_level(above, slot, level, above.mark)
            if above.width:
                fits = intersect_slots(stack, above, slot, level, above.begin, above.end, min_count)
            else:
                fits = count_extensions(rows, stack, slot, level, len(code_of), min_count)
            if not fits:
                return CRAMPED
            length = level.mark = _close(stack, level, slot.rank, itemset, above.mark)
            if not 0 < length <= max_length:
                continue
            tail = level.begin
            while tail < level.end and stack.slots[tail].rank < slot.rank:
                tail += 1
            count = 0 if only_maximal and level.end > level.begin else level.count
            if tail > level.begin and length < max_length:
                if not above.width and not deliver(
                    rows, stack, slot, level, prefers_bits(stack, level)
                ):
                    return CRAMPED
                if only_maximal and level.width and tail - level.begin > 1:
                    if level.free + 2 * level.width > len(stack.arena):
                        return CRAMPED
                    count = _look_ahead(stack, level, tail, min_count)
                if only_maximal and count:
                    for i in range(level.begin, tail):
                        itemset.ranks[length] = stack.slots[i].rank
                        length += 1
                else:
                    level.tail = tail
                    depth += 1
            if count > 0 and length <= max_length:
                size = _write(code_of, itemset.ranks, length, count, found, size)
                if size < 0:
                    return size
    return size
