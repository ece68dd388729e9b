"""Tables and matrices with a column for each item."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import DataError
from dmkit.readers.delimited import HEAD_ROWS
from dmkit.readers.grids import Framed, Grid
from dmkit.readers.grouping import grouped
from dmkit.readers.header import conventional
from dmkit.readers.numbers import parsed
from dmkit.readers.objects import is_sparse
from dmkit.readers.records import Records, as_nominal
from dmkit.readers.values import MARKERS, categories, compacted, is_marker, nominal, spread

_PRESENT = ("true", "t", "yes", "y", "x", "✓", "wahr", "vrai")
_ABSENT = ("false", "f", "no", "n", "falsch", "faux")
# Only these make a table one-hot unasked: yes and no are as often two answers of equal interest.
_PLAIN = re.compile(r"(?i)[01]([.,]0+)?(e\+00)?|true|false|#.*|")


def is_matrix(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "biuf"
    return is_array or is_sparse(value) or (hasattr(value, "iloc") and hasattr(value, "sparse"))


def key_columns(records: Records) -> list[str]:
    """A frame's index, or else the first column if it names the rows."""
    if isinstance(records.grid, Framed) and records.grid.keys:
        return records.names[: records.grid.keys]
    name = next((name for name in records.names if records.sample(name)), records.names[0])
    values = [value for value in records.sample(name) if value != name]
    is_named = name in records.unnamed or conventional([name], "basket") or name.lower() == "id"
    is_plain = _are_marks(values, (*_PRESENT, *_ABSENT))
    is_count = not is_named and len(values) < 20 and all(map(str.isdigit, values))
    is_distinct = len(set(values)) == len(values) > 0
    return [name] if is_distinct and not is_count and (is_named or not is_plain) else []


def looks_one_hot(records: Records, marks: Sequence[str] = ()) -> bool:
    keys = key_columns(records)
    skipped = records.names.index(keys[-1]) + 1 if keys else 0
    head = records.grid.head
    rows = [row for row in head[records.start :] if row != head[records.top] or _are_marks(row)]
    cells = {cell for row in rows for cell in row[skipped:]}
    are_marks = _are_marks(cells, marks) or cells <= {"", "x", "X"}
    return bool(cells - {"", *MARKERS}) and (are_marks or _is_pivot(records.grid))


def _is_pivot(grid: Grid) -> bool:
    """An indexed frame of amounts that are mostly nothing, as pivot_table and crosstab make."""
    amounts = grid.columns[grid.keys :] if isinstance(grid, Framed) and grid.keys else []
    if len(amounts) < 2 or not all(column.dtype.is_numeric() for column in amounts):
        return False
    cells = pl.concat([column.head(HEAD_ROWS).cast(pl.Float64) for column in amounts])
    return 2 * (cells.fill_nan(None) != 0).sum() <= len(cells)


def starts_with_header(records: Records) -> bool:
    cells = records.written
    return not _are_marks(cells) or len(set(cells)) == len(cells)


def _are_marks(cells: Iterable[str], marks: Sequence[str] = ()) -> bool:
    return all(_PLAIN.fullmatch(cell) or cell.lower() in (*marks, *MARKERS) for cell in cells)


def looks_marked(records: Records) -> bool:
    return looks_one_hot(records, (*_PRESENT, *_ABSENT))


def from_matrix(context: Context, matrix: Any) -> Baskets:
    names = pl.Series([str(name) for name in getattr(matrix, "columns", ())], dtype=pl.String)
    if hasattr(matrix, "iloc"):
        arrays = [column.array for _, column in matrix.items()]
        rows = np.concatenate([each.sp_index.indices for each in arrays])
        values = np.concatenate([each.sp_values for each in arrays])
        columns = np.repeat(np.arange(len(arrays)), [each.npoints for each in arrays])
    elif is_sparse(matrix):
        matrix = matrix.tocsr()
        rows = np.repeat(np.arange(matrix.shape[0], dtype=np.uint32), np.diff(matrix.indptr))
        columns, values = matrix.indices, matrix.data
    else:
        rows, columns = np.nonzero(np.asarray(matrix))
        values = np.asarray(matrix)[rows, columns]
    if not (is_present := values > 0).all():
        rows, columns = rows[is_present], columns[is_present]
    if names.is_empty():
        names = pl.int_range(matrix.shape[1], eager=True)
    return _baskets(context, rows, matrix.shape[0], names, columns, None)


def from_records(context: Context, records: Records, missing: Sequence[str]) -> Baskets:
    frame, keys = records.read(context, records.names, missing), key_columns(records)
    about = None
    if 0 < len(keys) < frame.width:
        parts = [pl.lit(as_nominal(frame[name]).cast(pl.String)) for name in keys]
        about = pl.select(key=pl.concat_str(parts, separator=" "))
        context.note(f"Read {', '.join(keys)} as the baskets' keys.")
        frame = frame.drop(keys)
    holders = [np.flatnonzero(_presence(column).fill_null(False).to_numpy()) for column in frame]
    columns = np.repeat(np.arange(frame.width), list(map(len, holders)))
    names = pl.Series(frame.columns)
    return _baskets(context, np.concatenate(holders), frame.height, names, columns, about)


def _baskets(
    context: Context,
    rows: np.ndarray,
    size: int,
    names: pl.Series,
    columns: np.ndarray,
    about: pl.DataFrame | None,
) -> Baskets:
    return grouped(context, rows, size, compacted(nominal(names).gather(columns)), about=about)


def _presence(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Boolean:
        return column
    if column.dtype.is_numeric():
        return column > 0
    column = compacted(as_nominal(column))
    texts = categories(column)
    meanings = _meanings(tuple(texts))
    if meanings.has_nulls():
        raise DataError(
            f"{texts.filter(meanings.is_null())[0][:80]!r} in column {column.name!r} is no one-hot "
            "mark, such as 1, 0, true or false. If the data is a table, say --layout table."
        )
    return spread(meanings, column)


@lru_cache(maxsize=16)
def _meanings(marks: tuple[str, ...]) -> pl.Series:
    """Whether each mark says present, or null if it is none. Most columns have the same marks."""
    texts = pl.Series(marks, dtype=pl.String)
    words = texts.str.to_lowercase()
    amounts = texts.cast(pl.Float64, strict=False).fill_nan(None)
    if amounts.has_nulls() and words.str.contains(r"\d").any():
        amounts = amounts.fill_null(parsed(texts, ","))
    is_known = amounts.is_not_null() | words.is_in([*_PRESENT, *_ABSENT]) | is_marker(texts)
    return ((amounts > 0).fill_null(False) | words.is_in(_PRESENT)).set(~is_known, None)
