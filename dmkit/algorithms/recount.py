"""The same patterns, counted on other data.

A pattern type binds its own counting as a dm:Operation named `recount`: a function of the
context, the patterns and the data set that returns the patterns with fresh figures alone.
The dispatcher then adds the measures that have a formula.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from dmkit.algorithms import significance
from dmkit.algorithms.counting import ItemRows
from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset, Table
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class Recount:
    def run(self, context: Context, data: Patterns, new_data: Dataset) -> Patterns:
        counted: Patterns = context.operation("recount")(context, data, new_data)
        if isinstance(new_data, Table):
            tested = data.items.frame.filter(pl.col("members").is_null())["attribute"]
            if absent := sorted({*tested} - {None, *new_data.frame.columns}):
                context.note(f"The new data lacks the columns {', '.join(absent)}.")
        if len(counted) and "count" in counted.frame and not counted.frame["count"].max():
            context.note("No pattern occurs in the new data. Are its items spelled the same?")
        return counted


def itemsets(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    items = patterns.frame["items"]
    counts = ItemRows.of(data, patterns.items, items, context=context).counts(items)
    # The facts go: they say which itemsets are frequent, and that was on other data.
    return Patterns(patterns.items, spelling(context, patterns, {"count": counts}), len(data))


def rules(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    sides = patterns.frame["antecedent"], patterns.frame["consequent"]
    columns = ItemRows.of(data, patterns.items, *sides, context=context).rule_counts(*sides)
    return Patterns(patterns.items, spelling(context, patterns, columns), len(data), patterns.facts)


def itemsets_and_rules(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    """Itemsets, some of which are also split into the sides of a rule."""
    counted = itemsets(context, patterns, data)
    for side in patterns.frame.select("^(antecedent|consequent)$"):
        counts = ItemRows.of(data, patterns.items, side, context=context).counts(side)
        known = pl.when(side.is_not_null()).then(pl.Series(f"{side.name}_count", counts))
        counted = counted.with_frame(counted.frame.with_columns(side, known))
    return counted


def association_rules(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    """Rules whose sides attract each other also keep an interval or a p-value if they had one.

    Where they were fixed before this data was seen, Holm's correction over them alone is enough.
    """
    counted = rules(context, patterns, data)
    counts, columns = counted.counts, {}
    if "adjusted_p" in patterns.frame:
        columns["adjusted_p"] = significance.holm(significance.fisher_greater(**counts))
        context.note("adjusted_p is corrected for these rules alone, which is right on new rows.")
    if "confidence_lower" in patterns.frame and (level := context.earlier.get("level")):
        interval = significance.INTERVALS[context.earlier.get("interval", "wilson")]
        ends = interval(counts["count"], counts["antecedent_count"], level)
        columns["confidence_lower"], columns["confidence_upper"] = ends
    return counted.with_frame(counted.frame.hstack(_series(columns)))


def spelling(context: Context, patterns: Patterns, columns: Mapping[str, Any]) -> pl.DataFrame:
    """The columns that say what the patterns are, with these in place of all their figures."""
    kept = [name for name in (*context.parts, "pattern_type") if name in patterns.frame]
    return patterns.frame.select(kept).hstack(_series(columns))


def _series(columns: Mapping[str, Any]) -> list[pl.Series]:
    return [pl.Series(name, values, nan_to_null=True) for name, values in columns.items()]
