"""Makes a basket of conditions from each row of a table."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from dmkit.algorithms.preparation.columns import (
    cells_between,
    cells_of,
    quantile_cuts,
    without_identifiers,
)
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets, Table
from dmkit.model.errors import DataError, TaskError, unknown
from dmkit.model.items import Item, Items
from dmkit.model.ragged import offsets_of


@dataclass(frozen=True, kw_only=True)
class Itemize:
    """A nominal value becomes `column=value`, a number its interval, and a missing value nothing.

    The first and last intervals are open, so that every number of other data falls in one.
    """

    bins: int
    cuts: tuple[str, ...] | None

    def run(self, context: Context, data: Table) -> Baskets:
        frame = without_identifiers(context, data.frame)
        given = _given_cuts(self.cuts or (), data.frame)
        frame = frame.hstack([data.frame[name] for name in given if name not in frame.columns])
        cuts = {
            column.name: given.get(column.name) or quantile_cuts(column, self.bins).tolist()
            for column in frame
            if column.dtype.is_numeric() or column.name in given
        }
        if cuts.keys() - given.keys():
            ends = (Item(name, upper=cut) for name in sorted(cuts) for cut in cuts[name])
            context.choose("cuts", [end.text for end in ends])
        coded = [_coded(column, cuts.get(column.name)) for column in frame]
        items = Items.of(item for conditions, _ in coded for item in conditions)
        if not len(items):
            raise DataError("The table has no values to mine, other than those of identifiers.")
        absent, code_of = len(items), {text: code for code, text in enumerate(items.texts)}
        codes = np.empty((len(data), len(coded)), items.code_type)
        for position, (conditions, places) in enumerate(coded):
            # The last entry serves MISSING.
            known = np.array([*(code_of[each.text] for each in conditions), absent], codes.dtype)
            codes[:, position] = known.take(places)
        codes.sort(axis=1)
        is_held = codes != absent
        return Baskets.of(items, codes[is_held], offsets_of(is_held.sum(axis=1)), data.about)


def _coded(column: pl.Series, cuts: list[float] | None) -> tuple[list[Item], np.ndarray]:
    """The conditions on a column, and which of them each row meets, or MISSING."""
    if cuts:
        intervals = pairwise([None, *cuts, None])
        conditions = [Item(column.name, lower=lower, upper=upper) for lower, upper in intervals]
        numbers = column.cast(pl.String).cast(pl.Float64) if column.dtype == pl.Enum else column
        return conditions, cells_between(np.array(cuts), numbers.to_numpy())
    if column.dtype.is_numeric():  # It has one value at most.
        column = column.cast(pl.String).str.strip_suffix(".0")
        column = column.cast(pl.Enum(column.drop_nulls().unique()))
    values = column.dtype.categories  # type: ignore[attr-defined]
    return [Item(column.name, value) for value in values], cells_of(column)


def _given_cuts(written: tuple[str, ...], frame: pl.DataFrame) -> dict[str, list[float]]:
    cuts: dict[str, set[float]] = {}
    for text in written:
        name, sign, number = (part.strip() for part in text.rpartition("<="))
        cut = pl.Series([number]).cast(pl.Float64, strict=False)[0]
        if not sign or cut is None or not math.isfinite(cut):
            raise TaskError(f"A cut is written as age<=45, not as {text[:80]!r}.")
        if name not in frame.columns:
            raise DataError(unknown("column", name, frame.columns))
        cuts.setdefault(name, set()).add(cut)
    for name in cuts:
        # A few rows of a numeric column may have had only two values, and been read as nominal.
        texts = getattr(frame[name].dtype, "categories", None)
        if texts is not None and texts.cast(pl.Float64, strict=False).has_nulls():
            raise DataError(f"Column {name!r} is not numeric, and cannot be cut.")
    return {name: sorted(values) for name, values in cuts.items()}
