"""Reads a table: a named column for each attribute."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Table
from dmkit.model.errors import DataError
from dmkit.model.periods import ordered_periods
from dmkit.model.source import Source
from dmkit.readers.grids import Framed
from dmkit.readers.header import column_named
from dmkit.readers.numbers import Locale, Numerals
from dmkit.readers.records import RecordReader, Records, as_nominal, is_among, optional_column
from dmkit.readers.values import (
    categories,
    compacted,
    listing,
    nominal,
    nominal_unless_measured,
    twins,
)

_SURE_MARKERS = ["?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]


@dataclass(frozen=True, kw_only=True)
class ReadTable(RecordReader):
    ignore: tuple[str, ...] | None
    nominal: tuple[str, ...] | None

    def run(self, context: Context, data: Source) -> Table:
        records = self.records(self.grid(context, data))
        is_data = all(re.fullmatch(r"[-+\d.,]+", cell) for cell in records.written)
        if is_data and self.header is None and not isinstance(records.grid, Framed):
            context.note("Read a line of numbers as the header. If it is data, say header=false.")
        ignored = [column_named(records.names, name) for name in self.ignore or ()]
        frame = records.read(context, records.names, self.missing or (), nominal_unless_measured)
        frame = self.filtered(context, records, frame).drop(ignored)
        if frame.is_empty():
            return Table(frame)
        about, spent = self._about(context, records, frame)
        frame = frame.drop(spent)
        empty = [c.name for c in frame if c.null_count() == len(c) and c.name in records.unnamed]
        context.dropped(len(empty), "empty columns")
        frame = frame.drop(empty)
        if not frame.width:
            raise DataError("The table has no column left to mine.")
        return Table(self._attributes(context, records, frame), about=about)

    def _about(
        self, context: Context, records: Records, frame: pl.DataFrame
    ) -> tuple[pl.DataFrame, list[str]]:
        """What says which row it is, when and whose; and the columns that went into that."""
        about, spent = {}, []
        first = frame.to_series(0)
        if first.name in records.unnamed and not first.has_nulls() and first.is_unique().all():
            about["key"] = as_nominal(first).cast(pl.String)
            spent.append(first.name)
            context.note("Read the first column, which has no name, as the rows' keys.")
        names = self.time_columns(records, frame.columns)
        customer = optional_column(records, self.customer or "")
        period = self.period_column(records)
        if absent := [n for n in (*names, customer, period) if n and n not in frame.columns]:
            raise DataError(f"{absent[0]} cannot be both ignored and read.")
        if (stamps := self.times(context, frame, names)) is not None:
            about["time"] = stamps
            spent += names
            if not self.time:
                context.note(f"Read {listing(names)} as the rows' times; time=none mines it.")
        if customer:
            about["customer"] = as_nominal(frame[customer]).cast(pl.String)
            spent.append(customer)
        if period:
            about["period"] = ordered_periods(as_nominal(frame[period]))
            spent.append(period)
        return pl.DataFrame(about), spent

    def _attributes(self, context: Context, records: Records, frame: pl.DataFrame) -> pl.DataFrame:
        declared = {column_named(records.names, name) for name in self.nominal or ()}
        if isinstance(records.grid, Framed):
            pairs = zip(records.names, records.grid.columns, strict=True)
            declared |= {name for name, each in pairs if each.dtype in (pl.Enum, pl.Categorical)}
        columns = {c.name: _unparsed(c, c.name in declared) for c in _with_exact_floats(frame)}
        undecided = [
            column
            for name, column in columns.items()
            if column.dtype != pl.Float64 and name not in declared
            if column.dtype == pl.String or _has_digits(categories(column))
        ]
        numerals = Numerals.of(undecided)
        locale = self.locale(records, numerals)
        columns |= {each.column.name: _numeric_or_not(context, locale, each) for each in numerals}
        texts = [c for c in columns.values() if c.dtype == pl.Enum and c.name not in declared]
        for name, pair in ((column.name, twins(column)) for column in texts):
            if pair:
                context.note(f"Letter case counts: {name} has both {pair[0]!r} and {pair[1]!r}.")
        values = {column.name: set(categories(column).to_list()) for column in texts}
        for marker in _SURE_MARKERS:
            if names := [name for name, found in values.items() if marker in found]:
                context.note(
                    f"Read {marker!r} as a value of {listing(names)}. "
                    "If it stands for a missing one, name it with missing."
                )
        return pl.DataFrame([_settled(context, column) for column in columns.values()])


def _with_exact_floats(frame: pl.DataFrame) -> pl.DataFrame:
    """A single-precision 0.1 is to be the number 0.1, not 0.10000000149."""
    return frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))


def _unparsed(column: pl.Series, is_nominal: bool) -> pl.Series:
    """Numbers, text that is likely to be numbers, or else an Enum."""
    if not is_nominal and column.dtype.is_numeric():
        return column.cast(pl.Float64)
    if not is_nominal and column.dtype == pl.String and _has_digits(column):
        return column
    return compacted(as_nominal(column))


def _has_digits(texts: pl.Series) -> bool:
    return texts.str.contains(r"\d").any()


def _numeric_or_not(context: Context, locale: Locale, numerals: Numerals) -> pl.Series:
    column, texts = numerals.column, numerals.texts
    if len(codes := texts.filter(numerals.codes)):
        if numerals.marks:
            code = str(codes.min())
            context.note(f"Read {column.name} as text, to keep the digits of {code[:40]}.")
        return as_nominal(column)
    mark = locale.mark(context, numerals)
    if len(strays := numerals.strays(mark)):
        column, strays = as_nominal(column), strays.unique().sort()
        are_few = len(strays) * 2 < len(categories(column))
        if are_few and is_among(column, strays.to_list()).sum() * 2 < len(column):
            context.note(
                f"Read {column.name} as text, because {strays[0][:40]!r} is not a number. "
                "If it stands for a missing value, name it with missing."
            )
        return column
    numbers = numerals.numbers(mark)
    if lost := numbers.null_count() - column.null_count():
        markers = listing(texts.filter(numerals.markers).drop_nulls().unique().sort().to_list())
        context.note(f"Read {markers} in {column.name} as missing: {lost:,} of its values.")
    return numbers


def _settled(context: Context, column: pl.Series) -> pl.Series:
    """A numeric column is finite, and has more than two values."""
    if column.dtype != pl.Float64:
        return column
    values = column.to_numpy()
    if (is_infinite := np.isinf(values)).any():
        context.note(f"Read {is_infinite.sum():,} infinite values of {column.name} as missing.")
        column = column.set(pl.Series(is_infinite), None)
    values = values[np.isfinite(values)]
    has_third = len(values) and ((values > values.min()) & (values < values.max())).any()
    return column if has_third else nominal(column)
