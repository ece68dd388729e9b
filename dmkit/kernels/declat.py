"""dEclat's search. A slot's diffset lists the rows of the prefix that lack its item."""

from typing import Any

import numpy as np

from dmkit.kernels.bits import lowest_bit
from dmkit.kernels.compiler import inlined, lean_kernel
from dmkit.kernels.ranked_rows import Rows
from dmkit.kernels.row_sets import count_extensions, deliver, occurrences, open_branch
from dmkit.kernels.search_stack import CRAMPED, FULL, Nodes, Stack, advance

# Subtracting reads one number a row where a list of rows scans the row, so diffsets win well
# before they are the shorter.
_DENSE = 0.2


@inlined
def _to_diffsets(stack: Stack, level: Any) -> bool:
    """Turn a level's bits into diffsets. `width` becomes the start of a mark for each row."""
    arena, rows = stack.arena, level.count
    free = level.free + rows
    if free + (level.end - level.begin) * rows - occurrences(stack, level) > len(arena):
        return False
    for row in range(level.free, free):
        arena[row] = 0
    for i in range(level.begin, level.end):
        slot = stack.slots[i]
        for word in range((rows + 31) >> 5):
            lacking = ~np.int64(arena[slot.start + word]) & ((1 << min(32, rows - 32 * word)) - 1)
            while lacking:
                arena[free] = level.free + 32 * word + lowest_bit(np.uint64(lacking))
                lacking &= lacking - 1
                free += 1
        slot.size = rows - slot.count
        slot.start = free - slot.size
    level.width, level.free = level.free, free
    return True


@inlined
def _subtract(stack: Stack, above: Any, slot: Any, level: Any, min_count: int) -> bool:
    """d(PXY) = d(PY) − d(PX), and PXY has that many rows fewer than PX.

    A row in a diffset is the position of its mark.
    """
    arena, end, free = stack.arena, level.end, level.free
    if end + above.cursor - above.begin > len(stack.slots):
        return False
    for position in range(slot.start, np.uint64(slot.start + slot.size)):
        arena[arena[position]] = 1
    for i in range(above.begin, above.cursor - 1):
        other, new, filled = stack.slots[i], stack.slots[end], np.uint64(free)
        if free + other.size > len(arena):
            return False
        for position in range(other.start, np.uint64(other.start + other.size)):
            row = arena[position]
            arena[filled] = row
            filled += np.uint64(arena[row] == 0)
        size = np.int64(filled) - free
        new.rank, new.count, new.start, new.size = other.rank, level.count - size, free, size
        if level.count - size >= min_count:
            end, free = end + 1, free + size
    for position in range(slot.start, np.uint64(slot.start + slot.size)):
        arena[arena[position]] = 0
    level.end, level.free = end, free
    return True


@lean_kernel
def search(
    rows: Rows,
    min_count: int,
    max_length: int,
    first: int,
    last: int,
    stop: np.ndarray,
    stack: Stack,
    nodes: Nodes,
) -> np.int64 | int:
    """Write the branches of the ranks `first:last`. Returns their size, FULL or CRAMPED."""
    size = np.int64(0)
    for rank in range(first, last):
        fits, length = open_branch(rows, stack, rank), np.int64(1)
        while fits and not stop[0]:
            length, size = advance(stack, nodes, length, size, max_length)
            if not length:
                break
            above, level = stack.levels[length], stack.levels[length + 1]
            slot = stack.slots[above.cursor - 1]
            ranks = rows.ranks if length == 1 else stack.arena
            length += 1
            if above.width:
                fits = _subtract(stack, above, slot, level, min_count)
                continue
            fits = count_extensions(ranks, stack, slot, level, np.int64(slot.rank), min_count)
            slots = level.end - level.begin
            if fits and length < max_length and slots > 1:
                is_dense = occurrences(stack, level) > _DENSE * slots * level.count
                fits = deliver(ranks, stack, slot, level, is_dense)
                if fits and is_dense:
                    fits = _to_diffsets(stack, level)
        if size == FULL or not fits:
            return size if fits else CRAMPED
    return size
