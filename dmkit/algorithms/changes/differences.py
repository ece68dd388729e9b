"""Tests of whether periods differ, corrected for all that a search could have found.

A pattern is found because it is frequent in some period, which favours those that differ by
chance. So the family of tests is the whole search space, which no period has a say in.
"""

import numpy as np

from dmkit.algorithms.significance import combinations, fisher_greater, layered
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns


def conditions_of(items: Items) -> np.ndarray:
    """How many items each attribute has. A token is an attribute of its own."""
    attributes = items.frame["attribute"]
    values = attributes.drop_nulls().unique_counts().to_numpy()
    return np.concatenate([values, np.ones(attributes.null_count())])


def adjusted_differences(rules: Patterns, conditions: np.ndarray) -> np.ndarray:
    """For each rule, the corrected p-value that its support and confidence are the same in both."""
    counts, frame = rules.counts, rules.frame
    hits, covered = (frame[f"{name}_before"].to_numpy() for name in ("count", "antecedent_count"))
    by_support = _two_sided(hits, rules.facts["sizes"][0], counts["count"], rules.rows)
    by_confidence = _two_sided(hits, covered, counts["count"], counts["antecedent_count"])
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


def log_trend_p(counts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two-sided Cochran-Armitage test on each row of counts: the log of p, and the z."""
    from scipy.special import log_ndtr

    scores = np.arange(len(sizes)) - np.average(np.arange(len(sizes)), weights=sizes)
    share = counts.sum(axis=1) / sizes.sum()
    deviation = np.sqrt(share * (1 - share) * (sizes * scores**2).sum())
    z = (counts * scores).sum(axis=1) / np.where(deviation > 0, deviation, np.inf)
    return np.log(2) + log_ndtr(-np.abs(z)), z


def equal_supports_p(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The likelihood-ratio test that each row of counts has one support throughout.

    Pearson's statistic would make far too much of a few rows in a small period.
    """
    from scipy.special import chdtrc

    numbers = np.arange(sizes.sum() + 1)
    x_log_x = numbers * np.log(np.maximum(numbers, 1))

    def log_likelihood(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return x_log_x[hits] + x_log_x[rows - hits] - x_log_x[rows]

    apart = log_likelihood(counts, sizes).sum(axis=1)
    together = log_likelihood(counts.sum(axis=1), sizes.sum())
    return chdtrc(len(sizes) - 1, np.maximum(2 * (apart - together), 0))
