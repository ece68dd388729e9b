"""Any table as a file: the rows behind a pattern, predictions, or what differs between runs."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from dmkit.export.files import TABLES, replacing
from dmkit.export.tables import frame_as_json, inert, parquet
from dmkit.model import notation
from dmkit.model.errors import StoreError


def write_frame(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    suffix = Path(path).suffix.lower()
    if suffix not in TABLES:
        raise StoreError(f"Cannot write {path}: a table goes in one of {' '.join(TABLES)}.")
    with replacing(path) as file:
        if suffix == ".json":
            frame_as_json(frame, file)
        elif suffix == ".csv":
            file.write(inert(without_lists(frame)).write_csv().encode())
        else:
            file.write(parquet(frame))


def without_lists(frame: pl.DataFrame) -> pl.DataFrame:
    """Each list as text, in the notation of patterns."""

    def as_text(name: str, dtype: Any) -> pl.Expr:
        leaf = getattr(dtype.inner, "inner", dtype.inner)
        if isinstance(leaf, pl.Enum):
            return notation.joined(pl.col(name), dtype, notation.quoted("", leaf.categories))
        return pl.col(name).cast(pl.List(pl.String)).list.join(" ")

    lists = {name: dtype for name, dtype in frame.schema.items() if isinstance(dtype, pl.List)}
    return frame.with_columns(as_text(name, dtype).alias(name) for name, dtype in lists.items())
