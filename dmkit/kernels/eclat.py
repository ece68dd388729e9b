"""Eclat's search."""

import numpy as np

from dmkit.kernels.compiler import lean_kernel
from dmkit.kernels.ranked_rows import Rows
from dmkit.kernels.row_sets import (
    count_extensions,
    deliver,
    intersect_slots,
    open_branch,
    prefers_bits,
)
from dmkit.kernels.search_stack import CRAMPED, FULL, Nodes, Stack, advance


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
                fits = intersect_slots(
                    stack, above, slot, level, above.begin, above.cursor - 1, min_count
                )
            else:
                fits = count_extensions(ranks, stack, slot, level, np.int64(slot.rank), min_count)
                slots = level.end - level.begin
                if fits and length < max_length and slots > 1:
                    as_bits = prefers_bits(stack, level, slots * slots / 2)
                    fits = deliver(ranks, stack, slot, level, as_bits)
        if size == FULL or not fits:
            return size if fits else CRAMPED
    return size
