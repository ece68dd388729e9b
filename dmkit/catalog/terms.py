"""The ontology's terms as frozen records. Terms refer to each other by public name."""

import importlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from dmkit.model.errors import OntologyError

DATATYPES = ("decimal", "integer", "boolean", "string", "Measure", "Algorithm")


@dataclass(frozen=True, kw_only=True, eq=False)
class Term:
    iri: str
    name: str
    label: str
    definition: str
    citation: str = ""
    hint: str = ""
    binding: str = ""
    plugin: str = ""

    def load(self) -> Any:
        """The Python object that the term is bound to."""
        module, _, attribute = self.binding.partition(":")
        try:
            return getattr(importlib.import_module(module), attribute)
        except (ImportError, AttributeError, ValueError) as error:
            message = f"{self.name} is bound to {self.binding!r}, which does not load: {error}"
            raise OntologyError(message) from error


@dataclass(frozen=True, kw_only=True, eq=False)
class Range:
    at_least: Decimal | None
    above: Decimal | None
    at_most: Decimal | None
    below: Decimal | None

    def __contains__(self, number: Decimal | int) -> bool:
        return (
            (self.at_least is None or number >= self.at_least)
            and (self.above is None or number > self.above)
            and (self.at_most is None or number <= self.at_most)
            and (self.below is None or number < self.below)
        )

    def __str__(self) -> str:
        ends = ((name.replace("_", " "), end) for name, end in vars(self).items())
        return " and ".join(f"{words} {end}" for words, end in ends if end is not None)


@dataclass(frozen=True, kw_only=True, eq=False)
class Parameter(Term):
    property: str
    datatype: str
    range: Range
    choices: tuple[str, ...]
    matches: str
    many: bool
    allows_none: bool
    alternative: str | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Use:
    """An algorithm's use of a parameter. With `has_default`, None is the default "no limit"."""

    parameter: Parameter
    default: Any = None
    has_default: bool = False
    required: bool = False
    chosen: bool = False
    chosen_from: str = ""
    serves: str = ""
    varies: bool = False

    def is_filled(self, kinds: Collection[str]) -> bool:
        """Whether there is a value without the task's, on data of these kinds."""
        return self.has_default or (self.chosen and self.chosen_from in ("", *kinds))


@dataclass(frozen=True, kw_only=True, eq=False)
class Measure(Term):
    property: str
    formula: str
    bound: str
    independence: str
    range: Range
    sign: int
    parameters: Mapping[str, Use]
    from_user: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind(Term):
    """A layout, a data kind, a trait or a pattern type. Its key is its local name.

    `lineage` is that key and those of all its superclasses, nearest first.
    """

    lineage: tuple[str, ...]
    notation: str
    shows: tuple[str, ...]
    reports: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Algorithm(Term):
    """`role` is Reader, Preparation, Miner or Refinement. `ports` are the inputs beside `data`."""

    role: str
    goals: tuple[str, ...]
    priority: int
    preferred_with: frozenset[str]
    reads: tuple[str, ...]
    needs: frozenset[str]
    ports: Mapping[str, frozenset[str]]
    produces: frozenset[str]
    may_add: frozenset[str]
    uses: Mapping[str, Use]
    reports: tuple[str, ...]
    ranks_by: str | None
    traits: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Operation(Term):
    applies_to: frozenset[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Column(Term):
    """A property that can be a column of results. `range` is the local name of its range."""

    range: str
