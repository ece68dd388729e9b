"""The ontology for other tools."""

import os
from typing import Any

from pyoxigraph import BlankNode, RdfFormat, Triple, serialize

from dmkit.catalog import sources
from dmkit.catalog.catalog import Catalog, load
from dmkit.export.pddl import domain
from dmkit.export.shapes import shapes
from dmkit.model.errors import OntologyError, unknown
from dmkit.model.vocabulary import PREFIXES


def export_ontology(format: str = "turtle", ontology: str | os.PathLike[str] | None = None) -> str:
    """The ontology with its plug-ins, and your own measures if given.

    `format` is `owl` (RDF/XML), `turtle`, `shacl` (shapes for tasks and results) or `pddl`.
    """
    writers = {
        "owl": lambda catalog: _serialized(catalog, RdfFormat.RDF_XML),
        "turtle": lambda catalog: _serialized(catalog, RdfFormat.TURTLE),
        "shacl": shapes,
        "pddl": domain,
    }
    if format not in writers:
        raise OntologyError(unknown("format", format, writers))
    return writers[format](load(sources.extension(ontology)))


def _serialized(catalog: Catalog, syntax: RdfFormat) -> str:
    """Blank nodes are numbered as they come, so that each export has the same bytes."""
    names: dict[BlankNode, BlankNode] = {}

    def stable(term: Any) -> Any:
        is_blank = isinstance(term, BlankNode)
        return names.setdefault(term, BlankNode(f"node{len(names)}")) if is_blank else term

    triples = dict.fromkeys(Triple(*map(stable, triple)) for triple in catalog.triples)
    ordered = sorted(triples, key=lambda triple: str(triple.subject))
    return (serialize(ordered, format=syntax, prefixes=PREFIXES) or b"").decode()
