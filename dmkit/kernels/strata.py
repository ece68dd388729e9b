"""Fisher's exact test on rows that fall into strata, such as months."""

import math

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.pairs import Ragged

_NEGLIGIBLE = 1e-17


@kernel
def count_by_stratum(
    itemsets: Ragged, holders: Ragged, stratum_of: np.ndarray, counts: np.ndarray
) -> None:
    """Fill a row of `counts` for each itemset. A data row's mark rises with each item it holds."""
    (items, offsets), (lists, bounds) = itemsets, holders
    marks = np.zeros(len(stratum_of), np.int64)
    for itemset in range(len(counts)):
        first, end = offsets[itemset], offsets[itemset + 1]
        for position in range(first, end):
            for place in range(bounds[items[position]], bounds[items[position] + 1]):
                row = lists[place]
                if position == first or marks[row] == position:
                    marks[row] = position + 1
                    counts[itemset, stratum_of[row]] += position + 1 == end


@kernel
def fill_log_factorials(table: np.ndarray) -> None:
    for number in range(len(table)):
        table[number] = math.lgamma(number + 1.0)


@kernel
def lower_tails(
    margins: np.ndarray,
    sizes: np.ndarray,
    log_factorials: np.ndarray,
    pairs: np.ndarray,
    stop: np.ndarray,
    results: np.ndarray,
) -> None:
    """For rows (left, right, count), write the expected count and the chance of at most `count`.

    Two sides with the `margins` meet a hypergeometric number of times in each stratum. The sum's
    distribution is their convolution, of which only the part up to `count` is needed.
    """
    room = 1
    for pair in range(len(pairs)):
        room = max(room, pairs[pair, 2] + 1)
    terms, sums = np.empty(room), np.empty(room)
    for pair in range(len(pairs)):
        if stop[0]:
            return
        # The slack is the count beyond the rows that the margins force the sides to share.
        expected, slack = 0.0, np.int64(pairs[pair, 2])
        for stratum in range(len(sizes)):
            left, right = margins[pairs[pair, 0], stratum], margins[pairs[pair, 1], stratum]
            expected += left * right / sizes[stratum]
            slack -= max(0, left + right - sizes[stratum])
        sums[0], reach = 1.0, 0
        for stratum in range(len(sizes)):
            left, right = margins[pairs[pair, 0], stratum], margins[pairs[pair, 1], stratum]
            if not left or not right:
                continue
            last = _hypergeometric(
                min(left, right), max(left, right), sizes[stratum], slack, log_factorials, terms
            )
            for total in range(min(reach + last, slack), -1, -1):
                chance = 0.0
                for own in range(max(0, total - reach), min(total, last) + 1):
                    chance += terms[own] * sums[total - own]
                sums[total] = chance
            reach = min(reach + last, slack)
        tail = 0.0
        for total in range(reach + 1):
            tail += sums[total]
        results[pair, 0], results[pair, 1] = expected, min(tail, 1.0)


@inlined
def _hypergeometric(
    fewer: int, more: int, rows: int, slack: int, log_factorials: np.ndarray, terms: np.ndarray
) -> int:
    """Write the chances of the least possible overlap and of up to `slack` more; return the last.

    Starting from the largest keeps an underflow from spreading.
    """
    neither, logs = rows - fewer - more, log_factorials
    low = max(0, -neither)
    high = min(fewer, low + slack)
    peak = max(low, min(high, np.int64((fewer + 1.0) * (more + 1.0) / (rows + 2.0))))
    margins = logs[fewer] + logs[more] + logs[rows - fewer] + logs[rows - more] - logs[rows]
    cells = logs[peak] + logs[fewer - peak] + logs[more - peak] + logs[neither + peak]
    terms[peak - low] = term = largest = math.exp(margins - cells)
    for both in range(peak, low, -1):
        term *= both * (neither + both) / ((fewer - both + 1) * (more - both + 1))
        terms[both - low - 1] = term
    both, term = peak, largest
    while both < high and term > _NEGLIGIBLE * largest:
        term *= (fewer - both) * (more - both) / ((both + 1) * (neither + both + 1))
        both += 1
        terms[both - low] = term
    return both - low
