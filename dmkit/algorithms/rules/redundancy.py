"""Compares rules with those that have the same consequent and a smaller antecedent."""

from collections.abc import Callable
from itertools import chain, combinations, islice

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.model.ragged import flatten, offsets_of

Comparison = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From the positions of rules, and the count and antecedent count of a rival for each, where the
rival is at least as good."""

_RIVALS_AT_ONCE = 100_000


def is_redundant(counter: ItemRows, rules: pl.DataFrame) -> np.ndarray:
    """Where a smaller antecedent, or none at all, gives at least the same confidence."""
    hits, covered, overall = (
        rules[name].to_numpy().astype(np.int64)
        for name in ("count", "antecedent_count", "consequent_count")
    )

    def as_confident(
        own: np.ndarray, rival_hits: np.ndarray, rival_covered: np.ndarray
    ) -> np.ndarray:
        return rival_hits * covered[own] >= hits[own] * rival_covered

    return is_outdone(counter, rules, as_confident, overall * covered >= hits * len(counter.data))


def is_outdone(
    counter: ItemRows, rules: pl.DataFrame, as_good: Comparison, known: np.ndarray | None = None
) -> np.ndarray:
    """Where some non-empty part of the antecedent does as well. `known` marks rules to skip.

    Larger parts go first: they settle most rules, so few are compared with all their parts.
    """
    codes, offsets = flatten(rules["antecedent"])
    lengths = np.diff(offsets)
    outdone = np.zeros(len(rules), bool) if known is None else known.copy()
    for length in np.unique(lengths).tolist():
        sizes = range(length - 1, 0, -1)
        parts = chain.from_iterable(combinations(range(length), size) for size in sizes)
        left = np.flatnonzero((lengths == length) & ~outdone)
        while len(left) and (batch := list(islice(parts, _RIVALS_AT_ONCE // len(left) + 1))):
            places = offsets[left, None] + np.concatenate(batch)
            starts = offsets_of(np.tile([len(part) for part in batch], len(left)))
            rivals = counter.items.column(codes[places.ravel()], starts)
            own = np.repeat(left, len(batch))
            hits = counter.counts(rivals, rules["consequent"].gather(own))
            outdone[own[as_good(own, hits, counter.counts(rivals))]] = True
            left = left[~outdone[left]]
    return outdone
