"""Between polars list columns and the flat arrays that kernels work on.

List `i` is `values[offsets[i]:offsets[i + 1]]`.
"""

from typing import Any

import nanoarrow
import numpy as np
import polars as pl


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def list_column(values: np.ndarray, *offsets: np.ndarray) -> pl.Series:
    """Numbers nested once for each array of offsets, innermost first, without a copy."""
    leaf = getattr(nanoarrow, values.dtype.name)()
    array = nanoarrow.c_array_from_buffers(leaf, len(values), [None, np.ascontiguousarray(values)])
    for level in offsets:
        array = nanoarrow.c_array_from_buffers(
            nanoarrow.large_list(array.schema),
            len(level) - 1,
            [None, np.ascontiguousarray(level, np.int64)],
            children=[array],
        )
    return pl.Series(array)


def binary_column(rows: np.ndarray) -> pl.Series:
    """The bytes of each row of a contiguous matrix."""
    schema = nanoarrow.fixed_size_binary(rows.shape[1] * rows.itemsize)
    buffers = [None, rows.view(np.uint8).ravel()]
    return pl.Series(nanoarrow.c_array_from_buffers(schema, len(rows), buffers))


def unnest(column: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The elements of a list column, and its offsets. A null list counts as empty."""
    elements, lengths = column.explode(empty_as_null=False, keep_nulls=False), column.list.len()
    return elements, offsets_of(
        (lengths.fill_null(0) if column.has_nulls() else lengths).to_numpy()
    )


def flatten(column: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The int32 codes and the int64 offsets of a column of item lists."""
    elements, offsets = unnest(column)
    return elements.to_physical().to_numpy().astype(np.int32), offsets


def as_objects(column: pl.Series) -> np.ndarray:
    """Each cell as a Python object. Lists of items share one string for each item."""
    dtype: Any = column.dtype
    if not isinstance(getattr(dtype, "inner", None), pl.Enum) or column.has_nulls():
        return np.fromiter(column.to_list(), object, len(column))
    codes, offsets = flatten(column)
    texts, ends = dtype.inner.categories.to_numpy()[codes].tolist(), offsets.tolist()
    return np.fromiter(map(texts.__getitem__, map(slice, ends, ends[1:])), object, len(column))
