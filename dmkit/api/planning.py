"""The workflows that some data allows."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dmkit.catalog import sources
from dmkit.catalog.catalog import Catalog, load
from dmkit.catalog.validation import checked
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.survey import Start, asking, described, reason
from dmkit.engine.workers import Threads
from dmkit.export import pddl
from dmkit.export.files import replacing
from dmkit.model.errors import DataError, DmkitError, StoreError, TaskError
from dmkit.model.task import Task
from dmkit.rdf.task_writing import tasks_turtle

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Workflow:
    """One way to a goal. `is_chosen` marks the one that `mine` takes.

    Without a `task`, the data or the settings lack something, and `reason` says what. If that
    holds for all of a goal's algorithms, they share one entry with no `algorithm`.
    """

    goal: str
    algorithm: str | None
    reason: str
    steps: tuple[str, ...] = ()
    task: Task | None = None
    is_chosen: bool = False
    data: str = ""


def plan(
    data: Any, goal: str | None = None, *, ontology: File | None = None, **settings: Any
) -> list[Workflow]:
    """For a goal, or for each, the workflows that the data allows and what the others lack.

    The data is read and not mined. Without a goal, each takes those settings that it knows.
    """
    dispatcher = _dispatcher(ontology)
    catalog = dispatcher.catalog
    inputs, settings = _inputs_and_settings(catalog, data, settings)
    found: list[Workflow] = []
    unread: list[DataError] = []
    methods = [catalog.method(goal)] if goal else list(catalog.goals.values())
    for method in methods:
        try:
            found += _workflows(dispatcher, asking(method, inputs, settings), strictly=bool(goal))
        except (TaskError, DataError) as error:
            unread += [error] if isinstance(error, DataError) else []
            found.append(Workflow(method.name, None, str(error)))
    if len(unread) == len(methods):
        raise unread[0]
    return found


def _workflows(dispatcher: Dispatcher, task: Task, strictly: bool) -> Iterator[Workflow]:
    def start_of(task: Task) -> Start:
        start = Start.of(dispatcher, task)
        return start if strictly else Start.of(dispatcher, start.trimmed())

    def ready(start: Start) -> Workflow:
        steps = tuple(step.name for step in start.plan.steps)
        words = reason(start), steps, start.task_for(steps)
        data = described(dispatcher.catalog, start.data)
        return Workflow(goal, start.plan.main.name, *words, start is chosen, data)

    chosen = start_of(task)
    goal = chosen.request.method.name
    yield ready(chosen)
    for algorithm in chosen.request.algorithms:
        if algorithm is not chosen.plan.main:
            try:
                yield ready(start_of(asking(algorithm, task.inputs, task.settings)))
            except DmkitError as error:
                yield Workflow(goal, algorithm.name, str(error))


def write_tasks(tasks: Task | Iterable[Task], path: File) -> None:
    """Write tasks as Turtle for `run`. Their data must be files; paths are made relative."""
    if Path(path).suffix.lower() != ".ttl":
        raise StoreError(f"A task is written as Turtle: end {path} in .ttl.")
    listed = list(tasks) if isinstance(tasks, Iterable) else [tasks]
    if not all(isinstance(each, Task) for each in listed):
        raise TaskError("Only a Task can be written. A Workflow has one as its `task`.")
    text = tasks_turtle(listed, load(), Path(path).expanduser().absolute().parent)
    with replacing(path) as file:
        file.write(text.encode())


def pddl_problem(data: Any, goal: str, *, ontology: File | None = None, **settings: Any) -> str:
    """The problem of reaching a goal from this data, in the domain of `export_ontology("pddl")`."""
    start = _start(data, goal, ontology, settings)
    return pddl.problem(start.request, start.data.kinds, start.reader)


def task_from_plan(
    actions: str | Iterable[str],
    data: Any,
    goal: str,
    *,
    ontology: File | None = None,
    **settings: Any,
) -> Task:
    """The task that follows a PDDL planner's solution, given as text or as a list of actions."""
    text = actions if isinstance(actions, str) else "\n".join(actions)
    return _start(data, goal, ontology, settings).task_for(pddl.steps_of(text))


def _start(data: Any, goal: str, ontology: File | None, settings: Mapping[str, Any]) -> Start:
    dispatcher = _dispatcher(ontology)
    given = _inputs_and_settings(dispatcher.catalog, data, settings)
    return Start.of(dispatcher, asking(dispatcher.catalog.method(goal), *given))


def _dispatcher(ontology: File | None) -> Dispatcher:
    return Dispatcher(load(sources.extension(ontology)), Threads(), shares_steps=True)


def _inputs_and_settings(
    catalog: Catalog, data: Any, given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    inputs = {k: v for k, v in given.items() if k in catalog.ports and v is not None}
    settings = {k: v for k, v in given.items() if k not in catalog.ports}
    return {"data": data, **inputs}, checked(catalog, settings)
