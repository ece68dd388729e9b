"""Faults in the ontology that a reasoner would let pass."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.formulas import expanded
from dmkit.catalog.terms import DATATYPES, Algorithm, Kind, Measure, Parameter, Term
from dmkit.catalog.validation import checked_value
from dmkit.model import notation
from dmkit.model.errors import DmkitError
from dmkit.model.vocabulary import DM, local_name


def faults(catalog: Catalog, terms: Collection[str] | None = None) -> Iterator[str]:
    """All that is broken or undescribed, in the whole ontology or in the terms with these IRIs."""
    if terms is None:
        named = {getattr(term, "value", "") for triple in catalog.triples for term in triple}
        terms = {each for each in named if each.startswith(DM) and each != DM}
        terms = terms.union(*(plugin.terms for plugin in catalog.plugins))
        own = [each.iri for each in catalog.measures.values() if each.from_user]
        yield from defects(catalog, own)
        yield from (f"The plug-in {name} is broken: {why}" for name, why in catalog.skipped.items())
    yield from defects(catalog, terms)
    for iri in sorted(terms):
        for key in ("rdf:type", "rdfs:label", "skos:definition"):
            if not catalog.graph.terms(iri, key):
                yield f"{local_name(iri)} has no {key}."
        if len(catalog.graph.terms(iri, "skos:definition")) > 1:
            yield f"{local_name(iri)} is defined twice."
    for each in catalog.algorithms.values():
        is_described = each.citation and each.traits["strategy"]
        if each.iri in terms and each.role == "Miner" and not is_described:
            yield f"{each.name} needs a dm:citation and a dm:strategy."


def defects(catalog: Catalog, terms: Collection[str]) -> Iterator[str]:
    """What would keep the terms with these IRIs from working."""
    groups = (catalog.algorithms, catalog.measures, catalog.kinds, catalog.parameters)
    others = (catalog.goals, catalog.ports, catalog.columns, catalog.evaluations)
    for term in (term for group in (*groups, *others) for term in group.values()):
        if term.iri in terms:
            try:
                yield from _of_term(catalog, term)
            except DmkitError as error:
                yield f"{term.name}: {error}"


def _of_term(catalog: Catalog, term: Term) -> Iterator[str]:
    if term.binding:
        term.load()
    if isinstance(term, Algorithm):
        yield from _of_algorithm(catalog, term)
    elif isinstance(term, Measure):
        for text in filter(None, (term.formula, term.bound, term.independence)):
            expanded(catalog, term, text, {})
    elif isinstance(term, Kind):
        columns = [*notation.parts(term.notation), *term.shows]
        yield from _undeclared(term, "column", columns, catalog.columns)
    elif isinstance(term, Parameter) and not (term.property and term.datatype in DATATYPES):
        yield f"{term.name} needs a dm:property, and as its dm:datatype one of {DATATYPES}."


def _of_algorithm(catalog: Catalog, algorithm: Algorithm) -> Iterator[str]:
    implementation = algorithm.load()
    if not (dataclasses.is_dataclass(implementation) and hasattr(implementation, "run")):
        yield f"{algorithm.binding} is not a dataclass with a method run."
        return
    fields = dataclasses.fields(implementation)
    if differing := {field.name for field in fields} ^ algorithm.uses.keys():
        yield f"{algorithm.name} and its class disagree on {', '.join(sorted(differing))}."
    for field in fields:
        if field.default is not dataclasses.MISSING:
            yield f"{algorithm.name}: the default of {field.name} belongs in the ontology."
    for use in algorithm.uses.values():
        checked_value(catalog, use.parameter, use.default)
    kinds = algorithm.needs.union(algorithm.produces, algorithm.may_add, *algorithm.ports.values())
    measures = filter(None, (*algorithm.reports, algorithm.ranks_by))
    yield from _undeclared(algorithm, "kind", kinds, catalog.kinds)
    yield from _undeclared(algorithm, "goal", algorithm.goals, catalog.goals)
    yield from _undeclared(algorithm, "input", algorithm.ports, catalog.ports)
    yield from _undeclared(algorithm, "measure", measures, catalog.measures)
    if not (algorithm.needs or algorithm.reads):
        yield f"{algorithm.name} does not say what it dm:needs."


def _undeclared(term: Term, what: str, names: Iterable[str], known: Iterable[str]) -> Iterator[str]:
    for name in sorted(set(names).difference(known)):
        yield f"{term.name} names the {what} {name}, which is not declared."
