"""A run's description, read back."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from dmkit.catalog.borrowed import declared_in, with_terms
from dmkit.catalog.catalog import Catalog, find
from dmkit.model.branch import Branch
from dmkit.model.datasets import Dataset
from dmkit.model.graph import Graph
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.record import Record
from dmkit.model.step import File, Note, Output, Step
from dmkit.model.vocabulary import expand, local_name
from dmkit.rdf.names import RUNS
from dmkit.rdf.provenance import NOTE_CLASSES


class Description(NamedTuple):
    """All of a record but its patterns and its data."""

    step: Step
    rows: int
    facts: dict[str, Any]
    columns: str
    digest: str
    extension: str
    borrowed: str

    def record(self, items: Items, frame: pl.DataFrame, datasets: Mapping[str, Dataset]) -> Record:
        patterns = Patterns(items, frame, self.rows, self.facts)
        return Record(self.step, patterns, datasets, self.extension, self.borrowed)


def read_description(graph: Graph, run: str) -> Description:
    """What `description` wrote under the IRI `run`."""
    value, output = graph.value, f"{run}/output"
    extension = value(run, "dm:extension", "")
    borrowed = declared_in(graph, extension)
    return Description(
        _read_step(graph, run, with_terms(extension, borrowed)),
        value(output, "dm:rows"),
        json.loads(value(output, "dm:facts", "{}")),
        value(output, "dm:columns"),
        value(output, "dm:digest"),
        extension,
        borrowed,
    )


def _read_step(graph: Graph, run: str, catalog: Catalog) -> Step:
    @cache
    def read(run: str) -> Step:
        value, task, output = graph.value, f"{run}/task", f"{run}/output"
        settings = [s for s in graph.values(run, "mls:hasInput") if s.startswith(f"{run}/")]
        named = {value(node, "rdfs:label"): node for node in sorted(settings)}
        inputs = {name: value(task, port.iri, "") for name, port in catalog.ports.items()}
        evaluations = sorted(set(graph.values(run, "mls:hasOutput")) - {output})
        libraries = graph.values(run, "dm:library")
        step = Step(
            id=value(run, "dm:id"),
            algorithm=value(run, "rdfs:label"),
            algorithm_iri=value(run, "mls:realizes"),
            implementation=value(value(run, "mls:executes"), "rdfs:label"),
            version=value(value(run, "prov:wasAssociatedWith"), "dm:version"),
            settings={name: _read_setting(graph, node, catalog) for name, node in named.items()},
            chosen=frozenset(name for name in named if value(named[name], "dm:wasChosen")),
            inputs={
                p: read(t.removesuffix("/task")) for p, t in inputs.items() if t.endswith("/task")
            },
            files=tuple(_read_file(graph, node) for node in _numbered(graph, f"{run}/file/")),
            output=_read_output(graph, output),
            notes=tuple(_read_note(graph, node) for node in _numbered(graph, f"{run}/note/")),
            evaluations={
                value(n, "rdfs:label"): float(value(n, "mls:hasValue", math.nan))
                for n in evaluations
            },
            started=datetime.fromisoformat(value(run, "prov:startedAtTime")),
            ended=datetime.fromisoformat(value(run, "prov:endedAtTime")),
            branches=_read_branches(graph, run),
            unset=frozenset(graph.values(run, "dm:leftUnset")),
            libraries={value(each, "rdfs:label"): value(each, "dm:version") for each in libraries},
        )
        # Both become the names of folders.
        names = f"{step.id} {step.output.digest or '0' * 64}"
        if RUNS + step.id != run or not re.fullmatch("[0-9a-f]{32} [0-9a-f]{64}", names):
            raise ValueError(f"<{run}> has a malformed id or digest")
        return step

    return read(run)


def _read_branches(graph: Graph, run: str) -> tuple[Branch, ...]:
    """The branches that end in a run, with those of their experiment that failed."""
    found = []
    for node in graph.instances("dm:Branch"):
        facts = ("dm:experiment", "dm:position", "rdfs:label", "dm:run", "dm:failure")
        experiment, position, label, end, failure = (graph.value(node, key) for key in facts)
        if end in (run, None):
            found.append(
                Branch(local_name(experiment), position, label, end and local_name(end), failure)
            )
    own = {branch.experiment for branch in found if branch.run}
    return tuple(sorted(branch for branch in found if branch.experiment in own))


def _numbered(graph: Graph, stem: str) -> Iterator[str]:
    place = 1
    while f"{stem}{place}" in graph.subjects:
        yield f"{stem}{place}"
        place += 1


def _read_setting(graph: Graph, node: str, catalog: Catalog) -> Any:
    values = graph.values(node, "mls:hasValue")
    parameter = find("parameter", graph.value(node, "rdfs:label"), catalog.parameters)
    if parameter.many:
        order, ascending = json.loads(graph.value(node, "dm:order", "null")), sorted(values)
        return tuple(ascending[place] for place in order) if order else tuple(ascending)
    return None if parameter.allows_none and values[0] == "none" else values[0]


def _read_file(graph: Graph, node: str) -> File:
    checksum = graph.value(f"{node}/checksum", "spdx:checksumValue")
    return File(graph.value(node, "rdfs:label"), graph.value(node, "dcat:byteSize"), checksum)


def _read_output(graph: Graph, node: str) -> Output:
    size = graph.value(node, "dm:size")
    if kind := graph.value(node, "dm:patternType"):
        return Output(frozenset({local_name(kind)}), size)
    kinds = {local_name(each) for each in graph.values(node, "rdf:type")}
    return Output(frozenset(kinds - {"Dataset", "Entity"}), size, graph.value(node, "dm:digest"))


def _read_note(graph: Graph, node: str) -> Note:
    types = graph.values(node, "rdf:type")
    kind: Any = [name for name, each in NOTE_CLASSES.items() if expand(each) in types][-1]
    return Note(graph.value(node, "rdfs:label"), kind, graph.value(node, "dm:amount"))
