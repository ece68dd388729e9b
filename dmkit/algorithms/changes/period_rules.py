"""The rules of two periods, each counted in both."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.changes.periods import Periods, PeriodSearch
from dmkit.algorithms.changes.pooling import column_of, counts_in, distinct, matrix_of
from dmkit.algorithms.rules.association_rules import rules_of
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten

SIDES = ["antecedent", "consequent"]
WHEN = ("before", "after")
_WORKABLE_ITEMSETS = 10_000


class PooledRules(Patterns):
    """Rules with the rows of the later period, on which the degree of a change is counted."""

    after: Baskets


@dataclass(frozen=True, kw_only=True)
class PeriodRules(PeriodSearch):
    min_confidence: Decimal
    antecedent_items: tuple[str, ...] | None
    consequent_items: tuple[str, ...] | None

    def run(self, context: Context, data: Baskets) -> Patterns:
        periods = Periods.of(context, data, pair=True)
        allowed = [
            data.items.codes(texts) if texts else None
            for texts in (self.antecedent_items, self.consequent_items)
        ]
        trees = self.itemsets(context, periods, _WORKABLE_ITEMSETS)
        rules = [rules_of(context, tree, self.min_confidence, 1, *allowed).frame for tree in trees]
        if not any(map(len, rules)):
            context.note("Neither period has a rule. Lower min_confidence or min_support.")
        return pooled(context, rules, periods.parts, self.max_length)


def pooled(
    context: Context,
    rules: Sequence[pl.DataFrame],
    periods: Sequence[Baskets],
    max_length: int | None,
) -> PooledRules:
    """The old and the new rules, each once: shorter ones first, and then in item order."""
    items = periods[0].items
    matrix, places = distinct(rule_matrix(*rules))
    context.check_budget(len(matrix), "Raise min_confidence or min_support, or lower max_length.")
    (covered, hits), (later_covered, later_hits) = counts_in(
        context, periods, matrix, with_prefixes=True
    ).astype(np.int64)
    found = [
        np.bincount(each, minlength=len(matrix)) > 0 for each in np.split(places, [len(rules[0])])
    ]
    # The last entry serves NONE.
    lacks = [np.append(each.counts == 0, False).take(matrix.T).any(axis=0) for each in periods]
    frame = pl.DataFrame(
        {
            "antecedent": column_of(items, matrix[:, :-1]),
            "consequent": column_of(items, matrix[:, -1:]),
            "count": hits + later_hits,
            "antecedent_count": covered + later_covered,
            "consequent_count": (periods[0].counts + periods[1].counts)[matrix[:, -1]],
            "found_before": found[0],
            "found_after": found[1],
            "count_before": hits,
            "count_after": later_hits,
            "antecedent_count_before": covered,
            "antecedent_count_after": later_covered,
            "only_in": pl.Series([None, *WHEN]).gather(np.select(lacks, [2, 1], 0)),
        }
    )
    sizes = [len(each) for each in periods]
    result = PooledRules(items, frame, sum(sizes), {"sizes": sizes, "max_length": max_length})
    result.after = periods[1]
    return result


def rule_matrix(*rules: pl.DataFrame) -> np.ndarray:
    """Rules in the form of `pooling`, with the consequent last."""
    return np.hstack([matrix_of([flatten(each[side]) for each in rules]) for side in SIDES])
