"""The rules of two periods, each counted in both."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.changes.periods import Periods, PeriodSearch
from dmkit.algorithms.counting import ItemRows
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

    after: ItemRows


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
        rows = [ItemRows(part, data.items, context) for part in periods.parts]
        return pooled(context, rules, rows, self.max_length)


def pooled(
    context: Context,
    rules: Sequence[pl.DataFrame],
    periods: Sequence[ItemRows],
    max_length: int | None,
) -> PooledRules:
    """The old and the new rules, each once: shorter ones first, and then in item order."""
    items, old = periods[0].items, pl.col("old")
    both = pl.concat(each.select(*SIDES, old=i == 0) for i, each in enumerate(rules))
    frame = both.group_by(SIDES).agg(found_before=old.any(), found_after=~old.all())
    frame = frame.sort(pl.col("antecedent").list.len(), pl.col(SIDES).to_physical())
    context.check_budget(len(frame), "Raise min_confidence or min_support, or lower max_length.")
    before, after = (each.rule_counts(*frame[SIDES]) for each in periods)
    lacks = [_lacks_an_item(each, frame) for each in periods]
    frame = frame.with_columns(
        **{name: before[name] + after[name] for name in before},
        **{
            f"{name}_{when}": counts[name]
            for name in ("count", "antecedent_count")
            for when, counts in zip(WHEN, (before, after), strict=True)
        },
        only_in=pl.when(lacks[0]).then(pl.lit("after")).when(lacks[1]).then(pl.lit("before")),
    )
    sizes = [len(each.data) for each in periods]
    found = PooledRules(items, frame, sum(sizes), {"sizes": sizes, "max_length": max_length})
    found.after = periods[1]
    return found


def _lacks_an_item(period: ItemRows, rules: pl.DataFrame) -> pl.Series:
    """Which rules have an item that the period never holds."""
    is_absent = np.diff(period.lists[1]) == 0
    lacks = np.zeros(len(rules), bool)
    for codes, offsets in map(flatten, rules[SIDES]):
        lacks[np.searchsorted(offsets, np.flatnonzero(is_absent[codes]), "right") - 1] = True
    return pl.Series(lacks)
