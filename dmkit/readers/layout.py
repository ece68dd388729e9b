"""Tells how a source is laid out: as baskets, one-hot, a log, a table or sequences."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.errors import DataError
from dmkit.model.source import Source
from dmkit.readers import one_hot
from dmkit.readers.baskets import first_line, has_keys, item_places, list_columns
from dmkit.readers.decoding import name_of
from dmkit.readers.delimited import HEAD_ROWS, Delimited
from dmkit.readers.grids import Framed, opened
from dmkit.readers.header import conventional
from dmkit.readers.objects import LIST_TYPES, rows_of
from dmkit.readers.partitions import layout_of_rows
from dmkit.readers.records import Records
from dmkit.readers.values import MARKERS

_LINES = ["baskets", "sequences", "table"]
_NUMBER = re.compile(r"[-+]?[\d.,]*\d")
_NARROW_LOG = 4


def recognize(source: Source, wanted: Collection[str], settings: Mapping[str, Any]) -> str:
    """The layout of a source. Where it could have several, those in `wanted` come first."""
    layouts = _of_partitions(source, settings) or _of_object(source) or _of_grid(source, settings)
    if not layouts and {"baskets", "table"} <= set(wanted):
        raise DataError(
            f"{name_of(source)} could be a table or a basket a line. Say which with --layout table "
            "or --layout baskets. For a table whose first line is data, add --no-header."
        )
    layouts = layouts or _LINES
    if set(wanted) == {"baskets", "one-hot"} and not set(wanted) & set(layouts):
        raise DataError(
            f"{name_of(source)} has the layout {layouts[0]}: read it with read_{layouts[0]}. "
            "If it has a basket a line all the same, say --layout baskets."
        )
    return next((each for each in layouts if each in wanted), layouts[0])


def is_spmf(grid: Delimited) -> bool:
    rows = (row for row in grid.head if any(row) and not row[0].startswith(("#", "%", "@")))
    first = next(rows, [""])
    return grid.delimiter == " " and "-1" in first and first[-1] == "-2"


def _of_partitions(source: Source, settings: Mapping[str, Any]) -> list[str]:
    """Only a support that is given lets the rows stay apart: choosing one takes them all."""
    whole = layout_of_rows(source)
    if not whole:
        return []
    has_support = settings.get("min_support") or settings.get("min_count")
    return ["partitions", whole, "table"] if has_support else [whole, "partitions", "table"]


def _of_object(source: Source) -> list[str]:
    """The layouts of a matrix or of lists, the likeliest first."""
    value, rows = source.value, rows_of(source)
    if one_hot.is_matrix(value):
        is_counted = isinstance(value, np.ndarray) and ((value > 1) | (value % 1 > 0)).any()
        return ["table", "one-hot"] if is_counted else ["one-hot", "table"]
    if rows is None or (rows and (isinstance(rows[0], Mapping) or hasattr(rows[0], "_fields"))):
        return []
    lists = (row for row in rows[:HEAD_ROWS] if isinstance(row, LIST_TYPES))
    if any(isinstance(cell, LIST_TYPES) for cell in chain.from_iterable(lists)):
        return ["sequences"]
    return ["baskets", "sequences", "log", "table"]


def _of_grid(source: Source, settings: Mapping[str, Any]) -> list[str]:
    """The layouts of a file or a frame, the likeliest first; none where nothing tells."""
    grid = opened(source, *map(settings.get, ("encoding", "delimiter", "sheet", "select"))).grid
    if isinstance(grid, Delimited) and is_spmf(grid):
        return ["sequences"]
    if settings.get("basket") or settings.get("item"):
        return ["log", "table"]
    header = settings.get("header")
    sample = _Sample(Records(grid, header is not False))
    if isinstance(grid, Framed) and (lists := list_columns(grid)):
        if lists[0].explode(empty_as_null=False).dtype == pl.List:
            return ["sequences"]
        return ["log", *_LINES] if sample.is_log else _LINES
    is_headed = isinstance(grid, Framed) or (sample.has_header if header is None else header)
    is_marked = is_headed or (sample.has_repeats and sample.is_regular)
    if is_marked and one_hot.looks_one_hot(sample.records):
        return ["one-hot", "table"]
    if sample.has_numbered_items or (not isinstance(grid, Framed) and has_keys(grid.head)):
        return _LINES
    if is_headed and (sample.is_regular or sample.has_amounts):
        if sample.is_log:
            return ["log", "table"]
        if isinstance(grid, Framed) or header or sample.has_amounts or sample.has_attributes:
            may_be_marked = isinstance(grid, Framed) or one_hot.looks_marked(sample.records)
            return ["table", "one-hot"] if may_be_marked else ["table"]
        return []
    if not sample.is_regular or (sample.are_lists and not sample.has_amounts):
        return _LINES
    return ["table", "baskets"] if header is False else []


@dataclass(frozen=True)
class _Sample:
    """What the first rows show, if the first of them is taken for a header."""

    records: Records

    @cached_property
    def first(self) -> list[str]:
        return self.records.grid.head[self.records.top]

    @cached_property
    def rows(self) -> list[list[str]]:
        return [row for row in self.records.grid.head[self.records.start :] if any(row)]

    @cached_property
    def columns(self) -> list[list[str]]:
        cells = zip_longest(*self.rows, fillvalue="")
        return [[each for each in column if each and each not in MARKERS] for column in cells]

    @cached_property
    def has_header(self) -> bool:
        """Names are not numbers, and do not come again among the values."""
        names = [cell for cell in self.first if cell]
        values = {cell for row in self.rows if row != self.first for cell in row}
        return 2 * sum(name in values or _is_number(name) for name in names) < len(names)

    @cached_property
    def has_repeats(self) -> bool:
        return any(len(set(row) - {""}) < sum(map(bool, row)) for row in self.rows)

    @cached_property
    def has_numbered_items(self) -> bool:
        """A header such as item1, item2, or the 0, 1 of pandas, above lists."""
        head = self.records.grid.head
        is_framed = isinstance(self.records.grid, Framed)
        is_numbered = item_places(head[first_line(head)]) or (is_framed and self.first[0] == "0")
        return bool(is_numbered) and self.are_lists and not (is_framed and self.has_amounts)

    @cached_property
    def is_regular(self) -> bool:
        """Nearly all rows are as long as the header, and are not lists padded with blanks."""
        width = len(self.records.written)
        usual = sum(len(row) >= width and not any(row[width:]) for row in self.rows)
        is_padded = any(not row[-1] for row in self.rows) and self.are_lists and self.share_values
        return usual >= 0.9 * len(self.rows) and not is_padded

    @cached_property
    def are_lists(self) -> bool:
        """Most rows are filled from the left, and hold no value twice and no decimal."""

        def is_list(row: list[str]) -> bool:
            cells = [cell for cell in row if cell]
            has_decimal = any(_is_number(cell) and not cell.isdigit() for cell in cells)
            return all(row[: len(cells)]) and len(set(cells)) == len(cells) and not has_decimal

        return 2 * sum(map(is_list, self.rows)) >= len(self.rows)

    @cached_property
    def share_values(self) -> bool:
        """Words turn up in several columns, as items do."""
        words = [{cell for cell in set(each) if not _is_number(cell)} for each in self.columns]
        return sum(map(len, words)) > 1.2 * len(set().union(*words))

    @cached_property
    def has_amounts(self) -> bool:
        """A column is mostly filled with numbers, while the first row has words."""
        filled = (each for each in self.columns if 2 * len(each) > len(self.rows))
        has_words = not all(_is_number(cell) for cell in self.first if cell)
        return has_words and any(all(map(_is_number, each)) for each in filled)

    @cached_property
    def has_attributes(self) -> bool:
        """Values recur within a column, and the rows are not lists of shared items."""
        recurs = any(len(set(each)) < len(each) for each in self.columns)
        return recurs and (self.has_repeats or not (self.share_values and self.are_lists))

    @cached_property
    def is_log(self) -> bool:
        """The names are a log's, and the rows are not those of a wide table of orders."""
        names = self.records.names
        baskets, items = conventional(names, "basket"), conventional(names, "item")
        keys = baskets or conventional(names, "customer")
        if not keys or not (items or (baskets and conventional(names, "label"))):
            return False
        values = self.records.sample(keys[0])
        return len(set(values)) < len(values) or (len(names) <= _NARROW_LOG and bool(items))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))
