"""Baskets reduced to their frequent items, as the itemset miners take them."""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.compiler import lean_kernel


class Rows(NamedTuple):
    """`ranks` has each row's ranks, ascending, and then the number of items, which ends a scan.

    A row goes by the position at which it starts. Those that hold the item of rank `k` are
    `holders[bounds[k]:bounds[k + 1]]`. Indexes are uint32: numba then tests for no negative one.
    """

    ranks: np.ndarray
    holders: np.ndarray
    bounds: np.ndarray


@lean_kernel
def rank_rows(
    codes: np.ndarray,
    offsets: np.ndarray,
    rank_of: np.ndarray,
    cursors: np.ndarray,
    spans: np.ndarray,
    rows: Rows,
) -> None:
    """Fill in `rows` from its `bounds`. Turning the data twice sorts each row.

    `cursors` is a copy of `bounds`. `spans` has room for two numbers a row, and `holders` for one
    more at its end, where the items that are not frequent go.
    """
    items, filled = len(rows.bounds) - 1, 0
    for row in range(len(offsets) - 1):
        spans[row, 0] = spans[row, 1] = filled
        for position in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            rank = np.uint32(rank_of[np.uint32(codes[position])])
            rows.holders[cursors[rank]] = row
            cursors[rank] += rank < items
            filled += rank < items
        rows.ranks[filled] = items
        filled += 1
    for item in range(items):
        for position in range(rows.bounds[item], rows.bounds[item + 1]):
            holder = rows.holders[position]
            rows.holders[position] = spans[holder, 0]
            rows.ranks[spans[holder, 1]] = item
            spans[holder, 1] += 1
