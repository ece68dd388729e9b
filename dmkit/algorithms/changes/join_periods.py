"""Makes two data sets the two periods of one."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dmkit.algorithms.changes.cut_periods import TWO_PERIODS
from dmkit.algorithms.preparation.columns import is_identifier
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets, Dataset, Table
from dmkit.model.errors import DataError
from dmkit.model.items import Items


@dataclass(frozen=True, kw_only=True)
class JoinPeriods:
    """Tables are joined before they are cut, so both periods get the same intervals."""

    def run(self, context: Context, data: Dataset, after: Dataset) -> Dataset:
        if period := context.earlier.get("period"):
            context.note(f"The two data sets are the periods, so period={period} cut nothing.")
        if isinstance(data, Baskets) and isinstance(after, Baskets):
            return joined_baskets(data, after)
        if isinstance(data, Table) and isinstance(after, Table):
            return Table(
                _joined_columns(context, data.frame, after.frame), about=_about(data, after)
            )
        raise DataError(
            "Two periods must both be baskets or both be tables, "
            f"and these are {data.extent} and {after.extent}."
        )


def joined_items(before: Items, after: Items) -> Items:
    """Where the labels of an item differ, the later one counts."""
    parts = pl.concat([before.frame, after.frame]).group_by("text")
    return Items(parts.agg(pl.all().drop_nulls().last()).sort("text"))


def joined_baskets(before: Baskets, after: Baskets) -> Baskets:
    items = joined_items(before.items, after.items)
    codes = [items.codes(each.items.texts)[each.arrays[0]] for each in (before, after)]
    offsets = np.concatenate([before.arrays[1], after.arrays[1][1:] + len(codes[0])])
    return Baskets.of(items, np.concatenate(codes), offsets, _about(before, after))


def _about(before: Dataset, after: Dataset) -> pl.DataFrame:
    shared = [name for name in before.about.columns if name in after.about and name != "period"]
    periods = pl.Series("period", TWO_PERIODS.categories, TWO_PERIODS)
    return pl.DataFrame(
        [
            *(pl.concat([before.about[name], after.about[name]]) for name in shared),
            periods.gather(np.repeat([0, 1], [len(before), len(after)])),
        ]
    )


def _joined_columns(context: Context, before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    shared = [name for name in before.columns if name in after.columns]
    if lone := sorted({*before.columns, *after.columns}.difference(shared)):
        context.note(f"Left out the columns that one table lacks: {', '.join(lone)}.")
    # Two tables may number their rows alike, and then the joined column would not show what it is.
    if keys := [n for n in shared if is_identifier(before[n]) and is_identifier(after[n])]:
        context.note(f"Left out the columns that identify rows: {', '.join(keys)}.")
    if len(keys) == len(shared):
        raise DataError("The two tables share no column to compare.")
    return pl.DataFrame([_joined(before[n], after[n]) for n in shared if n not in keys])


def _joined(*parts: pl.Series) -> pl.Series:
    """A numeric column may look nominal in one table, where it has few values or none."""
    texts = pl.concat(
        part.cast(pl.String).str.strip_suffix(".0" if part.dtype.is_float() else "")
        for part in parts
    )
    numbers = texts.cast(pl.Float64, strict=False)
    if any(part.dtype.is_float() for part in parts) and numbers.is_finite().sum() == texts.count():
        return numbers
    return texts.cast(pl.Enum(texts.drop_nulls().unique().sort()))
