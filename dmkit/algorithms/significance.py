"""Fisher's exact test, corrections for a search, and intervals on a share.

Counts are arrays or numbers. `fisher_greater(**patterns.counts)` tests every rule.
"""

import math
from decimal import Decimal
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from dmkit.kernels.fisher import log_upper_tails


def log_fisher_greater(
    count: ArrayLike, antecedent_count: ArrayLike, consequent_count: ArrayLike, rows: ArrayLike
) -> np.ndarray:
    """The logarithm of `fisher_greater`, which still orders p-values below 1e-308."""
    tables = np.broadcast_arrays(
        *map(np.asarray, (count, antecedent_count, consequent_count, rows))
    )
    tails = np.empty(tables[0].shape)
    log_upper_tails(*(np.array(each, np.float64).ravel() for each in tables), tails.reshape(-1))
    return tails


def fisher_greater(
    count: ArrayLike, antecedent_count: ArrayLike, consequent_count: ArrayLike, rows: ArrayLike
) -> np.ndarray:
    """The chance that independent sides occur together at least `count` times.

    >>> round(float(fisher_greater(4, 4, 4, 8)) * 70, 9)
    1.0
    """
    return np.exp(log_fisher_greater(count, antecedent_count, consequent_count, rows))


def hyper_confidence(**counts: ArrayLike) -> np.ndarray:
    """The chance that independent sides occur together fewer than `count` times."""
    return 0.0 - np.expm1(log_fisher_greater(**counts))


def hyper_lift(
    count: ArrayLike, antecedent_count: ArrayLike, consequent_count: ArrayLike, rows: ArrayLike
) -> np.ndarray:
    """The count over the 99th percentile of the count of independent sides."""
    left, right, total = np.broadcast_arrays(antecedent_count, consequent_count, rows)
    # By Cantelli's inequality the percentile is within ten deviations above the mean.
    mean = left * (right / total)
    low, high = (
        np.floor(np.maximum(mean - 1 - np.sqrt(mean), 0)),
        np.ceil(mean + 10 * np.sqrt(mean)),
    )
    while (low < high).any():
        middle = (low + high) // 2
        is_enough = fisher_greater(middle + 1, left, right, total) <= 0.01 * (1 + 1e-12)
        low, high = np.where(is_enough, low, middle + 1), np.where(is_enough, middle, high)
    with np.errstate(all="ignore"):
        return np.divide(count, high)


def layered(p_values: ArrayLike, candidates: ArrayLike, lengths: int) -> np.ndarray:
    """Webb's layered bound: p × the candidates of that pattern's length × the number of lengths."""
    with np.errstate(over="ignore", invalid="ignore"):
        bound = np.asarray(p_values) * np.asarray(candidates, np.float64) * lengths
    return np.fmin(bound, 1.0)


def combinations(sizes: ArrayLike, longest: int) -> np.ndarray:
    """For each length up to `longest`, the sets that take at most one item from each group.

    `sizes` has the number of items in each group: an attribute's values, or 1 for a token.

    >>> combinations([2, 3, 1], 3).tolist()
    [1.0, 6.0, 11.0, 6.0]
    """
    factors = np.asarray(sizes, np.float64)
    sets, before = np.ones(longest + 1), np.ones(len(factors))
    with np.errstate(over="ignore"):
        for length in range(1, longest + 1):
            running = np.concatenate([[0.0], np.cumsum(factors * before)])
            sets[length], before = running[-1], running[:-1]
    return sets


def holm(p_values: ArrayLike, tests: float | None = None) -> np.ndarray:
    """Holm's step-down correction. Of `tests` in all, those not given count as p = 1.

    >>> holm([0.04, 0.01, 0.03]).tolist()
    [0.06, 0.03, 0.06]
    """
    given = np.asarray(p_values, np.float64)
    order = np.argsort(given)
    remaining = float(max(tests or 0, len(given))) - np.arange(len(given))
    adjusted = np.empty(len(given))
    adjusted[order] = np.minimum(np.maximum.accumulate(given[order] * remaining), 1.0)
    return adjusted


def critical_value(level: Decimal | float) -> float:
    """The z that leaves (1 − level) / 2 in each tail of the normal distribution."""
    return -NormalDist().inv_cdf(max(float((1 - level) / 2), math.ulp(0.0)))


def wilson_interval(
    hits: ArrayLike, trials: ArrayLike, level: Decimal | float
) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper end of Wilson's score interval; NaN where there are no trials."""
    z, hit, n = critical_value(level), np.asarray(hits, np.float64), np.asarray(trials, np.float64)
    with np.errstate(all="ignore"):
        centre, reach = hit + z * z / 2, z * np.sqrt(hit * (n - hit) / n + z * z / 4)
        lower, upper = (centre - reach) / (n + z * z), (centre + reach) / (n + z * z)
        # Rounding must not move an end past the observed share.
        return np.clip(lower, 0.0, hit / n) * (hit > 0), np.where(hit == n, hit / n, upper)


def normal_interval(
    hits: ArrayLike, trials: ArrayLike, level: Decimal | float
) -> tuple[np.ndarray, np.ndarray]:
    """p ± z·√(p(1 − p)/n), clipped to [0, 1]. It has no width at p = 0 or 1."""
    with np.errstate(all="ignore"):
        share = np.true_divide(hits, trials)
        reach = critical_value(level) * np.sqrt(share * (1 - share) / trials)
    return np.maximum(share - reach, 0.0), np.minimum(share + reach, 1.0)


INTERVALS = {"wilson": wilson_interval, "normal": normal_interval}
