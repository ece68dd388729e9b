"""Baskets reduced to their frequent items, as the itemset miners take them."""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.compiler import kernel


class Rows(NamedTuple):
    """Row `r` is `ranks[offsets[r]:offsets[r + 1]]`, ascending.

    The rows that hold the item of rank `k` are `holders[bounds[k]:bounds[k + 1]]`.
    """

    ranks: np.ndarray
    offsets: np.ndarray
    holders: np.ndarray
    bounds: np.ndarray


@kernel
def rank_rows(codes: np.ndarray, offsets: np.ndarray, rank_of: np.ndarray, rows: Rows) -> None:
    """Fill in `rows` from its `bounds`. Turning the data twice sorts each row."""
    items = len(rows.bounds) - 1
    cursors = rows.bounds.copy()
    filled = 0
    for row in range(len(offsets) - 1):
        rows.offsets[row + 1] = filled
        for position in range(offsets[row], offsets[row + 1]):
            rank = rank_of[codes[position]]
            if rank < items:
                rows.holders[cursors[rank]] = row
                cursors[rank] += 1
                filled += 1
    rows.offsets[0] = 0
    for rank in range(items):
        for position in range(rows.bounds[rank], rows.bounds[rank + 1]):
            row = rows.holders[position] + 1
            rows.ranks[rows.offsets[row]] = rank
            rows.offsets[row] += 1
