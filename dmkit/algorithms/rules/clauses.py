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
_ODD = np.uint64(0x9E3779B97F4A7C15)


def opposites(items: Items) -> Items:
    """Under each code, the item that holds where the original is known not to."""
    return Items(items.frame.with_columns(~pl.col("negated")))


def figures(
    holding: ItemRows, lacking: ItemRows, bodies: pl.Series, heads: pl.Series
) -> dict[str, np.ndarray]:
    """`lacking` is over the `opposites`.

    A row with a missing value in the head may neither satisfy a rule nor contradict it.
    """
    held, met = holding.row_sets(bodies), holding.row_sets(any_of=heads)
    refuted = lacking.row_sets(heads)
    covered, counters, values = _sizes(held), _sizes(held & refuted), np.empty(len(bodies))
    confirm(covered * _sizes(refuted), counters, len(holding.data), values)
    return {
        "count": _sizes(held & met),
        "antecedent_count": covered,
        "consequent_count": _sizes(met),
        "counter_instances": counters,
        "confirmation": values.round(DECIMALS),
    }


def _sizes(row_sets: np.ndarray) -> np.ndarray:
    return np.bitwise_count(row_sets).sum(axis=1, dtype=np.int64)


def recount(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    bodies, heads = patterns.frame["antecedent"], patterns.frame["consequent"]
    holding = ItemRows.of(data, patterns.items, bodies, heads)
    lacking = ItemRows.of(data, opposites(patterns.items), heads)
    frame = spelling(context, patterns, figures(holding, lacking, bodies, heads))
    return Patterns(patterns.items, frame, len(data))


def is_subsumed(
    marks: np.ndarray, in_head: np.ndarray, counters: np.ndarray, confirmations: np.ndarray
) -> np.ndarray:
    """Which rules an earlier one makes needless. The rules are in their final order.

    A row of `marks` has a random 64-bit number for each literal of a clause, or 0, so that a sum
    stands for a set of literals. Whatever subsumes a dropped rule also subsumes all that this one
    does, so each rule is compared with all earlier ones, kept or not.
    """
    places, width = np.arange(len(marks)), marks.shape[1]
    clauses, heads = marks.sum(axis=1), (marks * in_head).sum(axis=1)
    subsumed = confirmations < confirmations[_earliest(clauses)]
    # A rule shares this with its contrapositive alone.
    subsumed |= _earliest(clauses + np.maximum(heads, clauses - heads)) < places
    # A smaller clause never has fewer counter-instances, so it must have as many.
    counted = clauses + counters.astype(np.uint64) * _ODD
    known, firsts = np.unique(counted, return_index=True)
    for part in (part for size in range(1, width - 1) for part in combinations(range(width), size)):
        smaller = counted - marks[:, part].sum(axis=1)
        rivals = firsts.take(known.searchsorted(smaller), mode="clip")
        subsumed |= (counted[rivals] == smaller) & (smaller != counted) & (rivals < places)
    return subsumed


def _earliest(keys: np.ndarray) -> np.ndarray:
    """For each key, the place where it first stands."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[inverse]
