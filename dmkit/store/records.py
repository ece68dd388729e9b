"""A record to and from its folder. Data sets are kept beside the runs, once for each digest."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import polars as pl
from pyoxigraph import RdfFormat, parse

from dmkit.catalog.catalog import load
from dmkit.export.tables import parquet
from dmkit.model import datasets
from dmkit.model.datasets import Dataset
from dmkit.model.graph import Graph
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.record import Record
from dmkit.model.step import Step
from dmkit.rdf.names import RUNS
from dmkit.rdf.steps import read_step
from dmkit.rdf.writing import description_turtle
from dmkit.store import folders


def save(root: Path, record: Record) -> None:
    for digest, data in record.datasets.items():
        if not (root / "data" / digest).is_dir():
            frames = {"rows": data.frame, "items": data.items.frame, "about": data.about}
            files = {
                f"{name}.parquet": parquet(each) for name, each in frames.items() if each.width
            }
            folders.publish(root / "data" / digest, files)
    step = record.step
    *_, reading = step.chain()
    summary = {
        "format": folders.FORMAT,
        "id": step.id,
        "saved": datetime.now(UTC).isoformat(timespec="microseconds"),
        "algorithm": step.makers()[0].algorithm,
        "patterns": step.output.size,
        "data": ", ".join(file.name for file in reading.files[:3]),
    }
    files = {
        "summary.json": memoryview(json.dumps(summary).encode()),
        "run.ttl": memoryview(description_turtle(record, load(record.extension))),
        "patterns.parquet": parquet(record.patterns.frame),
        "items.parquet": parquet(record.patterns.items.frame),
    }
    folders.publish(root / "runs" / step.id, files)


def open_record(root: Path, run_id: str) -> Record:
    folder, run = root / "runs" / run_id, RUNS + run_id
    folders.summary(root, run_id)
    with folders.reading(f"Run {run_id[:8]} in {root}"):
        graph = Graph(parse(path=folder / "run.ttl", format=RdfFormat.TURTLE))
        extension = graph.value(run, "dm:extension", "")
        step = read_step(graph, run, load(extension))
        patterns = Patterns(
            Items(_frame(folder / "items.parquet")),
            _frame(folder / "patterns.parquet"),
            graph.value(f"{run}/output", "dm:rows"),
            json.loads(graph.value(f"{run}/output", "dm:facts", "{}")),
        )
        if patterns.digest != graph.value(f"{run}/output", "dm:digest"):
            raise ValueError("its patterns do not match their digest.")
    return Record(step, patterns, _StoredData(root, step), extension)


def _frame(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path.read_bytes()).rechunk()


class _StoredData(Mapping[str, Dataset]):
    """The data sets of a run's history that the store has, each read when first asked for."""

    def __init__(self, root: Path, step: Step) -> None:
        self._root = root
        made = {each.output.digest: each for each in reversed(step.history()) if each.output.digest}
        self._origins = {key: made[key] for key in made if (root / "data" / key).is_dir()}
        self._read = cache(self._dataset)

    def __getitem__(self, digest: str) -> Dataset:
        return self._read(digest)

    def __iter__(self) -> Iterator[str]:
        return iter(self._origins)

    def __len__(self) -> int:
        return len(self._origins)

    def _dataset(self, digest: str) -> Dataset:
        origin, folder = self._origins[digest], self._root / "data" / digest
        with folders.reading(f"The data set {digest[:8]} in {self._root}"):
            (form,) = (getattr(datasets, k) for k in origin.output.kinds if hasattr(datasets, k))
            about = folder / "about.parquet"
            data = form(
                _frame(folder / "rows.parquet"),
                Items(_frame(folder / "items.parquet")),
                _frame(about) if about.exists() else pl.DataFrame(),
                origin,
            )
            if data.digest != digest:
                raise ValueError("its rows do not match their digest.")
        return data
