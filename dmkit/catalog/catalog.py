"""The ontology, read into the records that the rest of dmkit works from."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from pyoxigraph import NamedNode, RdfFormat, Triple, parse

from dmkit.catalog import plugins, sources
from dmkit.catalog.plugins import Plugin
from dmkit.catalog.terms import (
    Algorithm,
    Column,
    Kind,
    Measure,
    Operation,
    Parameter,
    Range,
    Term,
    Use,
)
from dmkit.model.errors import DmkitError, OntologyError, TaskError, unknown
from dmkit.model.graph import Graph
from dmkit.model.vocabulary import DM, RDF, RDFS, local_name

T = TypeVar("T", bound=Term)
_ROLES = ("dm:Reader", "dm:Preparation", "dm:Miner", "dm:Refinement")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


@lru_cache(maxsize=16)
def load(extension: str | None = None) -> "Catalog":
    """The installed ontology, with a user's measures (N-Triples) if there are any."""
    if extension is None:
        catalog = Catalog(sources.installed())
        for plugin in plugins.installed():
            catalog = _with_plugin(catalog, plugin)
        return catalog
    try:
        added = sources.measures_of(Graph(parse(extension, RdfFormat.N_TRIPLES)))
    except SyntaxError as error:
        raise OntologyError(f"The user's measures are malformed: {error}") from None
    return load().extended(added, extension=extension) if added else load()


def _with_plugin(catalog: "Catalog", plugin: Plugin) -> "Catalog":
    """A plug-in is taken whole or not at all, and nothing that it raises may stop dmkit."""
    from dmkit.catalog.checking import defects

    try:
        larger = catalog.extended(plugin.triples, plugins=(*catalog.plugins, plugin))
        cause = next(defects(larger, plugin.terms), None)
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, DmkitError) else repr(error)
    if cause is None:
        return larger
    logging.getLogger("dmkit").warning(
        "Skipped the plug-in %s (%s): %s", plugin.name, plugin.release, cause
    )
    return replace(catalog, skipped={**catalog.skipped, plugin.name: cause})


def find(what: str, name: object, terms: Mapping[str, T]) -> T:
    """A term by its IRI, or by its name in any letter case and with - or _ between words."""
    if isinstance(name, str) and name in terms:
        return terms[name]
    plain = re.sub("[-_]", "", str(name).removeprefix(DM).removeprefix("dm:")).lower()
    for term in terms.values():
        spellings = (re.sub("[-_]", "", term.name), local_name(term.iri).lower())
        if plain in spellings or name == term.iri:
            return term
    raise TaskError(unknown(what, str(name).removeprefix(DM), terms))


