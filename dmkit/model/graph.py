"""A small set of triples, looked up by subject: an ontology, a task, a run's description."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from pyoxigraph import Literal, Quad, Triple

from dmkit.model.vocabulary import RDF, XSD, expand

_SIZED = ("long", "int", "short", "byte")
_SIGNED = ("positiveInteger", "negativeInteger", "nonNegativeInteger", "nonPositiveInteger")
_UNSIGNED = (f"unsigned{name.title()}" for name in _SIZED)
_INTEGERS = {XSD + name for name in ("integer", *_SIZED, *_SIGNED, *_UNSIGNED)}
_NUMBERS = {XSD + name for name in ("decimal", "double", "float")}


class Graph:
    """Nodes are IRIs or blank-node ids, and a predicate may be a prefixed name."""

    def __init__(self, triples: Iterable[Triple | Quad]) -> None:
        self.subjects: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        triple: Any
        for triple in triples:
            terms = self.subjects[triple.subject.value].setdefault(triple.predicate.value, [])
            if (term := triple.object) not in terms:
                terms.append(term)

    def terms(self, subject: str, predicate: str) -> list[Any]:
        """The objects as RDF terms, in the order written."""
        return self.subjects.get(subject, {}).get(expand(predicate), [])

    def values(self, subject: str, predicate: str) -> list[Any]:
        """The objects as Python values. A number with a fraction is an exact Decimal."""
        return [python_value(term) for term in self.terms(subject, predicate)]

    def value(self, subject: str, predicate: str, default: Any = None) -> Any:
        terms = self.terms(subject, predicate)
        return python_value(terms[0]) if terms else default

    def instances(self, *classes: str) -> Iterator[str]:
        wanted = {expand(each) for each in classes}
        for subject, properties in self.subjects.items():
            if any(term.value in wanted for term in properties.get(RDF + "type", ())):
                yield subject


def python_value(term: Any) -> Any:
    """A number or a boolean for such a literal; the text of any other, or of a malformed one."""
    datatype = term.datatype.value if isinstance(term, Literal) else None
    try:
        if datatype in _INTEGERS:
            return int(term.value)
        if datatype in _NUMBERS:
            return Decimal(term.value)
    except (ValueError, InvalidOperation):
        return term.value
    if datatype == XSD + "boolean":
        return {"true": True, "1": True, "false": False, "0": False}.get(term.value, term.value)
    return term.value
