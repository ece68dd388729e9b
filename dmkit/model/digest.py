"""Content hashes that depend on values alone, not on how a library lays them out."""

import hashlib
import json
from collections.abc import Iterator

import numpy as np
import polars as pl

from dmkit.model.ragged import unnest


def digest(*frames: pl.DataFrame, facts: object = None, precision: type = np.float64) -> str:
    """The SHA-256 of some frames, with floats rounded to `precision`, and of JSON `facts`."""
    state = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for frame in frames:
        state.update(json.dumps(frame.columns).encode())
        for column in frame:
            for array in _arrays(column, precision):
                state.update(len(array).to_bytes(8, "little"))
                state.update(np.ascontiguousarray(array).data)
    return state.hexdigest()


def _arrays(column: pl.Series, precision: type) -> Iterator[np.ndarray]:
    dtype = column.dtype
    # An export does not tell a missing list from an empty one, nor a struct from its fields.
    if column.has_nulls() and not dtype.is_nested():
        yield column.is_null().to_numpy()
        column = column.drop_nulls()
    if isinstance(dtype, pl.List):
        elements, offsets = unnest(column)
        yield offsets
        yield from _arrays(elements, precision)
    elif isinstance(dtype, pl.Struct):
        for field in column.struct.unnest():
            yield from _arrays(field, precision)
    elif isinstance(dtype, pl.Enum):
        # Unused categories leave no trace: an export does not carry them.
        used = column.unique().sort()
        yield from _arrays(used.cast(pl.String), precision)
        ranks = np.zeros(len(dtype.categories), np.min_scalar_type(len(used)))
        ranks[used.to_physical().to_numpy()] = np.arange(len(used))
        yield ranks[column.to_physical().to_numpy()]
    elif dtype == pl.String:
        yield column.str.len_bytes().to_numpy()
        yield np.frombuffer(column.str.join().item().encode(), np.uint8)
    elif dtype.is_float():
        with np.errstate(over="ignore"):
            yield column.to_numpy().astype(precision) + 0  # Adding 0 turns −0 into 0.
    else:
        yield column.to_physical().cast(pl.Int64).to_numpy()
