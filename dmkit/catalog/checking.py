"""Faults in the ontology that a reasoner would let pass."""

import dataclasses
from collections.abc import Iterator

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.formulas import expanded
from dmkit.catalog.terms import Algorithm
from dmkit.catalog.validation import checked_value
from dmkit.model import notation
from dmkit.model.errors import DmkitError
from dmkit.model.vocabulary import DM, local_name


def faults(catalog: Catalog) -> Iterator[str]:
    yield from _undescribed(catalog)
    for algorithm in catalog.algorithms.values():
        try:
            yield from _of_algorithm(catalog, algorithm)
        except DmkitError as error:
            yield f"{algorithm.name}: {error}"
    for measure in catalog.measures.values():
        try:
            for text in filter(None, (measure.formula, measure.bound, measure.independence)):
                expanded(catalog, measure, text, {})
        except DmkitError as error:
            yield str(error)
    for name, kind in catalog.kinds.items():
        for column in {*notation.parts(kind.notation), *kind.shows} - catalog.columns.keys():
            yield f"{name} names the column {column}, which is not declared."


def _undescribed(catalog: Catalog) -> Iterator[str]:
    terms = {getattr(term, "value", "") for triple in catalog.triples for term in triple}
    for iri in sorted(each for each in terms if each.startswith(DM) and each != DM):
        for key in ("rdf:type", "rdfs:label", "skos:definition"):
            if not catalog.graph.terms(iri, key):
                yield f"dm:{local_name(iri)} has no {key}."
        if len(catalog.graph.terms(iri, "skos:definition")) > 1:
            yield f"dm:{local_name(iri)} is defined twice."


def _of_algorithm(catalog: Catalog, algorithm: Algorithm) -> Iterator[str]:
    fields = dataclasses.fields(algorithm.load())
    if differing := {field.name for field in fields} ^ algorithm.uses.keys():
        yield f"{algorithm.name} and its class disagree on {', '.join(sorted(differing))}."
    for field in fields:
        if field.default is not dataclasses.MISSING:
            yield f"{algorithm.name}: the default of {field.name} belongs in the ontology."
    for use in algorithm.uses.values():
        checked_value(catalog, use.parameter, use.default)
    if algorithm.role == "Miner" and not (algorithm.citation and algorithm.traits["strategy"]):
        yield f"{algorithm.name} needs a dm:citation and a dm:strategy."
