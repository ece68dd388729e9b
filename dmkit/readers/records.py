"""What logs and tables share: a header, named columns, filters, times and customers."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import polars as pl

from dmkit.model.contract import Context
from dmkit.model.errors import DataError, unknown
from dmkit.model.periods import CALENDAR
from dmkit.readers.coding import Coding, coded
from dmkit.readers.delimited import Delimited
from dmkit.readers.filters import ORDERINGS, Condition, conditions
from dmkit.readers.grids import Framed, Grid, GridReader
from dmkit.readers.header import (
    column_named,
    conventional,
    distinct_names,
    header_row,
    is_unnamed,
    matching,
)
from dmkit.readers.numbers import Locale, Numerals, evident_marks
from dmkit.readers.times import CLOCK, times
from dmkit.readers.values import categories, compacted, listing, nominal, nominals, spread

_DATED = r"\d.*[-/. ].*[-/. ]|^\d{8}|^[34]\d{4}\b"
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")
_UNIT = re.compile(r"[-–%$€£]|\[.*\]|\(.*\)")

_AMOUNT = re.compile(r"[^A-Za-z]*")


@dataclass(frozen=True)
class Records:
    """A grid with a name for each column. Only the columns that are asked for get parsed."""

    grid: Grid
    has_header: bool = True

    @cached_property
    def top(self) -> int:
        """The row beneath any title."""
        if not any(map(any, self.grid.head)) and not isinstance(self.grid, Framed):
            raise DataError(f"The data starts with {len(self.grid.head):,} empty rows.")
        return 0 if isinstance(self.grid, Framed) else header_row(self.grid.head)

    @cached_property
    def start(self) -> int:
        """The first row of data."""
        if isinstance(self.grid, Framed) or not self.has_header:
            return self.top + isinstance(self.grid, Framed)
        head = self.grid.head[self.top + 1 : self.top + 3]
        units = [
            len(row) > 1 and any(row) and all(map(_UNIT.fullmatch, filter(None, row)))
            for row in head
        ]
        return self.top + 1 + (units == [True, False])

    @cached_property
    def written(self) -> list[str]:
        """The header's cells. R leaves out the one above its row names."""
        cells, rows = self.grid.head[self.top], self.grid.head[self.start :]
        if self.start == self.top:
            return [""] * max(map(len, rows))
        firsts = {row[0] for row in rows if len(row) == len(cells) + 1 and row[-1]}
        return ["", *cells] if len(firsts) == len(rows) > 1 else cells

    @cached_property
    def names(self) -> list[str]:
        return distinct_names(self.written)

    @property
    def unnamed(self) -> list[str]:
        pairs = zip(self.names, self.written, strict=True)
        return [name for name, cell in pairs if is_unnamed(cell) and self.has_header]

    def sample(self, name: str) -> list[str]:
        """The first values of a column that are not blank."""
        position = self.names.index(name)
        rows = self.grid.head[self.start :]
        return [row[position] for row in rows if position < len(row) and row[position]]

    def read(
        self,
        context: Context,
        names: Iterable[str],
        missing: Sequence[str],
        of_text: Coding = nominal,
    ) -> pl.DataFrame:
        """Columns of text go through `of_text`, and the others keep their type."""
        places = {name: position for position, name in enumerate(self.names)}
        wanted = list(dict.fromkeys(names))
        cells = self.grid.below(self.start, len(places), [places[name] for name in wanted])
        named = [column.alias(name) for name, column in zip(wanted, cells, strict=True)]
        frame = coded(context, named, missing, of_text)
        pairs = zip(self.names, self.written, strict=True)
        if renamed := [n for n, cell in pairs if n.startswith(f"{cell}_") and cell]:
            context.note(f"The header repeats a name. The later columns are {listing(renamed)}.")
        if isinstance(self.grid, Framed):
            return frame
        context.dropped(sum(map(any, self.grid.head[: self.top])), "title lines above the header")
        context.dropped(max(self.start - self.top - 1, 0), "lines of units beneath the header")
        if len(places) == 1:
            return frame  # Here a blank line is a missing value.
        if all(column.has_nulls() for column in frame):
            is_filled = (c.cast(pl.String).str.strip_chars().ne("").fill_null(False) for c in cells)
            keep = pl.select(pl.any_horizontal(is_filled)).to_series()
            frame, cells = (
                kept(context, frame, keep, "empty lines"),
                [c.filter(keep) for c in cells],
            )
        nulls = cells[wanted.index(self.names[-1])].null_count() if self.names[-1] in wanted else 0
        if isinstance(self.grid, Delimited) and self.grid.has_short_lines(nulls):
            context.note("Some lines lack their last values. Those are read as missing.")
        if self.has_header and all(c.dtype == pl.Enum and c.name in categories(c) for c in frame):
            is_header = pl.all_horizontal(is_among(column, [column.name]) for column in frame)
            frame = kept(context, frame, ~pl.select(is_header).to_series(), "repeated headers")
        if _ends_in_totals(frame):
            context.dropped(1, "lines of totals")
            return frame[:-1]
        return frame


