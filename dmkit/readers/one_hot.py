"""Tables and matrices with a column for each item."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import DataError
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


def key_column(records: Records) -> str | None:
    """The first column, if it names the rows."""
    name = next((name for name in records.names if records.sample(name)), records.names[0])
    values = [value for value in records.sample(name) if value != name]
    is_named = name in records.unnamed or conventional([name], "basket") or name.lower() == "id"
    is_plain = _are_marks(values, (*_PRESENT, *_ABSENT))
    is_count = not is_named and len(values) < 20 and all(map(str.isdigit, values))
    is_distinct = len(set(values)) == len(values) > 0
    return name if is_distinct and not is_count and (is_named or not is_plain) else None


def looks_one_hot(records: Records, marks: Sequence[str] = ()) -> bool:
    key = key_column(records)
    skipped = records.names.index(key) + 1 if key else 0
    head = records.grid.head
    rows = [row for row in head[records.start :] if row != head[records.top] or _are_marks(row)]
    cells = {cell for row in rows for cell in row[skipped:]}
    return bool(cells - {"", *MARKERS}) and (_are_marks(cells, marks) or cells <= {"", "x", "X"})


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
    frame, key = records.read(context, records.names, missing), key_column(records)
    about = None
    if key and frame.width > 1:
        about = pl.DataFrame({"key": as_nominal(frame[key]).cast(pl.String)})
        context.note(f"Read {key} as the baskets' keys.")
        frame = frame.drop(key)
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
    words = texts.str.to_lowercase()
    amounts = texts.cast(pl.Float64, strict=False).fill_nan(None)
    if amounts.has_nulls() and words.str.contains(r"\d").any():
        amounts = amounts.fill_null(parsed(texts, ","))
    is_known = amounts.is_not_null() | words.is_in([*_PRESENT, *_ABSENT]) | is_marker(texts)
    if not is_known.all():
        raise DataError(
            f"{texts.filter(~is_known)[0][:80]!r} in column {column.name!r} is no one-hot mark, "
            "such as 1, 0, true or false. If the data is a table, say --layout table."
        )
    return spread((amounts > 0) | words.is_in(_PRESENT), column)
