"""The runs of a workflow with several branches, as Python users see them."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from dmkit.api.result import Run
from dmkit.catalog.describing import value_text
from dmkit.engine.branches import Outcome
from dmkit.model.errors import StoreError


class Experiment:
    """A run for each branch that succeeded, in order, and the cause of each failure."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self._outcomes = outcomes
        self.id = outcomes[0].branch.experiment
        self.runs = [Run(each.record) for each in outcomes if each.record]
        self.labels = [each.branch.label for each in outcomes if each.record]
        self.failures = [(b.label, b.failure) for b, _, record in outcomes if not record]

    def __len__(self) -> int:
        return len(self.runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __getitem__(self, position: int) -> Run:
        return self.runs[position]

    def __repr__(self) -> str:
        return f"<dmkit experiment {self.id[:8]}: {self.extent}>\n{self.summary()}"

    @property
    def extent(self) -> str:
        return f"{len(self):,} of {len(self._outcomes):,} branches"

    def summary(self) -> pl.DataFrame:
        """A row for each branch: its label, swept values, run and size, or its error."""
        branches, swept, records = zip(*self._outcomes, strict=True)
        names = dict.fromkeys(chain.from_iterable(swept))
        return pl.DataFrame(
            [
                pl.Series("branch", [each.label for each in branches]),
                *(_column(name, [each.get(name) for each in swept]) for name in names),
                pl.Series("run", [each.run for each in branches], pl.String),
                pl.Series("patterns", [each and len(each.patterns) for each in records], pl.Int64),
                pl.Series("error", [each.failure for each in branches], pl.String),
            ]
        )

    def to_polars(self) -> pl.DataFrame:
        """The patterns of all runs, after a column `branch`. Items are strings."""
        return self._stacked([_as_strings(run.to_polars()) for run in self.runs])

    def query(self, sparql: str | os.PathLike[str]) -> Any:
        """Ask these runs and the ontology. See `Store.query`."""
        from dmkit.store.sparql import answer, in_memory

        return answer(in_memory(self.runs[0].catalog, *(run.record for run in self.runs)), sparql)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write all runs to one file, in the format that its extension names."""
        from dmkit.api.reporting import write_report
        from dmkit.export.files import replacing, writer_for
        from dmkit.export.tables import inert
        from dmkit.report.text import flat

        check_format(path)
        suffix = Path(path).suffix.lower()
        if suffix == ".html":
            return write_report(self.runs, path)
        with replacing(path) as file:
            if suffix == ".parquet":
                self.to_polars().write_parquet(file)
            elif suffix == ".csv":
                frames = (
                    flat(r.record, r.catalog, r.to_polars(), r.record.patterns.items.texts)
                    for r in self
                )
                inert(self._stacked(list(frames))).write_csv(file)
            else:
                for run in self.runs:
                    writer_for(path)(run.record, run.catalog, file)

    def _stacked(self, frames: list[pl.DataFrame]) -> pl.DataFrame:
        labelled = (
            frame.select(pl.repeat(label, pl.len()).alias("branch"), pl.all())
            for label, frame in zip(self.labels, frames, strict=True)
        )
        return pl.concat(labelled, how="diagonal_relaxed")


def check_format(path: str | os.PathLike[str]) -> None:
    formats = (".ttl", ".nt", ".csv", ".parquet", ".html")
    if Path(path).suffix.lower() not in formats:
        raise StoreError(f"Cannot write {path}: several runs go in one of {' '.join(formats)}.")


def _column(name: str, values: list[Any]) -> pl.Series:
    """Numbers where all values are, however they were typed, and otherwise text."""
    texts = pl.Series(name, [None if v is None else value_text(v) for v in values], pl.String)
    typed = (texts.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64))
    return next((each for each in typed if each.null_count() == texts.null_count()), texts)


def _as_strings(frame: pl.DataFrame) -> pl.DataFrame:
    """Each run has its own dictionary of items."""

    def plain(dtype: Any) -> Any:
        if isinstance(dtype, pl.List):
            return pl.List(plain(dtype.inner))
        if isinstance(dtype, pl.Struct):
            return pl.Struct({field.name: plain(field.dtype) for field in dtype.fields})
        return pl.String if isinstance(dtype, pl.Enum) else dtype

    return frame.cast({name: plain(dtype) for name, dtype in frame.schema.items()})