@dataclass(frozen=True, eq=False, repr=False)
class Catalog:
    """Each mapping is keyed by public name, but for `kinds`, which is keyed by local name.

    `extension` is the user's own part, and `skipped` tells what is wrong with each broken plug-in.
    """

    triples: list[Triple]
    extension: str = ""
    plugins: tuple[Plugin, ...] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.extension,)

    def extended(self, triples: list[Triple], **changes: Any) -> "Catalog":
        """With new terms. No addition may say anything more of a term that is there."""
        if clash := Graph(triples).subjects.keys() & self.graph.subjects.keys():
            raise OntologyError(f"The ontology already has <{min(clash)}>.")
        return replace(self, triples=self.triples + triples, **changes)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.triples)

    @cached_property
    def goals(self) -> dict[str, Term]:
        return self._by_name(Term(**self._term(iri, "-")) for iri in self._below("Goal"))

    @cached_property
    def algorithms(self) -> dict[str, Algorithm]:
        """From the highest priority down."""
        found = map(self._algorithm, self.graph.instances(*_ROLES))
        return self._by_name(sorted(found, key=lambda each: (-each.priority, each.name)))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        found = self.graph.instances("dm:Parameter", "dm:RunParameter")
        return self._by_name(map(self._parameter, found))

    @cached_property
    def run_parameters(self) -> dict[str, Use]:
        found = self.graph.instances("dm:RunParameter")
        return {self._name(iri): self._use(iri, iri) for iri in found}

    @cached_property
    def measures(self) -> dict[str, Measure]:
        return self._by_name(map(self._measure, self.graph.instances("dm:Measure")))

    @cached_property
    def evaluations(self) -> dict[str, Term]:
        found = self.graph.instances("dm:Evaluation")
        return self._by_name(Term(**self._term(iri)) for iri in found)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        roots = ("Source", "Dataset", "PartitionedBaskets", "Pattern")
        found = [iri for root in roots for iri in (DM + root, *self._below(root))]
        return {local_name(iri): self._kind(iri) for iri in found}

    @cached_property
    def ports(self) -> dict[str, Term]:
        found = (s for s in self.graph.subjects if DM + "input" in self._super(s, "subPropertyOf"))
        return self._by_name(Term(**self._term(iri)) for iri in found)

    @cached_property
    def columns(self) -> dict[str, Column]:
        settings = {each.property for each in self.parameters.values()}
        carriers = {each.property: each.name for each in self.measures.values()}
        found = self.graph.instances("owl:DatatypeProperty", "owl:ObjectProperty")
        return self._by_name(
            Column(
                **self._term(iri) | {"name": carriers.get(iri) or self._name(iri)},
                range=local_name(self.graph.value(iri, "rdfs:range", "")),
            )
            for iri in found
            if iri not in settings
        )

    def method(self, name: object) -> Term:
        """A goal or an algorithm."""
        return find("goal or algorithm", name, {**self.goals, **self.algorithms})

    def named_measures(self, settings: Mapping[str, Any]) -> list[str]:
        """The measures that some settings ask for or rank by."""
        names: list[str] = []
        for name, value in settings.items():
            if value and name in self.parameters and self.parameters[name].datatype == "Measure":
                names += [value] if isinstance(value, str) else value
        return names

    def is_a(self, kind: str, other: str) -> bool:
        return other in self.kinds[kind].lineage

    def operation(
        self, name: str, pattern_type: str, algorithms: Iterable[str]
    ) -> Callable[..., Any]:
        """The most specific operation of this name for a run with these steps and patterns."""
        found = [
            Operation(**self._term(iri), applies_to=frozenset(self._all(iri, "dm:appliesTo")))
            for iri in self.graph.instances("dm:Operation")
            if self._name(iri) == name
        ]
        for target in (*map(local_name, algorithms), *self.kinds[pattern_type].lineage):
            for operation in found:
                if target in operation.applies_to:
                    return operation.load()
        raise TaskError(f"This run holds {self.kinds[pattern_type].label}, which cannot {name}.")

    def entailed(self) -> Iterator[Triple]:
        """The ontology with every superclass of each class and individual spelled out."""
        yield from self.triples
        for triple in self.triples:
            kind = triple.object
            is_link = triple.predicate.value in (RDF + "type", RDFS + "subClassOf")
            if is_link and isinstance(kind, NamedNode):
                for parent in self._super(kind.value):
                    yield Triple(triple.subject, triple.predicate, NamedNode(parent))

    def _super(self, iri: str, link: str = "subClassOf") -> list[str]:
        """Everything above a class or a property, nearest first."""
        found = [iri]
        for each in found:
            parents = self.graph.terms(each, RDFS + link)
            found += [p.value for p in parents if isinstance(p, NamedNode) and p.value not in found]
        return found[1:]

    def _below(self, root: str) -> list[str]:
        return [iri for iri in self.graph.instances("owl:Class") if DM + root in self._super(iri)]

    def _all(self, iri: str, predicate: str) -> list[str]:
        return [local_name(each) for each in self.graph.values(iri, predicate)]

    def _names(self, iri: str, predicate: str, between: str = "_") -> tuple[str, ...]:
        return tuple(self._name(each, between) for each in self.graph.values(iri, predicate))

    def _name(self, iri: str, between: str = "_") -> str:
        words = _WORD_START.sub(between, local_name(iri).removesuffix("Goal")).lower()
        return str(self.graph.value(iri, "dm:name", words))

    @staticmethod
    def _by_name(terms: Iterable[T]) -> dict[str, T]:
        found: dict[str, T] = {}
        for term in terms:
            if (other := found.setdefault(term.name, term)) is not term:
                raise OntologyError(f"<{other.iri}> and <{term.iri}> are both named {term.name}.")
        return found

    def _term(self, iri: str, between: str = "_") -> dict[str, Any]:
        fields = {"label": "rdfs:label", "definition": "skos:definition"}
        fields |= {name: f"dm:{name}" for name in ("citation", "hint", "binding")}
        texts = {name: str(self.graph.value(iri, key, "")) for name, key in fields.items()}
        texts["plugin"] = next((each.release for each in self.plugins if iri in each.terms), "")
        return {"iri": iri, "name": self._name(iri, between), **texts}

    def _range(self, iri: str) -> Range:
        ends = {"at_least": "atLeast", "above": "above", "at_most": "atMost", "below": "below"}
        return Range(**{end: self.graph.value(iri, DM + key) for end, key in ends.items()})

    def _parameter(self, iri: str) -> Parameter:
        value = self.graph.value
        return Parameter(
            **self._term(iri),
            property=value(iri, "dm:property"),
            datatype=local_name(value(iri, "dm:datatype")),
            range=self._range(iri),
            choices=tuple(self.graph.values(iri, "dm:choice")),
            matches=value(iri, "dm:matches", ""),
            many=value(iri, "dm:many", False),
            allows_none=value(iri, "dm:allowsNone", False),
            alternative=next(iter(self._names(iri, "dm:alternativeTo")), None),
        )

    def _use(self, node: str, parameter_iri: str) -> Use:
        parameter = self.parameters.get(self._name(parameter_iri))
        if parameter is None:
            raise OntologyError(f"<{parameter_iri}> is used, and is not a dm:Parameter.")
        defaults = self.graph.values(node, "dm:default")
        default = tuple(defaults) or None if parameter.many else next(iter(defaults), None)
        return Use(
            parameter=parameter,
            default=None if parameter.allows_none and default == "none" else default,
            has_default=bool(defaults),
            required=self.graph.value(node, "dm:required", False),
            chosen=self.graph.value(node, "dm:chosenFromData", False),
            chosen_from=next(iter(self._all(node, "dm:needs")), ""),
            serves=next(iter(self._all(node, "dm:serves")), ""),
        )

    def _uses(self, iri: str) -> dict[str, Use]:
        nodes = self.graph.values(iri, "dm:uses")
        uses = (self._use(node, self.graph.value(node, "dm:parameter")) for node in nodes)
        return {use.parameter.name: use for use in uses}

    def _measure(self, iri: str) -> Measure:
        texts = ("formula", "bound", "independence")
        direction = self.graph.value(iri, "dm:direction", "higher")
        if direction not in ("higher", "lower"):
            raise OntologyError(unknown("dm:direction", direction, ("higher", "lower")))
        return Measure(
            **self._term(iri),
            **{name: str(self.graph.value(iri, DM + name, "")) for name in texts},
            property=self.graph.value(iri, "dm:property"),
            range=self._range(iri),
            sign=1 if direction == "higher" else -1,
            parameters=self._uses(iri),
            from_user=bool(self.extension) and iri not in load().graph.subjects,
        )

    def _kind(self, iri: str) -> Kind:
        lineage = [
            iri,
            *(each for each in self._super(iri) if not each.startswith("http://www.w3.org/")),
        ]
        shown = (self.graph.value(each, "dm:shows") for each in lineage)
        notations = (self.graph.value(each, "dm:notation") for each in lineage)
        reports = (name for each in reversed(lineage) for name in self._names(each, "dm:reports"))
        return Kind(
            **self._term(iri, "-"),
            lineage=tuple(map(local_name, lineage)),
            notation=next(filter(None, notations), ""),
            shows=tuple(next(filter(None, shown), "").split()),
            reports=tuple(dict.fromkeys(reports)),
        )

    def _algorithm(self, iri: str) -> Algorithm:
        graph = self.graph
        ports = {
            self._name(graph.value(node, "dm:port")): frozenset(self._all(node, "dm:needs"))
            for node in graph.values(iri, "dm:takes")
        }
        traits = {
            key: tuple(graph.value(each, "rdfs:label") for each in graph.values(iri, DM + key))
            for key in ("strategy", "structure", "assumes")
        }
        return Algorithm(
            **self._term(iri, "-"),
            role=next(kind for kind in self._all(iri, "rdf:type") if f"dm:{kind}" in _ROLES),
            goals=self._names(iri, "dm:achieves", "-"),
            priority=graph.value(iri, "dm:priority", 0),
            preferred_with=frozenset(self._names(iri, "dm:preferredWith")),
            reads=self._names(iri, "dm:reads", "-"),
            needs=frozenset(self._all(iri, "dm:needs")),
            ports=ports,
            produces=frozenset(self._all(iri, "dm:produces")),
            may_add=frozenset(self._all(iri, "dm:mayAdd")),
            uses=self._uses(iri),
            reports=self._names(iri, "dm:reports"),
            ranks_by=next(iter(self._names(iri, "dm:ranksBy")), None),
            traits=traits,
        )
