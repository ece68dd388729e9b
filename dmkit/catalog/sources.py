"""Where the ontology comes from: dmkit's own files, and a user's additions."""

import os
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from dmkit.model.errors import OntologyError
from dmkit.model.graph import Graph
from dmkit.model.vocabulary import expand, local_name

_PACKAGE = Path(__file__).parent.parent
FOLDER = (
    _PACKAGE / "_ontology" if (_PACKAGE / "_ontology").is_dir() else _PACKAGE.parent / "ontology"
)

MAX_EXTENSION_BYTES = 10_000_000

# All that is taken from a user's file. A binding or an import is not among them.
_OF_A_MEASURE = (
    *("rdfs:label", "skos:definition", "dm:name", "dm:citation", "dm:property", "dm:formula"),
    *("dm:bound", "dm:independence", "dm:direction", "dm:atLeast", "dm:atMost"),
)


def files() -> list[Path]:
    return sorted(FOLDER.rglob("*.ttl"))


def installed() -> list[Triple]:
    """The triples whose bindings are trusted."""
    return [triple for path in files() for triple in read(path)]


def named_queries() -> dict[str, Path]:
    return {path.stem: path for path in sorted((FOLDER / "queries").glob("*.rq"))}


def extension(path: str | os.PathLike[str] | None) -> str:
    """The measures in a user's file, completed and as N-Triples. Nothing else is taken."""
    if path is None:
        return ""
    triples = measures_of(Graph(read(Path(path))))
    if not triples:
        raise OntologyError(f"{path} holds no dm:Measure with a dm:formula.")
    return (serialize(triples, format=RdfFormat.N_TRIPLES) or b"").decode()


def measures_of(graph: Graph) -> list[Triple]:
    """What a graph may add to the ontology, with the declarations that it left out."""
    triples = []
    for iri in sorted(graph.instances("dm:Measure")):
        name = local_name(iri)
        if ":" not in iri or not graph.terms(iri, "dm:formula"):
            raise OntologyError(f"The measure {name} needs an IRI and a dm:formula.")
        given = {each: graph.terms(iri, each) for each in _OF_A_MEASURE}
        stem = iri.removesuffix(name)
        spare = stem + (name[0].lower() + name[1:] if name[:1].isupper() else name + "Value")
        (carrier, *_) = given["dm:property"] = given["dm:property"] or [NamedNode(spare)]
        if not isinstance(carrier, NamedNode):
            raise OntologyError(f"The dm:property of the measure {name} must be an IRI.")
        words = {
            "rdfs:label": given["rdfs:label"] or [Literal(name)],
            "skos:definition": given["skos:definition"] or given["dm:formula"],
        }
        triples += _described(NamedNode(iri), "dm:Measure", given | words)
        triples += _described(carrier, "owl:DatatypeProperty", words)
    return triples


def _described(node: NamedNode, kind: str, facts: dict[str, list[Any]]) -> list[Triple]:
    facts = {"rdf:type": [NamedNode(expand(kind))]} | facts
    return [Triple(node, NamedNode(expand(key)), term) for key in facts for term in facts[key]]


def read(path: Path) -> list[Triple]:
    try:
        if path.stat().st_size > MAX_EXTENSION_BYTES:
            raise OntologyError(f"{path} is larger than {MAX_EXTENSION_BYTES:,} bytes.")
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        base = f"urn:dmkit:{path.absolute().as_uri().rpartition('/')[2]}"
        quads = parse(content, RdfFormat.TURTLE, base_iri=base, rename_blank_nodes=True)
        return [quad.triple for quad in quads]
    except (OSError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or error
        raise OntologyError(f"Cannot read the ontology {path}: {cause}") from None
