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

    That is done for as many rows at a time as `spans` has pairs, so that they stay in the cache.
    `cursors` is two copies of `bounds`. `holders` has room for one more at its end, where the
    items that are not frequent go.
    """
    items, filled = len(rows.bounds) - 1, 0
    ends, starts = cursors[0], cursors[1]
    for first in range(0, len(offsets) - 1, len(spans)):
        for row in range(min(len(spans), len(offsets) - 1 - first)):
            spans[row, 0] = spans[row, 1] = filled
            start, end = np.uint64(offsets[first + row]), np.uint64(offsets[first + row + 1])
            for position in range(start, end):
                rank = np.uint32(rank_of[np.uint32(codes[position])])
                rows.holders[ends[rank]] = row
                ends[rank] += rank < items
                filled += int(rank < items)
            rows.ranks[filled] = items
            filled += 1
        for item in range(items):
            for position in range(starts[item], ends[item]):
                holder = rows.holders[position]
                rows.holders[position] = spans[holder, 0]
                rows.ranks[spans[holder, 1]] = item
                spans[holder, 1] += 1
            starts[item] = ends[item]
