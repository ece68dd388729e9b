"""Tasks as the Turtle that a user would write."""

import os
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pyoxigraph import Literal

from dmkit.catalog.catalog import Catalog, find
from dmkit.catalog.terms import Parameter
from dmkit.catalog.validation import checked_value, is_several
from dmkit.model.errors import TaskError
from dmkit.model.task import Task
from dmkit.model.vocabulary import DM, in_turtle


def tasks_turtle(tasks: Sequence[Task], catalog: Catalog, folder: Path) -> str:
    """For a file in `folder`. A task that several build on is written once."""
    every = {id(each): each for task in tasks for each in task.workflow()}
    names: dict[int, str] = {}
    for key, task in every.items():
        stem = task.name or catalog.method(task.algorithm or task.goal).name
        node = f"<#{quote(stem, safe='')}>"
        names[key] = f"{node[:-1]}-{len(names) + 1}>" if node in names.values() else node
    blocks = (
        " ;\n    ".join([f"{names[key]} a dm:Task", *_facts(task, catalog, folder, names)]) + " .\n"
        for key, task in every.items()
    )
    return "\n".join([f"@prefix dm: <{DM}> .\n", *blocks])


def _facts(task: Task, catalog: Catalog, folder: Path, names: dict[int, str]) -> Iterator[str]:
    method = catalog.method(task.algorithm or task.goal)
    yield f"dm:{'algorithm' if task.algorithm else 'goal'} {in_turtle(method.iri)}"
    for port, value in task.inputs.items():
        given = names.get(id(value)) or _file(value, folder)
        yield f"{in_turtle(find('input', port, catalog.ports).iri)} {given}"
    for name, value in task.settings.items():
        parameter = find("parameter", name, catalog.parameters)
        if value is not None or parameter.allows_none:
            # An RDF list keeps the order of a sweep.
            is_set = parameter.many and is_several(value) and not any(map(is_several, value))
            values = value if is_set else [value]
            listed = ", ".join(_literal(catalog, parameter, each) for each in values)
            yield f"{in_turtle(parameter.property)} {listed or '()'}"


def _file(value: Any, folder: Path) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TaskError("Only a task whose inputs are files or other tasks can be written.")
    relative = os.path.relpath(Path(value).expanduser().absolute(), folder)
    return f"<{quote(os.fsencode(Path(relative).as_posix()))}>"


def _literal(catalog: Catalog, parameter: Parameter, value: Any) -> str:
    if is_several(value):
        return f"({' '.join(_literal(catalog, parameter, each) for each in value)})"
    # A measure may be the user's own, which only the run is given.
    if parameter.datatype != "Measure":
        value = checked_value(catalog, parameter, value)
        value = value[0] if isinstance(value, tuple) else value
    if isinstance(value, Decimal):
        return f"{value:f}"
    return (
        str(value).lower()
        if isinstance(value, int)
        else str(Literal("none" if value is None else value))
    )
