"""Tells how a source is laid out: as baskets, one-hot, a log, a table or sequences."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.errors import DataError
from dmkit.model.source import Source
from dmkit.readers import one_hot
from dmkit.readers.baskets import first_line, item_places, list_columns
from dmkit.readers.decoding import name_of
from dmkit.readers.delimited import HEAD_ROWS, Delimited
from dmkit.readers.grids import Framed, opened
from dmkit.readers.header import conventional
from dmkit.readers.objects import LIST_TYPES, rows_of
from dmkit.readers.records import Records

_NUMBER = re.compile(r"[-+]?[\d.,]*\d")


def recognize(source: Source, wanted: Collection[str], settings: Mapping[str, Any]) -> str:
    """The layout of a source. Where it could have several, those in `wanted` come first."""
    layouts = _possible(source, wanted, settings)
    return next((each for each in layouts if each in wanted), layouts[0])


def _possible(source: Source, wanted: Collection[str], settings: Mapping[str, Any]) -> list[str]:
    value, rows = source.value, rows_of(source)
    if one_hot.is_matrix(value):
        if (
            not isinstance(value, np.ndarray)
            or ((value == 0) | (value == 1) | (value != value)).all()
        ):
            return ["one-hot", "table"]
        return ["table", "baskets"]
    if rows is not None and not (
        rows and (isinstance(rows[0], Mapping) or hasattr(rows[0], "_fields"))
    ):
        lists = (row for row in rows[:HEAD_ROWS] if isinstance(row, LIST_TYPES))
        if any(isinstance(cell, LIST_TYPES) for cell in chain.from_iterable(lists)):
            return ["sequences"]
        return ["baskets", "sequences", "log", "table"]
    grid = opened(source, *map(settings.get, ("encoding", "delimiter", "sheet"))).grid
    if not any(map(any, grid.head)):
        raise DataError(f"{name_of(source)} starts with {len(grid.head):,} empty rows.")
    if isinstance(grid, Delimited) and is_spmf(grid):
        return ["sequences"]
    records = Records(grid, settings.get("header") is not False)
    if settings.get("basket") or settings.get("item"):
        return ["log", "table"]
    if isinstance(grid, Framed) and (lists := list_columns(grid)):
        if isinstance(lists[0].dtype.inner, pl.List):  # type: ignore[attr-defined]
            return ["sequences"]
        return [*(["log"] if _is_log(records) else []), "baskets", "sequences"]
    return _of_cells(source, records, wanted, settings.get("header"))


def _of_cells(
    source: Source, records: Records, wanted: Collection[str], header: bool | None
) -> list[str]:
    grid, lines = records.grid, ["baskets", "sequences", "table"]
    rows = [row for row in grid.head[records.start :] if any(row)]
    is_headed = isinstance(grid, Framed) or header or _is_header(grid.head[records.top], rows)
    if is_headed and header is not False:
        if one_hot.looks_one_hot(records):
            return ["one-hot", "table"]
        if _is_log(records):
            return ["log", "table"]
    is_numbered = item_places(grid.head[first_line(grid.head)]) or records.names[:2] == ["0", "1"]
    if is_numbered and _are_lists(rows):
        return lines
    if isinstance(grid, Framed):
        return ["table", "one-hot"]
    is_regular = _is_regular(records, rows)
    if is_headed and is_regular and (header or _has_columns(records, rows)):
        return ["table", "one-hot" if one_hot.looks_marked(records) else "log", "log"]
    everything = [row for row in grid.head if any(row)]
    if not is_regular or len(everything) == 1 or (not is_headed and _are_lists(everything)):
        return lines if is_headed or header is False or "table" not in wanted else lines[:2]
    if header is False:
        return ["table", "baskets"]
    if (
        "baskets" in wanted
        and "table" in wanted
        or (not is_headed and "table" in wanted and not rows)
    ):
        raise DataError(
            f"{name_of(source)} could be a table or a basket a line. Say which with --layout table "
            "or --layout baskets"
            + ("." if is_headed else "; add --header false for a table without one.")
        )
    return lines


def is_spmf(grid: Delimited) -> bool:
    rows = [row for row in grid.head if any(row) and not row[0].startswith(("#", "%", "@"))]
    return (
        bool(rows)
        and all(row[-1].endswith("-2") for row in rows)
        and "-1" in " ".join(rows[0]).split()
        and grid.delimiter == " "
    )


def _is_log(records: Records) -> bool:
    """Whether the names are a log's, and the rows not those of a table of orders."""
    names = records.names
    keys = conventional(names, "basket") or conventional(names, "customer")
    if not keys or not (conventional(names, "item") or conventional(names, "label")):
        return False
    values = records.sample(keys[0])
    is_order = conventional(names, "basket") and conventional(names, "item")
    return (
        len(names) <= 4
        and bool(conventional(names, "item"))
        or len(set(values)) < len(values)
        and bool(is_order or "escription" in "".join(names).lower())
    )


def _is_header(first: list[str], rows: list[list[str]]) -> bool:
    """Names are not numbers, and do not come again among the values."""
    names = [cell for cell in first if cell]
    values = {cell for row in rows if row != first for cell in row}
    return 2 * sum(name in values or bool(_NUMBER.fullmatch(name)) for name in names) < len(names)


def _is_regular(records: Records, rows: list[list[str]]) -> bool:
    """Whether nearly all rows are as long as the header, and not as lists padded with blanks."""
    lengths = Counter(map(len, rows))
    width = len(records.written)
    usual = sum(
        lengths[each]
        for each in (width, width + 1)
        if each == width or all(not row[-1] for row in rows if len(row) == each)
    )
    is_padded = any(not row[-1] for row in rows) and _are_lists(rows) and _share_values(rows)
    return usual >= 0.9 * len(rows) - (len(rows) >= 4 and _has_numbers(rows)) and not is_padded


def _are_lists(rows: list[list[str]]) -> bool:
    """Whether the rows are filled from the left, and seldom hold one value twice or a decimal."""
    filled = [[cell for cell in row if cell] for row in rows]
    odd = sum(
        row[: len(cells)] != cells
        or len(set(cells)) < len(cells)
        or any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in cells)
        for row, cells in zip(rows, filled, strict=True)
    )
    return odd <= len(rows) / 2


def _share_values(rows: list[list[str]]) -> bool:
    """Whether values turn up in several columns, as items do."""
    places = {
        (cell, position)
        for row in rows
        for position, cell in enumerate(row)
        if cell and not _NUMBER.fullmatch(cell)
    }
    return len(places) > 1.2 * len({cell for cell, _ in places})


def _has_numbers(rows: list[list[str]]) -> bool:
    return any(_NUMBER.fullmatch(cell) for row in rows for cell in row)


def _has_columns(records: Records, rows: list[list[str]]) -> bool:
    """Whether anything shows that a cell's column matters: numbers, or values that recur in it."""
    samples = [records.sample(name) for name in records.names[:1000]]
    recurs = any(len(set(sample)) < len(sample) for sample in samples)
    return _has_numbers(rows) or (recurs and not (_share_values(rows) and _are_lists(rows)))
