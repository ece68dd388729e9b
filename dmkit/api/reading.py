"""One `read_*` function for each reader of the ontology."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from dmkit.api.functions import function_for, python_name
from dmkit.catalog.catalog import Catalog, load
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.workers import Threads
from dmkit.model.task import Task


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in __dir__():
        raise AttributeError(name)
    return _function(load(), name)


def __dir__() -> list[str]:
    return [python_name(each) for each in load().algorithms.values() if each.reads]


@lru_cache(maxsize=32)
def _function(catalog: Catalog, name: str) -> Callable[..., Any]:
    def read(task: Task) -> Any:
        return Dispatcher(catalog, Threads()).produce(task).value

    reader: Any = catalog.method(name)
    return function_for(catalog, reader, read, {}, min(reader.produces))
