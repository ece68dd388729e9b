"""Python functions built from the ontology, with real signatures and docstrings."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Number
from typing import Any

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.describing import explained
from dmkit.catalog.terms import Algorithm, Term, Use
from dmkit.engine.planner import parameters_of
from dmkit.model.errors import TaskError
from dmkit.model.task import Task

_TYPES = {"decimal": "float | str", "integer": "int", "boolean": "bool"}


class _Annotation(str):
    __repr__ = str.__str__


def python_name(method: Term) -> str:
    return method.name.replace("-", "_")


def function_for(
    catalog: Catalog,
    method: Term,
    perform: Callable[..., Any],
    options: Mapping[str, str],
    returns: str,
) -> Callable[..., Any]:
    """A function that hands its arguments to `perform` as a Task, and `options` as they are."""
    uses, ports = parameters_of(catalog, method)
    ports = ["data", *ports]
    asks_for = {"algorithm" if isinstance(method, Algorithm) else "goal": method.name}

    def function(*inputs: Any, **settings: Any) -> Any:
        if len(inputs) > len(ports) or any(isinstance(each, Number) for each in inputs[1:]):
            raise TaskError(f"{method.name} takes its settings by name, after the data.")
        given = dict(zip(ports, inputs, strict=False))
        given |= {port: settings.pop(port) for port in ports if port in settings}
        given = {port: value for port, value in given.items() if value is not None}
        chosen = {name: settings.pop(name) for name in options if name in settings}
        return perform(Task(**asks_for, inputs=given, settings=settings), **chosen)

    def parameter(name: str, kind: Any, annotation: str, default: Any = None) -> inspect.Parameter:
        return inspect.Parameter(name, kind, default=default, annotation=_Annotation(annotation))

    either, keyword = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    parameters = [
        parameter("data", either, "Any", inspect.Parameter.empty),
        *(parameter(port, either, "Any") for port in ports[1:]),
        *(parameter(name, keyword, _type(use), _default(use)) for name, use in uses.items()),
        *(parameter(name, keyword, annotation) for name, annotation in options.items()),
    ]
    signature = inspect.Signature(parameters, return_annotation=_Annotation(returns))
    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__name__ = function.__qualname__ = python_name(method)
    entries = (f"{name}: {explained(use)}" for name, use in uses.items())
    lines = (textwrap.fill(entry, 88, subsequent_indent="    ") for entry in entries)
    function.__doc__ = "\n".join([textwrap.fill(method.definition, 88), "", *lines])
    return function


def _type(use: Use) -> str:
    one = _TYPES.get(use.parameter.datatype, "Any")
    return "Any" if one == "Any" or use.parameter.many else f"{one} | None"


def _default(use: Use) -> Any:
    return float(use.default) if isinstance(use.default, Decimal) else use.default
