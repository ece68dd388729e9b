"""Rules whose head is a disjunction: their figures on data, and which of them subsume which."""

from itertools import combinations

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.recount import spelling
from dmkit.kernels.tertius import confirm
from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns

DECIMALS = 12


def opposites(items: Items) -> Items:
    """Under each code, the item that holds where the original is known not to."""
    return Items(items.frame.with_columns(~pl.col("negated")))


def figures(
    data: Dataset, items: Items, bodies: pl.Series, heads: pl.Series
) -> dict[str, np.ndarray]:
    """A row with a missing value in the head may neither satisfy a rule nor contradict it."""
    holding = ItemRows.of(data, items, bodies, heads)
    lacking = ItemRows.of(data, opposites(items), heads)
    covered, refuting = holding.counts(bodies), lacking.counts(heads)
    against = holding.row_sets(bodies) & lacking.row_sets(heads)
    counters, values = np.bitwise_count(against).sum(1, np.int64), np.empty(len(bodies))
    confirm(covered * refuting, counters, len(data), values)
    return {
        "count": holding.counts(bodies, any_of=heads),
        "antecedent_count": covered,
        "consequent_count": holding.counts(any_of=heads),
        "counter_instances": counters,
        "confirmation": values.round(DECIMALS),
    }


def recount(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    sides = patterns.frame["antecedent"], patterns.frame["consequent"]
    frame = spelling(context, patterns, figures(data, patterns.items, *sides))
    return Patterns(patterns.items, frame, len(data))


def is_subsumed(rules: pl.DataFrame) -> np.ndarray:
    """Which rules an earlier one makes needless. The rules are in their final order.

    `clause` is a rule's literals in ascending order, and `split` is what a rule shares with its
    contrapositive alone. Whatever subsumes a dropped rule also subsumes all that this one does,
    so each rule is compared with all earlier ones, kept or not.
    """
    rules = rules.with_row_index("place")
    needless = (pl.col("confirmation") < pl.col("confirmation").max().over("clause")) | (
        pl.col("place") > pl.col("place").min().over("clause", "split")
    )
    subsumed = rules.select(needless).to_series().to_numpy(writable=True)
    firsts = rules.group_by("clause", "counter_instances").agg(earliest=pl.col("place").min())
    for (length,), group in rules.group_by(pl.col("clause").list.len()):
        parts = (part for size in range(2, length) for part in combinations(range(length), size))
        for part in parts:
            # A smaller clause never has fewer counter-instances, so it must have as many.
            smaller = group.select(
                "place", "counter_instances", pl.col("clause").list.gather([*part])
            )
            rivals = smaller.join(firsts, ["clause", "counter_instances"])
            subsumed[rivals.filter(pl.col("earliest") < pl.col("place"))["place"]] = True
    return subsumed
