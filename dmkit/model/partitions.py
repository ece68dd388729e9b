"""Baskets that stay where they are, in Parquet files or a Dask frame, until a job loads some."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dmkit.model.datasets import Baskets, Dataset
from dmkit.model.digest import digest
from dmkit.model.errors import DataError
from dmkit.model.items import Items
from dmkit.model.ragged import offsets_of, unnest
from dmkit.model.source import checksum
from dmkit.model.step import File

ROW_NUMBERS = r"^__(index_level_\d+|null_dask_index)__$"
"""The columns in which pandas and Dask write an index."""

ENTRIES_A_JOB = 4_000_000
"""About how many items, over all its baskets, a job loads at a time."""

_GIVE = "To replay, give the folder with --data, or in Python it or the Dask frame with data=."


class Piece(NamedTuple):
    """Some rows of a Parquet file. A pandas frame, or a lazy one, holds just the piece's rows."""

    source: Any
    rows: range

    @classmethod
    def of(cls, source: Any, rows: range) -> "Piece":
        is_file = isinstance(source, Path)
        return cls(source if is_file else source.iloc[rows.start : rows.stop : rows.step], rows)

    def cells(self) -> tuple[pl.Series, np.ndarray]:
        """The items of all rows end to end, as they are written, and each row's offset."""
        if not isinstance(self.source, Path):
            frame = self.source.compute() if hasattr(type(self.source), "compute") else self.source
            frame = pl.from_pandas(frame)
        else:
            span = scanned(self.source).slice(self.rows.start, self.rows.stop - self.rows.start)
            frame = span.collect().gather_every(self.rows.step)
        if len(frame) != len(self.rows):
            raise DataError("A partition has changed since it was read.")
        if name := list_column_of(frame.schema):
            return unnest(frame[name])
        if not is_one_hot(frame.schema):
            raise DataError("A partition has no column of item lists, and is not all Boolean.")
        rows, columns = np.nonzero(frame.fill_null(False).to_numpy())
        lengths = np.bincount(rows, minlength=len(frame))
        return pl.Series(frame.columns).gather(columns), offsets_of(lengths)


def scanned(path: Path) -> pl.LazyFrame:
    """A file's column of item lists, or where it has none, its other columns."""
    frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    frame = frame.select(pl.exclude(ROW_NUMBERS))
    return frame.select(list_column_of(frame.collect_schema()) or pl.all())


def list_column_of(schema: pl.Schema) -> str | None:
    lists = ((name, dtype) for name, dtype in schema.items() if isinstance(dtype, pl.List))
    return next((name for name, dtype in lists if not dtype.inner.is_nested()), None)


def is_one_hot(schema: pl.Schema) -> bool:
    return set(schema.dtypes()) == {pl.Boolean()}


class Coding(NamedTuple):
    """For each cell as it is written, the `code` of its item, or null where it is missing."""

    items: Items
    cells: pl.Series
    codes: pl.Series

    def baskets(self, cells: pl.Series, offsets: np.ndarray) -> Baskets:
        distinct = cells.drop_nulls().unique()
        known = distinct.cast(pl.String).cast(pl.Enum(self.cells), strict=False)
        if known.has_nulls():
            raise DataError("A partition has changed since it was read.")
        codes = cells.replace_strict(
            distinct, self.codes[known.to_physical()], default=None, return_dtype=pl.Int32
        )
        pairs = np.repeat(np.arange(len(offsets) - 1) << 32, np.diff(offsets))
        if codes.has_nulls():
            pairs = pairs[codes.is_not_null().to_numpy()]
        pairs |= codes.drop_nulls().to_numpy()
        pairs.sort()
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        starts = np.searchsorted(pairs, np.arange(len(offsets)) << 32)
        return Baskets.of(self.items, pairs.astype(np.int32), starts)

    def loaded(self, pieces: Sequence[Piece]) -> Baskets:
        frames = [self.baskets(*piece.cells()).frame for piece in pieces]
        return Baskets(pl.concat(frames), self.items)


