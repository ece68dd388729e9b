"""One function for each goal and each algorithm of the ontology."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from dmkit.api.functions import function_for, python_name
from dmkit.api.running import run
from dmkit.catalog.catalog import Catalog, load
from dmkit.catalog.describing import methods
from dmkit.model.errors import TaskError, unknown

_OPTIONS = {"ontology": "Any", "threads": "int | None", "client": "Any"}


class _UnknownMethod(TaskError, AttributeError):
    pass


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_"):
        raise AttributeError(name)
    return _function(load(), name)


def __dir__() -> list[str]:
    return [python_name(method) for method in methods(load())]


@lru_cache(maxsize=256)
def _function(catalog: Catalog, name: str) -> Callable[..., Any]:
    named = {python_name(method): method for method in methods(catalog)}
    if name not in named:
        raise _UnknownMethod(unknown("goal or algorithm", name, named))
    return function_for(catalog, named[name], run, _OPTIONS, "Run")
