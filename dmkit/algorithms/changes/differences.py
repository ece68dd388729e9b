"""Tests of whether periods differ, corrected for all that a search could have found.

A pattern is found because it is frequent in some period, which favours those that differ by
chance. So the family of tests is the whole search space, which no period has a say in.
"""

import numpy as np

from dmkit.algorithms.significance import combinations, fisher_greater, layered
from dmkit.model.contract import Context
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns

_DECIMALS = 6  # Rounding errors are smaller, so a statistic that should be 0 is.


def conditions_of(items: Items) -> np.ndarray:
    """How many items each attribute has. A token is an attribute of its own."""
    attributes = items.frame["attribute"]
    values = attributes.drop_nulls().unique_counts().to_numpy()
    return np.concatenate([values, np.ones(attributes.null_count())])


def adjusted_differences(context: Context, rules: Patterns, conditions: np.ndarray) -> np.ndarray:
    """For each rule, the corrected p-value that its support and confidence are the same in both."""
    counts, frame = rules.counts, rules.frame
    hits, covered = (frame[f"{name}_before"].to_numpy() for name in ("count", "antecedent_count"))
    tables = [
        (hits, rules.facts["sizes"][0], counts["count"], rules.rows),
        (hits, covered, counts["count"], counts["antecedent_count"]),
    ]
    by_support, by_confidence = context.map(lambda table: _two_sided(*table), tables)
    lengths = frame["antecedent"].list.len().to_numpy() + 1
    longest = int(lengths.max(initial=2))
    # Any item of a set can be the consequent, and each rule has two tests.
    tests = 2 * lengths * combinations(conditions, longest)[lengths]
    layers = max(min(rules.facts["max_length"] or longest, len(conditions)) - 1, 1)
    return layered(np.minimum(by_support, by_confidence), tests, layers)


def _two_sided(
    hits: np.ndarray, trials: np.ndarray | int, all_hits: np.ndarray, all_trials: np.ndarray | int
) -> np.ndarray:
    """Twice Fisher's tail on the side where the first period lies."""
    is_higher = hits * np.float64(all_trials) >= all_hits * np.float64(trials)
    hits = np.where(is_higher, hits, all_hits - hits)
    trials = np.where(is_higher, trials, all_trials - trials)
    return 2 * fisher_greater(hits, trials, all_hits, all_trials)


def trend_z(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The Cochran-Armitage statistic of each column of counts, positive for a rise."""
    scores = np.arange(len(sizes)) - np.average(np.arange(len(sizes)), weights=sizes)
    share = counts.sum(axis=0) / sizes.sum()
    deviation = np.sqrt(share * (1 - share) * (sizes * scores**2).sum())
    drift = sum(score * period for score, period in zip(scores, counts, strict=True))
    return (drift / np.where(deviation > 0, deviation, np.inf)).round(_DECIMALS)


def unevenness(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The likelihood-ratio statistic that each column of counts has one support throughout.

    Pearson's statistic would make far too much of a few rows in a small period.
    """
    numbers = np.arange(sizes.sum() + 1)
    x_log_x = numbers * np.log(np.maximum(numbers, 1))

    def log_likelihood(hits: np.ndarray, rows: int) -> np.ndarray:
        return (x_log_x[: rows + 1] + x_log_x[rows::-1] - x_log_x[rows]).take(hits)

    apart = sum(map(log_likelihood, counts, sizes))
    return (2 * (apart - log_likelihood(counts.sum(axis=0), sizes.sum()))).round(_DECIMALS)


def adjusted_chi_square(
    statistics: np.ndarray, freedom: int, lengths: np.ndarray, sets: np.ndarray, layers: int
) -> np.ndarray:
    """Corrected p-values, where the search space has `sets[length]` patterns of each length."""
    from scipy.special import chdtrc, chdtri

    # The tail is slow to compute, and up to this statistic the correction makes it 1 anyway.
    telling = np.flatnonzero(
        statistics > chdtri(freedom, 1 / np.maximum(sets * layers, 1))[lengths]
    )
    adjusted = np.ones(len(statistics))
    adjusted[telling] = layered(
        chdtrc(freedom, statistics[telling]), sets[lengths[telling]], layers
    )
    return adjusted