@dataclass(frozen=True, eq=False, repr=False)
class PartitionedBaskets(Dataset):
    """`frame` has a row for each partition, and `about` one for each distinct cell.

    A partition has a `name`, `size`, `sha256` and `rows`, and if it is a file, its relative `path`
    and the time when it was `modified`. A `cell` has the `code` of its item and that item's
    `count`. `sources` has the files or the lazy frames themselves, which a store does not keep.
    """

    sources: Sequence[Any] = ()

    def __len__(self) -> int:
        return int(self.frame["rows"].sum())

    def _repr_html_(self) -> str:
        return f"<p>{self.extent}</p>"

    @property
    def extent(self) -> str:
        return (
            f"{len(self):,} baskets of {len(self.items):,} items in {len(self.frame):,} partitions"
        )

    @cached_property
    def digest(self) -> str:
        return digest(self.frame["sha256", "rows"], self.about, facts=type(self).__name__)

    @property
    def files(self) -> tuple[File, ...]:
        return tuple(map(File._make, self.frame["name", "size", "sha256"].iter_rows()))

    @cached_property
    def counts(self) -> np.ndarray:
        """How many baskets hold each item."""
        return self.about.drop_nulls("code").unique("code").sort("code")["count"].to_numpy()

    @cached_property
    def whole(self) -> Baskets:
        """All baskets, in this process."""
        return self.coding.loaded(*self.shares(1))

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return self.whole.arrays

    @property
    def coding(self) -> Coding:
        return Coding(self.items, self.about["cell"], self.about["code"])

    def shares(self, number: int, interleaved: bool = False) -> list[list[Piece]]:
        """The rows in `number` equal shares, whatever the sizes of the partitions.

        A share is a stretch of rows, or if `interleaved`, every `number`th row of all.
        """
        sources, starts = self._unchanged(), offsets_of(self.frame["rows"].to_numpy()).tolist()
        cuts = [len(self) * share // number for share in range(number + 1)]
        shares: list[list[Piece]] = [[] for _ in range(number)]
        for first, last in pairwise(sorted({*cuts, *starts})):
            part, own = (int(np.searchsorted(each, first, "right")) - 1 for each in (starts, cuts))
            rows = range(first - starts[part], last - starts[part])
            for share in range(number) if interleaved else [own]:
                if taken := rows[(share - first) % number :: number] if interleaved else rows:
                    shares[share].append(Piece.of(sources[part], taken))
        return shares

    @property
    def paths(self) -> list[Path]:
        """Where the files are. There are none for a Dask frame, or from a crate."""
        if self.frame["path"].has_nulls():
            return []
        return [Path(each).absolute() for each in self.sources or self.frame["path"]]

    def seen_from(self, folder: Path | None) -> "PartitionedBaskets":
        """To be written: with paths relative to a folder, or with none."""
        paths = (
            [os.path.relpath(p.resolve(), folder.resolve()) for p in self.paths] if folder else []
        )
        return self._at(paths)

    def found_from(self, folder: Path) -> "PartitionedBaskets":
        """The inverse of `seen_from`."""
        paths = self.frame["path"].drop_nulls()
        return self._at([os.path.normpath(folder.resolve() / each) for each in paths])

    def _at(self, paths: list[str]) -> "PartitionedBaskets":
        column = pl.Series(paths or [None] * len(self.frame), dtype=pl.String)
        frame = self.frame.with_columns(path=column, modified=pl.lit(None, pl.Int64))
        return replace(self, frame=frame, sources=())

    def _unchanged(self) -> Sequence[Any]:
        if not (paths := self.paths):
            if not self.sources:
                raise DataError(f"The record has the partitions' checksums, and no rows. {_GIVE}")
            return self.sources
        for path, modified, sha256 in zip(paths, *self.frame["modified", "sha256"], strict=True):
            if not path.is_file():
                raise DataError(f"The partition {path} is gone, and a store has no rows. {_GIVE}")
            is_untouched = self.sources and path.stat().st_mtime_ns == modified
            if not is_untouched and checksum(path) != sha256:
                raise DataError(f"The partition {path} has changed since it was read.")
        return paths
