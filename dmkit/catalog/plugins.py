"""Installed packages that add to the ontology. Only they, and dmkit, may bind Python code."""

import importlib
import importlib.metadata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from dmkit.catalog import sources
from dmkit.model.errors import OntologyError

GROUP = "dmkit.plugins"


@dataclass(frozen=True, eq=False)
class Plugin:
    """An entry point that names a package. Its ontology is the Turtle files in that package."""

    name: str
    module: str
    release: str

    @cached_property
    def triples(self) -> list[Triple]:
        folders = getattr(importlib.import_module(self.module), "__path__", ())
        files = sorted(path for folder in folders for path in Path(folder).rglob("*.ttl"))
        if not files:
            raise OntologyError(f"{self.module} is not a package with a .ttl file in it.")
        return [triple for path in files for triple in sources.read(path)]

    @cached_property
    def terms(self) -> frozenset[str]:
        """The IRIs that it describes."""
        subjects = (triple.subject for triple in self.triples)
        return frozenset(each.value for each in subjects if isinstance(each, NamedNode))


def installed() -> list[Plugin]:
    """In order of name, so that the same one loses a clash every time."""
    points = sorted(importlib.metadata.entry_points(group=GROUP), key=lambda each: each.name)
    return [
        Plugin(each.name, each.value.partition(":")[0], f"{each.dist.name} {each.dist.version}")
        for each in points
        if each.dist
    ]
