"""The ontology as Python objects."""

import os
from typing import Any

from dmkit.catalog import owl, sources
from dmkit.catalog.catalog import load


def ontology(extension: str | os.PathLike[str] | None = None) -> Any:
    """The ontology as owlready2 objects, in a new world, with your own measures if given.

    An individual of its class `Task` can be passed to `dmkit.run`.
    """
    return owl.objects(load(sources.extension(extension)).triples)
