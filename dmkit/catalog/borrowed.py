"""The terms that a run takes from plug-ins. Its record declares them, and so outlasts the plug-in.

A declaration names and describes a term. It holds no binding, no formula and no algorithm.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Triple, parse, serialize

from dmkit.catalog.catalog import Catalog, load
from dmkit.model.graph import Graph
from dmkit.model.vocabulary import expand

if TYPE_CHECKING:
    from dmkit.model.record import Record

_PROPERTIES = ("owl:DatatypeProperty", "owl:ObjectProperty", "owl:AnnotationProperty")
_CLASSES = ("owl:Class", *_PROPERTIES, "dm:Measure", "dm:Parameter", "dm:Evaluation")
_KEYS = (
    *("rdfs:label", "skos:definition", "rdfs:subClassOf", "rdfs:subPropertyOf", "rdfs:range"),
    *("dm:name", "dm:property", "dm:notation", "dm:shows", "dm:direction"),
    *("dm:datatype", "dm:many", "dm:allowsNone"),
)


def catalog_of(record: "Record") -> Catalog:
    """The installed ontology, with the record's own measures and the terms that it lacks."""
    return with_terms(record.extension, record.borrowed)


def with_terms(extension: str, borrowed: str) -> Catalog:
    return _extended(load(extension), borrowed)


@lru_cache(maxsize=16)
def _extended(catalog: Catalog, borrowed: str) -> Catalog:
    quads = parse(borrowed, RdfFormat.N_TRIPLES)
    lacking = [q.triple for q in quads if q.subject.value not in catalog.graph.subjects]
    return catalog.extended(lacking) if lacking else catalog


def from_plugins(catalog: Catalog, used: Iterable[str]) -> str:
    """The declarations of the plug-ins' terms among `used`, and of those that they rest on."""
    foreign = frozenset().union(*(plugin.terms for plugin in catalog.plugins))
    carried = {each.property: each.iri for each in catalog.measures.values()}
    found = sorted(foreign.intersection(used))
    for iri in found:
        linked = {term.value for key in _KEYS for term in catalog.graph.terms(iri, key)}
        found += sorted(foreign.intersection({*linked, carried.get(iri)}).difference(found))
    return _declarations(catalog.graph, found)


def declared_in(graph: Graph, extension: str) -> str:
    """The declarations that a run's description holds, beside those of the user's measures."""
    own = Graph(parse(extension, RdfFormat.N_TRIPLES)).subjects
    return _declarations(graph, set(graph.instances(*_CLASSES)).difference(own))


def _declarations(graph: Graph, iris: Iterable[str]) -> str:
    kinds = {expand(each): expand(each) for each in _CLASSES}
    kinds[expand("dm:RunParameter")] = expand("dm:Parameter")
    triples = []
    for iri in sorted(iris):
        types = sorted({kinds[each] for each in graph.values(iri, "rdf:type") if each in kinds})
        facts = {key: sorted(graph.terms(iri, key), key=str) for key in _KEYS}
        facts = {"rdf:type": [NamedNode(each) for each in types], **facts} if types else {}
        triples += [
            Triple(NamedNode(iri), NamedNode(expand(key)), term)
            for key, terms in facts.items()
            for term in terms
            if ":" in iri and not isinstance(term, BlankNode)
        ]
    return (serialize(triples, format=RdfFormat.N_TRIPLES) or b"").decode()