def _ends_in_totals(frame: pl.DataFrame) -> bool:
    """Whether the last row is a word such as Total, which no other row has there, and amounts."""
    last = frame.row(-1, named=True) if frame.height > 2 else {}
    words = [name for name, cell in last.items() if not _AMOUNT.fullmatch(str(cell or ""))]
    if len(words) != 1 or not _TOTAL.fullmatch(word := str(last[words[0]])):
        return False
    return is_among(as_nominal(frame[words[0]]), [word]).sum() == 1


def as_nominal(column: pl.Series) -> pl.Series:
    return column if isinstance(column.dtype, pl.Enum) else nominal(column)


def is_among(column: pl.Series, values: Sequence[str]) -> pl.Series:
    return spread(categories(column).is_in(values), column).fill_null(False)


def kept(context: Context, frame: pl.DataFrame, keep: pl.Series, others: str) -> pl.DataFrame:
    keep = keep.fill_null(False)
    context.dropped(len(keep) - int(keep.sum()), others)
    return frame if keep.all() else frame.filter(keep)


@dataclass(frozen=True, kw_only=True)
class RecordReader(GridReader):
    where: tuple[str, ...] | None
    time: tuple[str, ...] | None
    time_format: str | None
    customer: str | None
    period: str | None
    decimal_mark: str | None

    def records(self, grid: Grid) -> Records:
        return Records(grid, self.header is not False)

    def conditions(self, records: Records) -> list[Condition]:
        return [each for text in self.where or () for each in conditions(text, records.names)]

    def time_columns(self, records: Records, free: Sequence[str]) -> list[str]:
        """The column of times, or that of dates and then that of clock times."""
        if self.time:
            names = [name for each in self.time if (name := optional_column(records, each))]
        else:
            names = conventional(free, "time")
        samples = {name: pl.Series(records.sample(name), dtype=pl.String) for name in names}
        clocks = [n for n in names if samples[n].str.contains(f"(^|1899-12-3. ){CLOCK}$").any()]
        days = [name for name in names if name not in clocks]
        if self.time:
            return days + clocks
        dated = [n for n in days if samples[n].str.contains(_DATED).any()]
        return dated[:1] + clocks[:1] if dated else []

    def period_column(self, records: Records) -> str | None:
        """A unit of the calendar that is no column is left to the step that cuts periods."""
        name = self.period or ""
        if name.lower() in ("", *CALENDAR) and name not in records.names:
            return None
        if (column := matching(records.names, name)) is None:
            raise DataError(unknown("period", name, [*CALENDAR, *records.names]))
        return column

    def times(self, context: Context, frame: pl.DataFrame, names: list[str]) -> pl.Series | None:
        """Each row's time. Columns that nobody asked for and that hold none are passed over."""
        if not names:
            return None
        column = frame[names[0]]
        if len(names) > 1:
            day, clock = (as_nominal(frame[name]).cast(pl.String) for name in names[:2])
            clock = clock.str.replace(r"^1899-12-3. ?", "").fill_null("")
            column = (day + " " + clock).alias(column.name)
        try:
            found = times(
                compacted(column) if isinstance(column.dtype, pl.Enum) else column, self.time_format
            )
        except DataError as error:
            if self.time or self.time_format:
                raise
            context.note(f"Read no times: {error}")
            return None
        if not self.time:
            context.choose("time", names)
        return found.alias("time")

    def locale(self, records: Records, columns: list[Numerals]) -> Locale:
        delimiter = getattr(records.grid, "delimiter", None)
        return Locale(self.decimal_mark, evident_marks(columns), delimiter)

    def numbers(self, context: Context, records: Records, column: pl.Series) -> pl.Series:
        """A column that has to be numeric."""
        if column.dtype.is_numeric():
            return column.cast(pl.Float64)
        (numerals,) = Numerals.of([compacted(as_nominal(column))])
        others = records.names if len(numerals.doubtful) else []
        samples = [pl.Series(records.sample(name), dtype=pl.String) for name in others]
        mark = self.locale(records, Numerals.of(nominals(samples))).mark(context, numerals)
        if len(strays := numerals.strays(mark)):
            raise DataError(
                f"{strays[0][:80]!r} in column {column.name!r} is not a number. "
                "If it stands for a missing value, name it with --missing."
            )
        return numerals.numbers(mark)

    def filtered(self, context: Context, records: Records, frame: pl.DataFrame) -> pl.DataFrame:
        for each in self.conditions(records):
            holds = self._holds(context, records, frame[each.column], each)
            text = f"{each.column}{each.sign}{listing(each.values)}"
            frame = kept(context, frame, holds, f"lines failing {text}")
        return frame

    def _holds(
        self, context: Context, records: Records, column: pl.Series, condition: Condition
    ) -> pl.Series:
        """Where a condition holds. A missing value meets none, unless it is compared with blank."""
        _, sign, values = condition
        if values == ("",) and sign in ("=", "!="):
            return column.is_null() == (sign == "=")
        wanted = pl.Series(column.name, values, pl.String)
        numbers = wanted.cast(pl.Float64, strict=False)
        if sign in ORDERINGS and numbers.has_nulls():
            moment = self._time(wanted)
            return ORDERINGS[sign](times(column, self.time_format), moment)
        if sign in ORDERINGS:
            return ORDERINGS[sign](self.numbers(context, records, column), numbers[0])
        column = as_nominal(column)
        texts = categories(column)
        if "~" in sign:
            found = texts.str.to_lowercase().str.contains(values[0].lower(), literal=True)
        else:
            found = texts.is_in(values) | _equal_numbers(texts, wanted)
            for value in wanted.filter(numbers.is_null() & ~wanted.is_in(texts.implode())):
                if (same := matching(texts.to_list(), value)) is not None:
                    found |= texts == same
                else:
                    context.note(unknown(f"value of {column.name}", value, texts))
        return spread(found != sign.startswith("!"), column)

    def _time(self, written: pl.Series) -> datetime:
        is_iso = written.str.contains(r"^\d{4}-").all()
        with suppress(DataError):
            if moment := times(written, None if is_iso else self.time_format)[0]:
                return moment
        raise DataError(
            f"The filter on {written.name} compares with {written[0][:80]!r}, which is neither "
            "a number such as 2.5 nor a time such as 2024-06-30."
        )


def optional_column(records: Records, name: str) -> str | None:
    """The column that a setting names. "none" says that there is none."""
    is_none = name.lower() in ("", "none") and name not in records.names
    return None if is_none else column_named(records.names, name)


def _equal_numbers(texts: pl.Series, wanted: pl.Series) -> pl.Series:
    """Where a text is a wanted number: 2.50 is 2.5, but the code 007 is not 7."""
    left, right = (
        each.set(each.str.contains(r"^0\d|^\d{16}"), None).cast(pl.Float64, strict=False)
        for each in (texts, wanted)
    )
    return left.is_in(right.drop_nulls().implode()).fill_null(False)
