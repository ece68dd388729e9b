"""A record to and from its folder. Data sets are kept beside the runs, once for each digest."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np
import polars as pl
from pyoxigraph import RdfFormat, parse

from dmkit.catalog.borrowed import catalog_of
from dmkit.catalog.notations import notations, written_as
from dmkit.export.datasets import dataset_files, read_dataset, read_frame
from dmkit.export.tables import parquet
from dmkit.model import notation
from dmkit.model.datasets import Dataset
from dmkit.model.digest import digest
from dmkit.model.errors import StoreError
from dmkit.model.graph import Graph
from dmkit.model.items import Items
from dmkit.model.lookup import nested_parts
from dmkit.model.partitions import PartitionedBaskets
from dmkit.model.record import Record
from dmkit.model.step import Step
from dmkit.rdf.names import RUNS, PatternHashes
from dmkit.rdf.steps import read_description
from dmkit.rdf.writing import description_turtle
from dmkit.store import folders, listing


def save(root: Path, record: Record) -> None:
    """What the store has whole is left alone, and what it has damaged is mended."""
    folder = root / "runs" / record.step.id
    files = _files(record)
    with folders.changing(root):
        is_stored = folders.is_whole(folder)
        if is_stored and record.patterns.digest.encode() not in (folder / "run.ttl").read_bytes():
            raise StoreError(f"{root} has another run with the id {record.step.id}.")
        for key in record.datasets:
            place = root / "data" / key
            if not folders.is_whole(place) or _has_moved(root, record, key):
                folders.publish(root, place, dataset_files(record.datasets[key], root))
        if not is_stored:
            folders.publish(root, folder, files)


def _has_moved(root: Path, record: Record, key: str) -> bool:
    """Whether a record has just read partitions that the store knows at another place."""
    if isinstance(record.datasets, StoredData):
        return False
    data = record.datasets[key]
    if not isinstance(data, PartitionedBaskets) or not (data.sources and data.paths):
        return False
    stored = read_frame((root / "data" / key / "rows.parquet").read_bytes())
    return not stored["path"].equals(data.seen_from(root).frame["path"])


def remove(root: Path, run_id: str) -> None:
    """Delete a run, its labels, and the data sets that no other run has."""
    with folders.changing(root):
        folders.discard(root, root / "labels" / f"{run_id}.json")
        folders.discard(root, root / "runs" / run_id)
        try:
            kept = [listing.summary(root, each) for each in folders.run_ids(root)]
        except StoreError:
            return  # A run that cannot be read may need any of them.
        for key in set(folders.names_in(root / "data")).difference(*(s.datasets for s in kept)):
            if folders.is_id(key[:32]) and folders.is_id(key[32:]):
                folders.discard(root, root / "data" / key)


def open_record(root: Path, run_id: str) -> Record:
    listing.summary(root, run_id)
    with folders.reading_run(root, run_id):
        files = folders.contents(root / "runs" / run_id)
        graph = Graph(parse(files["run.ttl"], RdfFormat.TURTLE))
        described = read_description(graph, RUNS + run_id)
        items = Items(read_frame(files["items.parquet"]))
        frame = read_frame(files["patterns.parquet"])
        return described.record(items, frame, StoredData(root, described.step))


def dictionary(root: Path, run_id: str) -> Items:
    with folders.reading_run(root, run_id):
        (content,) = folders.contents(root / "runs" / run_id, "items.parquet").values()
        return Items(read_frame(content))


def keys(parts: pl.DataFrame, codes: np.ndarray) -> np.ndarray:
    """64 bits for each pattern, which tell it from the others over its dictionary."""
    hashes = PatternHashes({code: str(code) for code in codes.tolist()}, lanes=1)
    return hashes.words("", parts).ravel()


def has_key(root: Path, run_id: str, key: int) -> bool:
    """Whether a run has a pattern, without opening the run."""
    path = f"{root}/runs/{run_id}/keys.bin"
    with folders.reading_run(root, run_id), open(path, "rb") as file:  # noqa: PTH123
        return bool((np.frombuffer(file.read(), "<u8") == key).any())


def _files(record: Record) -> dict[str, folders.Content]:
    step, patterns, catalog = record.step, record.patterns, catalog_of(record)
    forms = notations(catalog, record.pattern_type, patterns.frame.columns)
    groups = [written_as(catalog, patterns.frame, form)[notation.parts(form)] for form in forms]
    *_, reading = step.data_chain()
    summary = listing.Summary(
        id=step.id,
        saved=datetime.now(UTC),
        algorithm=step.makers()[0].algorithm,
        patterns=len(patterns),
        data=", ".join(file.name for file in reading.files[:3]),
        datasets=sorted(step.origins()),
        dictionary=digest(patterns.items.frame)[:32],
        notations=list(forms),
        nested=[name for parts in groups for name in nested_parts(parts.schema)],
    )
    # Hashing and compressing release the interpreter, so they go side by side.
    with ThreadPoolExecutor(2) as pool:
        table = pool.submit(parquet, patterns.frame, compression="lz4")
        found = pool.map(keys, groups, repeat(np.arange(len(patterns.items))))
        return {
            "summary.json": summary.encoded(),
            "run.ttl": description_turtle(record, catalog),
            "items.parquet": parquet(patterns.items.frame),
            "patterns.parquet": table.result(),
            "keys.bin": b"".join(each.data for each in found),
        }


class StoredData(Mapping[str, Dataset]):
    """The data sets of a run's history that the store has, each read when first asked for."""

    def __init__(self, root: Path, step: Step) -> None:
        self._root = root
        self._origins = {k: v for k, v in step.origins().items() if (root / "data" / k).is_dir()}
        self._read = cache(self._dataset)

    def __getitem__(self, key: str) -> Dataset:
        return self._read(key)

    def __contains__(self, key: object) -> bool:
        return key in self._origins

    def __iter__(self) -> Iterator[str]:
        return iter(self._origins)

    def __len__(self) -> int:
        return len(self._origins)

    def _dataset(self, key: str) -> Dataset:
        origin = self._origins[key]
        advice = " Mining the same data again mends it."
        with folders.reading(f"The data set {key[:8]} in {self._root}", advice):
            data = read_dataset(folders.contents(self._root / "data" / key), origin)
            return data.found_from(self._root) if isinstance(data, PartitionedBaskets) else data
