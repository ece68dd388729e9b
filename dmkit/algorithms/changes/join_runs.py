"""The rules of two earlier runs as those of two periods."""

from dataclasses import dataclass

import polars as pl

from dmkit.algorithms.changes.join_periods import joined_items
from dmkit.algorithms.changes.period_rules import SIDES, pooled
from dmkit.algorithms.counting import ItemRows
from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import DataError
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten


@dataclass(frozen=True, kw_only=True)
class JoinRuns:
    """Each run keeps the rules that it found, and all are counted on the data of both."""

    def run(self, context: Context, data: Patterns, after: Patterns) -> Patterns:
        items = joined_items(data.items, after.items)
        rules = [_recoded(context, each, items) for each in (data, after)]
        periods = [ItemRows(_data_of(context, port), items).baskets for port in ("data", "after")]
        if _cuts(data.items) != _cuts(after.items):
            context.note(
                "The runs cut numbers at different places, so their conditions may not match. "
                "Give min_support to mine both tables again with the same cuts."
            )
        return pooled(context, rules, periods, None)


def _recoded(context: Context, rules: Patterns, items: Items) -> pl.DataFrame:
    simple = rules.frame.filter(pl.col("consequent").list.len() == 1)
    context.dropped(len(rules) - len(simple), "rules with several items in the consequent")
    new_codes = items.codes(rules.items.texts)
    sides = zip(SIDES, map(flatten, simple[SIDES]), strict=True)
    return pl.DataFrame({side: items.column(new_codes[old], ends) for side, (old, ends) in sides})


def _data_of(context: Context, port: str) -> Dataset:
    """A table rather than its baskets, because the other run's intervals must be looked up too."""
    found = context.lineage[port]
    if not found:
        raise DataError("The data of a run is not at hand, so its rules cannot be compared.")
    return next((each for each in found[:2] if isinstance(each, Table)), found[0])


def _cuts(items: Items) -> set[tuple[str, float]]:
    return set(items.frame.select("attribute", "upper").drop_nulls().rows())
