"""Fisher's exact test on rows that fall into strata, such as months."""

import math

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.pairs import Ragged

_LANES = 64  # Pairs that are tested side by side, so that the inner loops are vectorised.
_RESCALE = 16  # A product of this many ratios of terms cannot overflow.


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
    order: np.ndarray,
    stop: np.ndarray,
    results: np.ndarray,
) -> None:
    """For rows (left, right, count), write the expected count and the chance of at most `count`.

    Two sides with the `margins` meet a hypergeometric number of times in each stratum. The sum's
    distribution is their convolution, of which only the part up to `count` is needed. Neighbours
    in `order` share the work, so they should have like counts.
    """
    chance = np.empty(_LANES)
    for first in range(0, len(pairs), _LANES):
        table = np.zeros((5, _LANES))
        lanes, top = min(_LANES, len(pairs) - first), 0
        # The slack is the count beyond the rows that the margins force the sides to share.
        expected, slacks = np.zeros(lanes), np.empty(lanes, np.int64)
        for lane in range(lanes):
            slacks[lane] = pairs[order[first + lane], 2]
            top = max(top, slacks[lane])
        terms, sums = np.empty((top + 1, _LANES)), np.empty((top + 1, _LANES))
        for stratum in range(len(sizes)):
            rows = sizes[stratum]
            for lane in range(lanes):
                pair = order[first + lane]
                left, right = margins[pairs[pair, 0], stratum], margins[pairs[pair, 1], stratum]
                expected[lane] += left * right / rows
                if left + right > rows:  # The rows with neither side then count from zero.
                    slacks[lane] -= left + right - rows
                    left, right = rows - left, rows - right
                table[0, lane], table[1, lane], table[2, lane] = left, right, rows - left - right
                table[3, lane] = (log_factorials[rows - left] + log_factorials[rows - right]) - (
                    log_factorials[rows] + log_factorials[rows - left - right]
                )
            _hypergeometric(table, chance, terms if stratum else sums)
            for total in range(top if stratum else -1, -1, -1):
                if stop[0]:
                    return
                for lane in range(_LANES):
                    chance[lane] = 0.0
                for own in range(total + 1):
                    rest = total - own
                    for lane in range(_LANES):
                        chance[lane] += terms[own, lane] * sums[rest, lane]
                for lane in range(_LANES):
                    sums[total, lane] = chance[lane]
        for lane in range(lanes):
            tail = 0.0
            for total in range(slacks[lane] + 1):
                tail += sums[total, lane]
            results[0, order[first + lane]] = expected[lane]
            results[1, order[first + lane]] = min(tail, 1.0)


@inlined
def _hypergeometric(table: np.ndarray, products: np.ndarray, terms: np.ndarray) -> None:
    """Write the chances that two sides share 0, 1, 2, ... rows.

    `table` has the rows of each side, those of neither, the logarithm of the first chance, and
    room for a chance. Each term is that chance times a running product of ratios, which moves
    into the logarithm now and then, so that an early underflow does not spread.
    """
    for both in range(len(terms)):
        if both % _RESCALE == 0:
            for lane in range(_LANES):
                if both:
                    table[3, lane] += math.log(products[lane])
                table[4, lane], products[lane] = math.exp(table[3, lane]), 1.0
        for lane in range(_LANES):
            terms[both, lane] = table[4, lane] * products[lane]
            leaving = max(table[0, lane] - both, 0.0) * max(table[1, lane] - both, 0.0)
            products[lane] *= leaving / ((both + 1.0) * (table[2, lane] + both + 1.0))
