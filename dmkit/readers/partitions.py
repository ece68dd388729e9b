"""Takes stock of baskets in a Parquet folder or a Dask frame, on the workers, and keeps no row."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from dmkit.model.contract import Context
from dmkit.model.errors import DataError
from dmkit.model.items import Items
from dmkit.model.partitions import (
    ENTRIES_A_JOB,
    Coding,
    PartitionedBaskets,
    Piece,
    is_one_hot,
    list_column_of,
    scanned,
)
from dmkit.model.source import Source, checksum
from dmkit.readers.decoding import remembered
from dmkit.readers.values import categories, nominal

_FIRST_ROWS = 20_000
_JOBS_PER_WORKER = 16
_PARTITION = {"size": int, "sha256": str, "rows": int, "path": str, "modified": int}


class _Stock(NamedTuple):
    """A partition's row of the data set, its distinct cells, and the count of each item."""

    partition: tuple[Any, ...]
    cells: pl.Series
    counts: pl.DataFrame


@dataclass(frozen=True, kw_only=True)
class ReadPartitions:
    layout: str
    missing: tuple[str, ...] | None

    def run(self, context: Context, data: Source) -> PartitionedBaskets:
        names = [*data.parts] or [f"partition {i}" for i in range(_lazy(data).npartitions)]
        sources = [*data.parts.values()] or _lazy(data).to_delayed()
        partitions, total = [], self._together([])
        # A few at a time, because each brings a dictionary of its own.
        step = context.workers * _JOBS_PER_WORKER
        for start in range(0, len(sources), step):
            stocks = context.map(self._stock, sources[start : start + step], "reading")
            partitions += [each.partition for each in stocks]
            total = self._together([total, *stocks])
        coding = self._coding(total.cells)
        if not len(coding.items):
            raise DataError("The data has no items: every basket is empty.")
        counts = total.counts.sort("text")["count"][coding.codes]
        about = pl.DataFrame({"cell": coding.cells, "code": coding.codes, "count": counts})
        frame = pl.DataFrame(partitions, _PARTITION, orient="row").with_columns(
            name=pl.Series(names)
        )
        return PartitionedBaskets(frame, coding.items, about, sources=sources)

    def _stock(self, source: Any) -> _Stock:
        try:
            source = source.compute() if hasattr(type(source), "compute") else source
            is_file = isinstance(source, Path)
            rows = scanned(source).select(pl.len()).collect().item() if is_file else len(source)
            stocks, content, start, size = [], hashlib.sha256(), 0, _FIRST_ROWS
            while start < rows:
                cells, offsets = Piece.of(source, range(start, min(start + size, rows))).cells()
                coding = self._coding(cells.drop_nulls().unique().cast(pl.String))
                baskets = coding.baskets(cells, offsets)
                counts = pl.DataFrame({"text": coding.items.texts, "count": baskets.counts})
                stocks.append(_Stock((), coding.cells, counts))
                content.update(b"" if is_file else baskets.digest.encode())
                start += size
                size = ENTRIES_A_JOB * size // max(len(cells), size) + 1
        except (pl.exceptions.PolarsError, OSError, TypeError, ValueError) as error:
            name = source.name if isinstance(source, Path) else "a partition"
            raise DataError(f"Cannot read {name}: {str(error).splitlines()[0]}") from None
        partition: tuple[Any, ...]
        if is_file:
            status = source.stat()
            partition = (
                status.st_size,
                checksum(source),
                rows,
                os.path.relpath(source),
                status.st_mtime_ns,
            )
        else:
            partition = int(source.memory_usage().sum()), content.hexdigest(), rows, None, None
        return self._together(stocks)._replace(partition=partition)

    def _coding(self, cells: pl.Series) -> Coding:
        cells = cells.sort().alias("items")
        items = nominal(cells, self.missing or ())
        return Coding(Items.tokens(categories(items)), cells, items.to_physical().cast(pl.Int32))

    @staticmethod
    def _together(stocks: list[_Stock]) -> _Stock:
        cells = pl.concat([pl.Series(dtype=pl.String), *(each.cells for each in stocks)])
        counts = [pl.DataFrame(schema={"text": str, "count": int}), *(s.counts for s in stocks)]
        return _Stock((), cells.unique(), pl.concat(counts).group_by("text").sum())


@remembered
def layout_of_rows(source: Source) -> str | None:
    """How each row holds a basket, if the source is a folder or a Dask frame of such rows."""
    if source.parts:
        try:
            schema = scanned(next(iter(source.parts.values()))).collect_schema()
        except (pl.exceptions.PolarsError, OSError):
            return None
    elif _is_lazy(source):
        frame = _lazy(source)
        is_untyped = any(dtype == "object" for dtype in frame.dtypes)
        heads = (part.head(100).compute() for part in frame.to_delayed()) if is_untyped else ()
        try:
            schema = pl.from_pandas(next((each for each in heads if len(each)), frame._meta)).schema
        except (pl.exceptions.PolarsError, TypeError, ValueError):
            return None
    else:
        return None
    return "baskets" if list_column_of(schema) else "one-hot" if is_one_hot(schema) else None


def _is_lazy(source: Source) -> bool:
    return hasattr(type(source.value), "to_delayed") and hasattr(source.value, "head")


def _lazy(source: Source) -> Any:
    if not _is_lazy(source):
        raise DataError("Partitions are the Parquet files of a folder, or those of a Dask frame.")
    return source.value.to_frame() if source.value.ndim == 1 else source.value
