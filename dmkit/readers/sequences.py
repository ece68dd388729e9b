"""Reads a sequence from each line or list."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Sequences
from dmkit.model.errors import DataError
from dmkit.model.items import Items
from dmkit.model.ragged import offsets_of, unnest
from dmkit.model.source import Source
from dmkit.readers.baskets import first_line, item_places, list_columns
from dmkit.readers.decoding import decoded, name_of
from dmkit.readers.delimited import Delimited
from dmkit.readers.grids import Framed, Grid, GridReader
from dmkit.readers.layout import is_spmf
from dmkit.readers.objects import LIST_TYPES, rows_of, series
from dmkit.readers.values import categories, nominal

_LATEST = 10**18


@dataclass(frozen=True, kw_only=True)
class ReadSequences(GridReader):
    """Each layout becomes lines: a `sequence` number, a `time` and an `item`, null for none."""

    def run(self, context: Context, data: Source) -> Sequences:
        if (rows := rows_of(data)) is not None:
            return self._sequences(context, _from_lists(rows), len(rows))
        grid = self.grid(context, data)
        if isinstance(grid, Framed) and (lists := list_columns(grid)):
            events, offsets = unnest(lists[0])
            return self._sequences(context, _lines(events, np.diff(offsets)), len(lists[0]))
        if isinstance(grid, Delimited) and is_spmf(grid):
            text = pl.Series("line", decoded(data, self.encoding).content.decode().split("\n"))
            return self._sequences(context, *_from_spmf(name_of(data), text))
        return self._sequences(context, *self._from_cells(context, grid))

    def _from_cells(self, context: Context, grid: Grid) -> tuple[pl.DataFrame, int]:
        """An event of one item in each cell."""
        top = 0 if isinstance(grid, Framed) else first_line(grid.head)
        context.dropped(sum(map(any, grid.head[:top])), "lines of title or comment")
        places = item_places(grid.head[top])
        has_header = bool(places) if self.header is None else self.header
        if self.header is None and has_header:
            context.choose("header", True)
        cells, lengths = grid.lines(top + has_header)
        lines = _lines(nominal(cells.alias("item"), self.missing or ()), lengths).drop_nulls()
        # The columns before the items hold something else, such as a key.
        lines = lines.filter(pl.col("time") >= (places[0] if has_header and places else 0))
        lines = lines.with_columns(pl.col("sequence").rank("dense").cast(pl.Int64) - 1)
        return lines, lines["sequence"].n_unique()

    def _sequences(
        self, context: Context, lines: pl.DataFrame, size: int, labels: pl.DataFrame | None = None
    ) -> Sequences:
        if lines["item"].dtype.is_nested():
            raise DataError("An event is an item or a list of items, and cannot hold lists.")
        cells = nominal(lines["item"], self.missing or ())
        lines = lines.with_columns(code=cells.to_physical()).drop_nulls("code")
        if size and lines.is_empty():
            raise DataError("The data has no items: every sequence is empty.")
        if empty := size - lines["sequence"].n_unique():
            context.note(f"Kept {empty:,} empty sequences; supports are shares of all sequences.")
        texts, names = categories(cells), None
        if labels is not None:
            names = texts.replace_strict(*labels, default=None, return_dtype=pl.String)
        return Sequences.of(Items.tokens(texts, names), lines, size, pl.DataFrame())


def _lines(events: pl.Series, lengths: np.ndarray, times: Any = None) -> pl.DataFrame:
    """From the events of all sequences, end to end. Without times, the position is the time."""
    sequences = np.repeat(np.arange(len(lengths)), lengths)
    if times is None:
        times = np.arange(len(events)) - offsets_of(lengths)[sequences]
    lines = pl.DataFrame({"sequence": sequences, "time": times, "item": events})
    return lines.explode("item", empty_as_null=True) if events.dtype == pl.List else lines


def _from_lists(rows: list[Any]) -> pl.DataFrame:
    """Each row is a list of events, or maps times to events."""
    for row in rows:
        if isinstance(row, set | frozenset) or not isinstance(row, (*LIST_TYPES, Mapping)):
            raise DataError(f"A sequence is a list of events, and {str(row)[:80]!r} is not one.")
    timed = [row if isinstance(row, Mapping) else range(len(row)) for row in rows]
    times = series([0, *chain.from_iterable(timed)])[1:]
    if not times.dtype.is_integer() or not times.is_between(-_LATEST, _LATEST).all():
        raise DataError("Times must be whole numbers of up to 18 digits. For dates, use read_log.")
    events = [each for row in rows for each in (row.values() if isinstance(row, Mapping) else row)]
    sets = [each if isinstance(each, LIST_TYPES) else (each,) for each in events]
    lines = _lines(pl.Series(np.arange(len(sets))), np.fromiter(map(len, rows), np.int64), times)
    lines = lines[np.repeat(np.arange(len(sets)), np.fromiter(map(len, sets), np.int64))]
    return lines.with_columns(item=series(list(chain.from_iterable(sets))))


def _from_spmf(name: str, text: pl.Series) -> tuple[pl.DataFrame, int, pl.DataFrame]:
    """-1 ends an event and -2 a sequence, <7> is an event's time, and @ITEM=1=tea a label."""
    line, word, time = pl.col("line"), pl.col("item"), pl.col("time")
    labels = text.str.extract_groups(r"^@ITEM=([^=]+)=(.+)").struct.unnest().drop_nulls()
    body = text.to_frame().with_row_index("number", 1).filter(line.str.contains(r"^\s*[^#%@\s]"))
    if len(cut := body.filter(~line.str.contains(r"(^|\s)-2\s*$"))):
        raise DataError(f"Line {cut['number'][0]:,} of {name} does not end in -2.")
    words = body.select("number", item=line.str.extract_all(r"\S+"))
    is_end, is_time = word.is_in(["-1", "-2"]), word.str.contains(r"^<-?\d{1,18}>$")
    words = words.explode("item", empty_as_null=True).with_columns(
        sequence=(word == "-2").cum_sum(),
        event=is_end.cum_sum(),
        time=pl.when(is_time).then(word.str.strip_chars("<>").cast(pl.Int64, strict=False)),
    )
    size, is_timed = words["sequence"][-1], words["time"].count() > 0
    lines = words.with_columns(time=time.max().over("event") if is_timed else pl.col("event"))
    lines = lines.filter(~is_end & ~is_time)
    if len(untimed := lines.filter(time.is_null())):
        raise DataError(f"Line {untimed['number'][0]:,} of {name} has an event without a time.")
    if not is_timed:
        lines = lines.with_columns(time - time.min().over("sequence"))
    return lines, size, labels.unique("1", keep="last")
