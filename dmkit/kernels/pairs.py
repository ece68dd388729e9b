"""Counts the rows that items share, one item at a time."""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel

Ragged = tuple[np.ndarray, np.ndarray]
"""Values and offsets: list `i` is `values[offsets[i]:offsets[i + 1]]`."""


@inlined
def tally_partners(rows: Ragged, holders: Ragged, rank: int, tally: np.ndarray) -> None:
    """Add to `tally` the rows that each lower rank, of those that it has room for, shares.

    Each row's ranks are ascending, so the rank itself ends the scan of a row.
    """
    (ranks, offsets), (lists, bounds) = rows, holders
    below = min(rank, len(tally))
    for place in range(bounds[rank], bounds[rank + 1]):
        position = offsets[lists[place]]
        while ranks[position] < below:
            tally[ranks[position]] += 1
            position += 1


@kernel
def count_pairs(rows: Ragged, holders: Ragged, first: int, tallies: np.ndarray) -> None:
    """Fill a row of `tallies` for each rank from `first` on."""
    for row in range(len(tallies)):
        tally_partners(rows, holders, first + row, tallies[row])
