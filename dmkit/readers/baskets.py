"""Reads a basket from each line, list or one-hot row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import DataError
from dmkit.model.ragged import unnest
from dmkit.model.source import Source
from dmkit.readers import one_hot
from dmkit.readers.grids import Framed, Grid, GridReader
from dmkit.readers.grouping import grouped
from dmkit.readers.header import conventional
from dmkit.readers.objects import LIST_TYPES, rows_of, series
from dmkit.readers.records import Records
from dmkit.readers.values import nominal

_KEY = re.compile(r"(?i)(?:t|tid)?(\d{1,18})")
_NUMBERED = re.compile(r"(?i)(items?|products?|articles?|col|column|v|x)[ _.#-]?\d+")


@dataclass(frozen=True, kw_only=True)
class ReadBaskets(GridReader):
    def run(self, context: Context, data: Source) -> Baskets:
        if self.layout == "one-hot":
            if one_hot.is_matrix(data.value):
                return one_hot.from_matrix(context, data.value)
            grid = self.grid(context, data)
            if self.header is None and not one_hot.starts_with_header(Records(grid)):
                context.choose("header", False)
                return one_hot.from_records(context, Records(grid, False), self.missing or ())
            records = Records(grid, self.header is not False)
            return one_hot.from_records(context, records, self.missing or ())
        if (rows := rows_of(data)) is not None:
            return self._baskets(context, *_flattened(rows))
        grid = self.grid(context, data)
        if isinstance(grid, Framed) and (lists := list_columns(grid)):
            cells, offsets = unnest(lists[0])
            return self._baskets(context, cells, np.diff(offsets))
        return self._from_lines(context, grid)

    def _from_lines(self, context: Context, grid: Grid) -> Baskets:
        is_frame = isinstance(grid, Framed)
        top = 0 if is_frame else first_line(grid.head)
        context.dropped(sum(map(any, grid.head[:top])), "lines of title or comment")
        places = item_places(grid.head[top])
        has_header = bool(places) if self.header is None else self.header
        if self.header is None and has_header and not is_frame:
            context.choose("header", True)
            context.note("Read the first line as a header; header=false makes it a basket.")
        cells, lengths = grid.lines(top + has_header)
        # The columns before the items hold something else, such as a key or a count.
        skipped = places[0] if has_header and places else int(has_keys(grid.head[top:]))
        if skipped:
            context.note(f"Read the items from column {skipped + 1} on.")
            starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
            cells = cells.set(pl.Series(np.arange(len(cells)) - starts < skipped), None)
        return self._baskets(context, cells, lengths, keeps_empty=is_frame)

    def _baskets(
        self, context: Context, cells: pl.Series, lengths: np.ndarray, keeps_empty: bool = True
    ) -> Baskets:
        if cells.dtype.is_nested():
            raise DataError("A basket holds lists, not items. Read such data as sequences.")
        items = nominal(cells.alias("items"), self.missing or ())
        rows = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
        if items.has_nulls():
            rows, items = rows[items.is_not_null().to_numpy()], items.drop_nulls()
            lengths = np.bincount(rows, minlength=len(lengths))
        if not keeps_empty and not lengths.all():
            context.dropped(int((lengths == 0).sum()), "lines with no item")
            lengths = lengths[lengths > 0]
            rows = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
        return grouped(context, rows, len(lengths), items)


def list_columns(grid: Framed) -> list[pl.Series]:
    return [column for column in grid.columns if column.dtype == pl.List]


def first_line(head: Sequence[Sequence[str]]) -> int:
    """The row beneath a title and a blank line, or beneath comments such as SPMF's."""
    starts = ("# ", "% ", "// ", "@CONVERTED", "@ITEM=")
    titled = len(head) > 10 and not any(head[1]) and all(map(any, head[2:10]))
    if titled and sum(map(bool, head[0])) == 1 and not any(head[0][0] in row for row in head[2:]):
        return 2
    is_data = (any(row) and not f"{row[0]} ".startswith(starts) for row in head)
    return next((position for position, found in enumerate(is_data) if found), 0)


def has_keys(head: Sequence[Sequence[str]]) -> bool:
    """Whether lines of several lengths are numbered, as 1, 2, 3 or T1, T2, T3, before words."""
    rows = [[cell for cell in row if cell] for row in head if any(row)]
    keys = [_KEY.fullmatch(row[0]) for row in rows]
    numbers = [int(key[1]) for key in keys if key]
    if len(numbers) < max(len(rows), 3) or len(set(map(len, rows))) == 1:
        return False
    has_words = not any(cell[0].isdigit() for row in rows for cell in row[1:2])
    return has_words and numbers == sorted(set(numbers)) and min(map(len, rows)) > 1


def item_places(row: Sequence[str]) -> list[int]:
    """Where the items stand, if the row is a header such as `id, item1, item2` or `items`."""
    places = [i for i, cell in enumerate(row) if _NUMBERED.fullmatch(cell)]
    filled = [cell for cell in row if cell]
    if len(filled) == 1 and (conventional(filled, "item") or conventional(filled, "basket")):
        return [0]
    stems = {re.sub(r"\d+$", "", row[place]) for place in places}
    numbers = [int(re.split(r"\D", row[place])[-1][:9]) for place in places]
    counts_up = numbers in (list(range(len(places))), list(range(1, len(places) + 1)))
    is_last = bool(places) and places[0] + len(places) == len(row) and places[0] <= 2
    return places if len(places) > 1 and len(stems) == 1 and counts_up and is_last else []


def _flattened(rows: list[Any]) -> tuple[pl.Series, np.ndarray]:
    for kind in set(map(type, rows)):
        if not issubclass(kind, LIST_TYPES):
            rows = [_as_basket(row) for row in rows]
            break
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    return series(list(chain.from_iterable(rows))), lengths


def _as_basket(row: Any) -> Any:
    if row is None:
        return ()
    if isinstance(row, str | bytes) or not hasattr(row, "__iter__"):
        raise DataError(f"Each basket must be a list of items, and {str(row)[:80]!r} is not one.")
    return (
        [item for item, is_held in row.items() if is_held] if isinstance(row, dict) else list(row)
    )
