"""The table of a set of items: a cell for each way in which they can be present or absent."""

import numpy as np

from dmkit.kernels.bits import popcount
from dmkit.kernels.compiler import kernel


@kernel
def score_tables(
    bits: np.ndarray,
    shares: np.ndarray,
    rows: int,
    min_count: int,
    itemsets: np.ndarray,
    stop: np.ndarray,
    results: np.ndarray,
) -> None:
    """For each itemset, write its count, its cells with at least `min_count`, and chi-squared.

    Bit `k` of a cell's number says that the set's item `k` is present.
    """
    length = itemsets.shape[1]
    size = 1 << length
    cells, expected, held = np.empty(size, np.int64), np.empty(size), np.empty(size, np.uint64)
    for itemset in range(len(itemsets)):
        if stop[0]:
            return
        expected[0] = rows
        for position in range(length):
            share, half = shares[itemsets[itemset, position]], 1 << position
            for cell in range(half):
                expected[cell + half] = expected[cell] * share
                expected[cell] *= 1 - share
        for cell in range(size):
            cells[cell] = 0
        # The bits past the last row hold no item.
        cells[0] = rows - 64 * bits.shape[1]
        for word in range(bits.shape[1]):
            held[0] = ~np.uint64(0)
            for position in range(length):
                present, half = bits[itemsets[itemset, position], word], 1 << position
                for cell in range(half):
                    held[cell + half] = held[cell] & present
                    held[cell] &= ~present
            for cell in range(size):
                cells[cell] += popcount(held[cell])
        filled, statistic = 0, 0.0
        for cell in range(size):
            filled += cells[cell] >= min_count
            statistic += (cells[cell] - expected[cell]) ** 2 / expected[cell]
        results[itemset, 0], results[itemset, 1] = cells[size - 1], filled
        results[itemset, 2] = statistic
