"""Exported runs read back, and runs done again from their records."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dmkit.api.result import Run
from dmkit.catalog.catalog import load as load_catalog
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.replaying import replayed, with_data
from dmkit.engine.workers import Threads
from dmkit.model.errors import DataError
from dmkit.report.differences import Difference


@dataclass(frozen=True, repr=False)
class Replay:
    """True if the same data gave the same result digest. `run` is the new run."""

    run: Run
    difference: Difference

    def __bool__(self) -> bool:
        return self.same

    def __repr__(self) -> str:
        return "\n".join([self.verdict, *self.difference.lines])

    @property
    def same(self) -> bool:
        return self.difference.same_result and self.difference.same_data

    @property
    def verdict(self) -> str:
        before = self.difference.before
        opening, digest = f"The replay of run {before.step.id[:8]}", before.patterns.digest[:12]
        if self.same:
            return f"{opening} gave the same result: {self.run.extent}, digest {digest}."
        if self.difference.same_result:
            return f"{opening} was on other data, though it gave the digest {digest} too."
        return f"{opening} differs: its digest is {self.run.digest[:12]}, not {digest}."


def load(path: str | os.PathLike[str], data: Any = None) -> Run:
    """The run in an RDF export or a crate. `data` is what it read, if it is to be at hand."""
    runs = load_all(path, data)
    if len(runs) > 1:
        raise DataError(f"{path} holds {len(runs):,} runs. Import it into a store, and take one.")
    return runs[0]


def load_all(path: str | os.PathLike[str], data: Any = None) -> list[Run]:
    from dmkit.export.crate import read_crate
    from dmkit.graphs.parsing import read_rdf
    from dmkit.rdf.importing import read_records

    path = Path(path).expanduser()
    if path.suffix.lower() in (".csv", ".parquet", ".json", ".pmml", ".html"):
        raise DataError(f"{path} has no provenance. Export to .ttl, .nt, .rdf, .jsonld or .zip.")
    is_crate = path.suffix.lower() == ".zip"
    records = read_crate(path) if is_crate else read_records(read_rdf(path), str(path))
    if sources := _sources(data):
        records = [with_data(_dispatcher(each.extension), each, sources) for each in records]
    return [Run(each) for each in records]


def replay(run: Run, data: Any, threads: int | None) -> Replay:
    again = replayed(_dispatcher(run.record.extension, threads), run.record, _sources(data))
    return Replay(Run(again), Difference(run.record, again))


def _dispatcher(extension: str, threads: int | None = None) -> Dispatcher:
    return Dispatcher(load_catalog(extension), Threads(threads))


def _sources(data: Any) -> tuple[Any, ...]:
    """A tuple is several sources. A list is baskets, unless it is a list of paths."""
    is_paths = isinstance(data, list) and all(isinstance(each, str | os.PathLike) for each in data)
    return () if data is None else tuple(data) if is_paths or isinstance(data, tuple) else (data,)
