"""A run as a zipped RO-Crate that follows the Process Run profile, and back."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from pyoxigraph import RdfFormat, parse

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.describing import value_text
from dmkit.export.datasets import dataset_files, read_dataset
from dmkit.export.tables import write_csv
from dmkit.model.errors import DataError
from dmkit.model.record import Record
from dmkit.model.step import Step
from dmkit.rdf.names import RUNS
from dmkit.rdf.writing import write_turtle

MAX_EXPANSION = 1000
_PROFILE = "https://w3id.org/ro/wfrun/process/0.5"
_SPECIFICATION = "https://w3id.org/ro/crate/1.1"
_CONTEXTS = [f"{_SPECIFICATION}/context", "https://w3id.org/ro/terms/workflow-run/context"]
_METADATA, _RUN = "ro-crate-metadata.json", "run.ttl"
_RESULTS = {
    _RUN: (write_turtle, "text/turtle", "The patterns with their provenance"),
    "patterns.csv": (write_csv, "text/csv", "The patterns as a table"),
}

Entity = dict[str, Any]


def write_crate(record: Record, catalog: Catalog, file: IO[bytes], with_data: bool = False) -> None:
    """With the data, it holds each encoded data set of the run, so a replay needs nothing else."""
    datasets = sorted(record.step.origins()) if with_data else []
    if any(key not in record.datasets for key in datasets):
        raise DataError(f"The data of run {record.step.id[:8]} is not at hand.")
    with zipfile.ZipFile(file, "w") as archive:

        def member(name: str) -> IO[bytes]:
            entry = zipfile.ZipInfo(name, record.step.ended.timetuple()[:6])
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            return archive.open(entry, "w", force_zip64=True)

        for name, (writer, *_) in _RESULTS.items():
            with member(name) as part:
                writer(record, catalog, part)
        for key in datasets:
            for name, content in dataset_files(record.datasets[key]).items():
                with member(f"data/{key}/{name}") as part:
                    part.write(content)
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        entities = {each["@id"]: each for each in _entities(record, catalog, sizes)}
        with member(_METADATA) as part:
            metadata = {"@context": _CONTEXTS, "@graph": list(entities.values())}
            part.write(json.dumps(metadata, indent=1).encode())


def read_crate(path: Path) -> list[Record]:
    """Members are read in place, and none is written to the disk."""
    from dmkit.rdf.importing import read_records

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(e.file_size for e in archive.infolist()) > MAX_EXPANSION * path.stat().st_size:
                raise ValueError(f"it unpacks to more than {MAX_EXPANSION:,} times its size")
            with archive.open(_RUN) as turtle:
                records = read_records(parse(turtle, RdfFormat.TURTLE), str(path))
            return [replace(each, datasets=dict(_datasets(archive, each))) for each in records]
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, KeyError, ValueError, RuntimeError) as error:
        raise DataError(f"{path} is not a crate that dmkit wrote: {error}.") from None


def _datasets(archive: zipfile.ZipFile, record: Record) -> Iterator[tuple[str, Any]]:
    for key, origin in record.step.origins().items():
        if names := [name for name in archive.namelist() if name.startswith(f"data/{key}/")]:
            yield key, read_dataset({Path(name).name: archive.read(name) for name in names}, origin)


def _entities(record: Record, catalog: Catalog, sizes: dict[str, int]) -> Iterator[Entity]:
    step, label = record.step, catalog.kinds[record.pattern_type].label
    yield _entity(_METADATA, "CreativeWork", conformsTo=_link(_SPECIFICATION), about=_link("./"))
    yield _entity(
        "./",
        "Dataset",
        name=f"dmkit run {step.id[:8]}",
        description=f"{step.output.size:,} {label}, found by {step.makers()[0].algorithm}.",
        identifier=RUNS + step.id,
        datePublished=step.ended.isoformat(),
        license=_link("#no-licence"),
        conformsTo=_link(_PROFILE),
        hasPart=[*map(_link, sizes)],
        mentions=[_link(f"#{each.id}") for each in step.history()],
    )
    yield _entity(_PROFILE, "CreativeWork", name="Process Run Crate", version="0.5")
    unstated = "Whoever shares this crate sets its terms of use."
    yield _entity("#no-licence", "CreativeWork", name="No licence is stated", description=unstated)
    for name, size in sizes.items():
        _, media_type, title = _RESULTS.get(name, (None, "application/vnd.apache.parquet", name))
        yield _entity(name, "File", name=title, encodingFormat=media_type, contentSize=str(size))
    for each in step.history():
        held = [name for name in sizes if name.startswith(f"data/{each.output.digest}/")]
        yield from _action(each, list(_RESULTS) if each is step else held)


def _action(step: Step, files: list[str]) -> Iterator[Entity]:
    """A file that was read is described, and is not in the crate."""
    own, software = f"#{step.id}", f"#dmkit-{step.version}"
    inputs = [
        _entity(
            f"#{f.sha256}", "MediaObject", name=f.name, contentSize=str(f.size), sha256=f.sha256
        )
        for f in step.files
    ] + [
        _entity(f"{own}-{name}", "PropertyValue", name=name, value=value_text(value))
        for name, value in sorted(step.settings.items())
    ]
    earlier = [f"#{each.id}-output" for _, each in step.ports()]
    yield _entity(
        own,
        "CreateAction",
        name=step.algorithm,
        description=" ".join([f"Ran {step.implementation}.", *(each.text for each in step.notes)]),
        instrument=_link(software),
        object=[*map(_link, (*earlier, *(each["@id"] for each in inputs)))],
        result=[*map(_link, (f"{own}-output", *files))],
        startTime=step.started.isoformat(),
        endTime=step.ended.isoformat(),
        actionStatus="http://schema.org/CompletedActionStatus",
    )
    made = f"{', '.join(sorted(step.output.kinds))}, size {step.output.size:,}"
    yield _entity(f"{own}-output", "CreativeWork", name=made, identifier=f"{RUNS}{step.id}/output")
    yield _entity(software, "SoftwareApplication", name="dmkit", softwareVersion=step.version)
    yield from inputs


def _entity(key: str, kind: str, **facts: Any) -> Entity:
    return {"@id": key, "@type": kind, **facts}


def _link(key: str) -> Entity:
    return {"@id": key}
