"""Data in memory: lists, NumPy arrays, sparse matrices, and the frames of several libraries."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.errors import DataError
from dmkit.model.source import Source
from dmkit.readers.decoding import remembered

LIST_TYPES = (list, tuple, set, frozenset, np.ndarray, pl.Series)

_MIXED_TYPES = (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError)


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsr")


@remembered
def rows_of(source: Source) -> list[Any] | None:
    """The lists that an object holds, or None if it is a file, a matrix or a frame."""
    value = source.value
    is_frame = any(hasattr(type(value), name) for name in ("columns", "schema", "keys"))
    is_column = getattr(value, "ndim", None) == 1 and not getattr(value.dtype, "names", None)
    if source.path or is_sparse(value) or ((is_frame or hasattr(value, "ndim")) and not is_column):
        return None
    if not isinstance(value, Iterable) or isinstance(value, bytes) or hasattr(value, "read"):
        raise DataError(
            f"Cannot read data of the type {type(value).__name__}. "
            "Give a path, a list of lists, a data frame or a matrix."
        )
    for method in ("to_list", "to_pylist"):
        if hasattr(value, method):
            return getattr(value, method)()
    return value if isinstance(value, list) else list(value)


def columns_of(source: Source) -> tuple[list[str], list[pl.Series]]:
    """The names and the columns of an object. Columns that have no names get their numbers."""
    value, rows = source.value, rows_of(source)
    if rows is not None:
        value = _transposed(rows)
    elif is_sparse(value):
        value = value.toarray()
    elif isinstance(value, pl.LazyFrame):
        value = value.collect()
    elif hasattr(type(value), "compute"):
        value = value.compute()
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(value, np.ndarray) and value.dtype.names:
        pairs = [(name, value[name]) for name in value.dtype.names]
    elif isinstance(value, np.ndarray) and value.ndim == 2:
        pairs = enumerate(np.asarray(value).T)
    elif hasattr(value, "iloc"):
        index = ((name, value.index.get_level_values(name)) for name in index_levels(value))
        pairs = [*index, *value.items()]
    elif isinstance(value, Mapping):
        pairs = value.items()
    elif hasattr(value, "__arrow_c_stream__"):
        pairs = pl.DataFrame(value).to_dict().items()
    else:
        raise DataError(f"Cannot read this {type(value).__name__} as rows and columns.")
    named = [(_name(name), series(cells)) for name, cells in pairs]
    if len({len(column) for _, column in named}) > 1:
        raise DataError("The columns differ in length. For baskets, give a list of lists.")
    if not named or not len(named[0][1]):
        raise DataError("The data has no rows.")
    return [name for name, _ in named], [column for _, column in named]


def index_levels(value: Any) -> list[Any]:
    """The named levels of a pandas frame's index, which are read as its first columns."""
    names = value.index.names if hasattr(value, "iloc") and value.ndim == 2 else ()
    return [name for name in names if name and name not in value.columns]


def series(cells: Any) -> pl.Series:
    """A column of the cells' own type if they have one, and otherwise of text."""
    if not isinstance(cells, Iterable) or isinstance(cells, str):
        raise DataError(f"A column must be a list of values, not {str(cells)[:80]!r}.")
    if hasattr(getattr(cells, "dtype", None), "fill_value"):
        cells = np.asarray(cells)  # A sparse column of pandas.
    if str(getattr(cells, "dtype", "")) == "category":
        names = pl.Series(
            [_as_text(each) for each in cells.dtype.categories] + [None], dtype=pl.String
        )
        return names.gather(cells.array.codes.astype(np.int64)).cast(pl.Categorical)
    with suppress(*_MIXED_TYPES, ImportError):
        if (column := pl.Series(cells)).dtype != pl.Object:
            return column
    return pl.Series([_as_text(cell) for cell in cells], strict=False)


def _as_text(cell: Any) -> Any:
    if isinstance(cell, LIST_TYPES):
        return [_as_text(each) for each in cell]
    text = str(cell)
    if not isinstance(cell, str) and text in ("None", "nan", "<NA>", "NaT"):
        return None
    text = text.encode(errors="replace").decode()
    return text.removesuffix(".0") if isinstance(cell, float) else text


def _name(name: Any) -> str:
    # A pivot table names a column by the value that it sums, and then by the item.
    return str(name[-1] if isinstance(name, tuple) and name else name)


def _transposed(rows: list[Any]) -> dict[Any, Any]:
    if all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return {name: [row.get(name) for row in rows] for name in names}
    if not all(isinstance(row, LIST_TYPES) for row in rows) or len(set(map(len, rows))) > 1:
        raise DataError("The rows of a table must be lists of one length, or dictionaries.")
    columns = list(map(list, zip(*rows, strict=True)))
    return dict(zip(getattr(rows[0], "_fields", range(len(columns))), columns, strict=True))
