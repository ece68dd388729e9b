"""An encoded data set as Parquet files, for a store or a crate."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from dmkit.export.tables import parquet
from dmkit.model import datasets, partitions
from dmkit.model.datasets import Dataset
from dmkit.model.items import Items
from dmkit.model.step import Step


def dataset_files(data: Dataset, store: Path | None = None) -> dict[str, memoryview]:
    """Only a store is told where partitions are."""
    if isinstance(data, partitions.PartitionedBaskets):
        data = data.seen_from(store)
    frames = {"rows": data.frame, "items": data.items.frame, "about": data.about}
    return {f"{name}.parquet": parquet(each) for name, each in frames.items() if each.width}


def read_dataset(files: Mapping[str, bytes], origin: Step) -> Dataset:
    """The data set that a step made. Files that hold anything else raise a ValueError."""
    forms = {**vars(datasets), **vars(partitions)}
    (form,) = (forms[kind] for kind in origin.output.kinds if kind in forms)
    rows, items = read_frame(files["rows.parquet"]), Items(read_frame(files["items.parquet"]))
    about = read_frame(files["about.parquet"]) if "about.parquet" in files else pl.DataFrame()
    data: Dataset = form(rows, items, about, origin)
    if data.digest != origin.output.digest:
        raise ValueError("its rows do not match their digest")
    for dtype in rows.dtypes:
        leaf = dtype
        while isinstance(leaf, pl.List):
            leaf = leaf.inner  # type: ignore[assignment]
        # A digest is over texts, and kernels index by code.
        if isinstance(dtype, pl.List) and isinstance(leaf, pl.Enum) and leaf != items.dtype:
            raise ValueError("its rows do not match their dictionary")
    return data


def read_frame(content: bytes) -> pl.DataFrame:
    try:
        return pl.read_parquet(content).rechunk()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(str(error)) from None
