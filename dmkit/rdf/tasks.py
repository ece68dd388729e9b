"""A Task from its description in RDF: a file, an rdflib Graph or an owlready2 individual."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from dmkit.catalog.catalog import Catalog
from dmkit.graphs.parsing import read_rdf
from dmkit.model.errors import TaskError
from dmkit.model.graph import Graph, python_value
from dmkit.model.task import Task
from dmkit.model.vocabulary import DM, RDF, local_name

MAX_BYTES = 10_000_000
MAX_NESTING = 50


def read_tasks(description: Any, catalog: Catalog) -> list[Task]:
    """The tasks that no other takes as its input, with those that they build on."""
    folder, roots = Path(), None
    if isinstance(description, str | os.PathLike):
        folder, graph = Path(description).parent, Graph(read_rdf(Path(description), MAX_BYTES))
    elif hasattr(description, "namespace") and hasattr(description, "iri"):
        world = description.namespace.world.as_rdflib_graph()
        graph, roots = Graph(_from_rdflib(world)), [description.iri]
    elif hasattr(description, "triples"):
        graph = Graph(_from_rdflib(description))
    else:
        raise TaskError(
            "A task is a dmkit.Task, the path of an RDF file, an rdflib Graph or an owlready2 "
            f"individual, not a {type(description).__name__}."
        )
    reader = _Reader(graph, catalog, folder)
    return [reader.task(root, 0) for root in roots or reader.roots()]


class _Reader:
    def __init__(self, graph: Graph, catalog: Catalog, folder: Path) -> None:
        self._graph, self._folder = graph, folder
        self._ports = {port.iri: port.name for port in catalog.ports.values()}
        self._settings = {each.property: each.name for each in catalog.parameters.values()}
        self._goals = [goal.iri for goal in catalog.goals.values()]
        asking = (
            s for s, facts in graph.subjects.items() if {DM + "algorithm", DM + "goal"} & {*facts}
        )
        self._nodes = {*graph.instances("dm:Task", *self._goals), *asking}
        self._tasks: dict[str, Task] = {}

    def roots(self) -> list[str]:
        if not self._nodes:
            raise TaskError(f"There is no dm:Task here. The prefix dm: stands for <{DM}>.")
        values = self._graph.values
        used = {each for node in self._nodes for port in self._ports for each in values(node, port)}
        return sorted(self._nodes - used) or [min(self._nodes)]

    def task(self, node: str, depth: int) -> Task:
        if depth > MAX_NESTING:
            raise TaskError(f"A task is its own input, or tasks nest more than {MAX_NESTING} deep.")
        if node not in self._tasks:
            self._tasks[node] = self._read(node, depth)
        return self._tasks[node]

    def _read(self, node: str, depth: int) -> Task:
        fields: dict[str, Any] = {"inputs": {}, "settings": {}}
        for predicate, terms in self._graph.subjects.get(node, {}).items():
            name = predicate.removeprefix(DM)
            if len(terms) > 1 and (predicate in self._ports or name in ("algorithm", "goal")):
                raise TaskError(f"The task {local_name(node)} has more than one dm:{name}.")
            if predicate in self._ports:
                fields["inputs"][self._ports[predicate]] = self._input(terms[0], depth)
            elif name in ("algorithm", "goal"):
                fields[name] = terms[0].value
            elif predicate in self._settings or predicate.startswith(DM):
                values = [each for term in terms for each in self._values(term)]
                name = self._settings.get(predicate, name)
                fields["settings"][name] = values[0] if len(values) == 1 else values
        if not fields.keys() & {"algorithm", "goal"}:
            kinds = self._graph.values(node, "rdf:type")
            fields["goal"] = next((kind for kind in kinds if kind in self._goals), None)
        return Task(**fields, name=unquote(local_name(node)) if ":" in node else "")

    def _values(self, term: Any) -> list[Any]:
        """A term's value, or those of its list. A list within a list is a set to sweep."""
        found = ((each, self._members(each)) for each in self._members(term))
        return [
            python_value(each) if members == [each] else list(map(python_value, members))
            for each, members in found
        ]

    def _members(self, term: Any) -> list[Any]:
        """The members of an RDF list, or else the term alone."""
        cells: dict[str, Any] = {}
        cell = term.value
        while cell not in cells and (first := self._graph.terms(cell, RDF + "first")):
            cells[cell] = first[0]
            cell = self._graph.value(cell, RDF + "rest")
        return list(cells.values()) if cells or cell == RDF + "nil" else [term]

    def _input(self, term: Any, depth: int) -> Task | Path:
        if isinstance(term, Literal):
            return self._folder / term.value
        if term.value in self._nodes:
            return self.task(term.value, depth + 1)
        address = urlsplit(term.value)
        if address.scheme != "file" or address.netloc not in ("", "localhost") or address.fragment:
            raise TaskError(
                f"The input <{term.value}> is neither a task here nor a local file. "
                "dmkit fetches nothing: download the data and give its path."
            )
        return Path(url2pathname(address.path))


def _from_rdflib(graph: Any) -> Iterator[Triple]:
    import rdflib

    def node(term: Any) -> Any:
        if isinstance(term, rdflib.Literal):
            # Python's own text for a value, because rdflib's may round it.
            return Literal(str(term.toPython()))
        if isinstance(term, rdflib.BNode):
            return BlankNode(f"node{str(term).encode().hex()}")
        try:
            return NamedNode(str(term))
        except ValueError:
            return NamedNode(Path(term).absolute().as_uri())

    for subject, predicate, value in graph.triples((None, None, None)):
        yield Triple(node(subject), node(predicate), node(value))
