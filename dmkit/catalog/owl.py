"""The ontology in owlready2: as Python objects, and under the HermiT reasoner."""

import io
import shutil
from collections.abc import Iterable
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from dmkit.model.errors import OntologyError
from dmkit.model.vocabulary import DM, OWL, RDF, XSD

_TYPE = NamedNode(RDF + "type")
_INFINITIES = [Literal(text, datatype=NamedNode(XSD + "double")) for text in ("INF", "-INF")]


def objects(triples: Iterable[Triple]) -> Any:
    """An owlready2 ontology in a world of its own."""
    import owlready2

    text = serialize(_harmless(list(triples)), format=RdfFormat.N_TRIPLES) or b""
    ontology = owlready2.World().get_ontology(DM)
    return ontology.load(fileobj=io.BytesIO(text), format="ntriples", only_local=True)


def reason(triples: Iterable[Triple]) -> Any:
    """The ontology after HermiT has classified it. An inconsistency is an error."""
    import owlready2

    if not shutil.which(owlready2.JAVA_EXE):
        raise OntologyError("HermiT needs Java, and there is no `java` on the PATH.")
    ontology = objects(triples)
    try:
        owlready2.sync_reasoner_hermit(ontology.world, debug=0)
    except owlready2.OwlReadyInconsistentOntologyError:
        raise OntologyError("HermiT finds these statements inconsistent.") from None
    except owlready2.OwlReadyJavaError as error:
        raise OntologyError(f"HermiT failed: {' '.join(str(error).splitlines()[1:3])}") from None
    if empty := [
        each.iri for each in ontology.world.inconsistent_classes() if each.name != "Nothing"
    ]:
        raise OntologyError(f"HermiT finds that these classes can have no member: {empty}")
    return ontology


def _harmless(triples: list[Triple]) -> list[Triple]:
    """Without what makes owlready2 fetch or import, and what OWL 2 DL has no place for."""

    def declared(kind: str) -> set[Any]:
        wanted = NamedNode(OWL + kind)
        return {t.subject for t in triples if t.predicate == _TYPE and t.object == wanted}

    headers = declared("Ontology") - {NamedNode(DM.rstrip("#"))}
    puns = declared("AnnotationProperty") & declared("ObjectProperty")

    def is_kept(triple: Triple) -> bool:
        subject, predicate, value = triple
        if isinstance(value, Literal) and value.datatype.value == XSD + "date":
            return False
        # owlready2 would hand HermiT an infinite measure as the malformed "inf".
        if value in _INFINITIES:
            return False
        if subject in headers or (
            subject in puns and value == NamedNode(OWL + "AnnotationProperty")
        ):
            return False
        return predicate.value != OWL + "imports" and "owlready_ontology" not in predicate.value

    return list(filter(is_kept, triples))
