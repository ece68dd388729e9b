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
from dmkit.kernels.search_stack import CRAMPED, FULL, Stack, open_level, sort


class Found(NamedTuple):
    """The codes of the sets, one after another, and each set's length and count."""

    codes: np.ndarray
    lengths: np.ndarray
    counts: np.ndarray


@inlined
def _close(stack: Stack, level: Any, own: int, itemset: np.ndarray, length: int) -> int:
    """Move a level's perfect extensions into the itemset. Its new length, or -1 if one may not."""
    end = level.begin
    for i in range(np.uint64(level.begin), np.uint64(level.end)):
        slot = stack.slots[i]
        if slot.count != level.count:
            stack.slots[np.uint64(end)] = slot
            end += 1
        elif slot.rank > own:
            return -1
        else:
            itemset[length] = slot.rank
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
    itemset: np.ndarray,
    found: Found,
) -> int:
    """Write the sets whose rarest item is of the ranks `first:last`.

    Returns their number, FULL or CRAMPED. A level's set is `itemset[:mark]`, and its `tail` is the
    end of the slots that it may add.
    """
    size = filled = 0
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
            ranks = rows.ranks if depth == 1 else stack.arena
            open_level(above, slot, level, above.mark)
            if above.width:
                fits = intersect_slots(stack, above, slot, level, above.begin, above.end, min_count)
            else:
                fits = count_extensions(ranks, stack, slot, level, len(code_of), min_count)
            if not fits:
                return CRAMPED
            length = level.mark = _close(stack, level, slot.rank, itemset, above.mark)
            if not 0 < length <= max_length:
                continue
            tail = level.begin
            while tail < level.end and stack.slots[tail].rank < slot.rank:
                tail += 1
            level.tail = tail
            count = 0 if only_maximal and level.end > level.begin else level.count
            if tail > level.begin and length < max_length:
                if not above.width:
                    pairs = float(level.end - level.begin) ** 2
                    if not deliver(ranks, stack, slot, level, prefers_bits(stack, level, pairs)):
                        return CRAMPED
                if only_maximal and level.width and tail - level.begin > 1:
                    if level.free + 2 * level.width > len(stack.arena):
                        return CRAMPED
                    count = _look_ahead(stack, level, tail, min_count)
                if only_maximal and count:
                    for i in range(level.begin, tail):
                        itemset[length] = stack.slots[i].rank
                        length += 1
                else:
                    depth += 1
            if count > 0 and length <= max_length:
                if size == len(found.counts):
                    return FULL
                if filled + length > len(found.codes):
                    return CRAMPED
                for i in range(length):
                    found.codes[filled + i] = code_of[itemset[i]]
                sort(found.codes[filled : filled + length])
                found.lengths[size], found.counts[size] = length, count
                size, filled = size + 1, filled + length
    return size
