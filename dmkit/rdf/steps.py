"""The steps of a run, read back from its description."""

import math
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from dmkit.catalog.catalog import Catalog
from dmkit.model.graph import Graph
from dmkit.model.step import File, Note, Output, Step
from dmkit.model.vocabulary import DM, expand, local_name
from dmkit.rdf.provenance import NOTE_CLASSES


def read_step(graph: Graph, run: str, catalog: Catalog) -> Step:
    """The step that `description` wrote under the IRI `run`, with all its history."""

    @cache
    def read(run: str) -> Step:
        value, task, output = graph.value, f"{run}/task", f"{run}/output"
        settings = [s for s in graph.values(run, "mls:hasInput") if s.startswith(f"{run}/")]
        named = {value(node, "rdfs:label"): node for node in sorted(settings)}
        inputs = {name: value(task, port.iri, "") for name, port in catalog.ports.items()}
        evaluations = sorted(set(graph.values(run, "mls:hasOutput")) - {output})
        iri = value(run, "mls:realizes")
        names = (each.name for each in catalog.algorithms.values() if each.iri == iri)
        return Step(
            id=value(run, "dm:id"),
            algorithm=next(names, local_name(iri)),
            algorithm_iri=iri,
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
        )

    return read(run)


def _numbered(graph: Graph, stem: str) -> Iterator[str]:
    place = 1
    while f"{stem}{place}" in graph.subjects:
        yield f"{stem}{place}"
        place += 1


def _read_setting(graph: Graph, node: str, catalog: Catalog) -> Any:
    values = graph.values(node, "mls:hasValue")
    parameter = catalog.parameters[graph.value(node, "rdfs:label")]
    if parameter.many:
        return tuple(sorted(values))
    return None if parameter.allows_none and values[0] == "none" else values[0]


def _read_file(graph: Graph, node: str) -> File:
    checksum = graph.value(f"{node}/checksum", "spdx:checksumValue")
    return File(graph.value(node, "rdfs:label"), graph.value(node, "dcat:byteSize"), checksum)


def _read_output(graph: Graph, node: str) -> Output:
    size = graph.value(node, "dm:size")
    if kind := graph.value(node, "dm:patternType"):
        return Output(frozenset({local_name(kind)}), size)
    kinds = {local_name(each) for each in graph.values(node, "rdf:type") if each.startswith(DM)}
    return Output(frozenset(kinds - {"Dataset"}), size, graph.value(node, "dm:digest"))


def _read_note(graph: Graph, node: str) -> Note:
    types = graph.values(node, "rdf:type")
    kind: Any = [name for name, each in NOTE_CLASSES.items() if expand(each) in types][-1]
    return Note(graph.value(node, "rdfs:label"), kind, graph.value(node, "dm:amount"))
