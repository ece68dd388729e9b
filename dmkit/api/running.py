"""Runs a task, however it is described."""

import os
from dataclasses import replace
from typing import Any

from dmkit.api.result import Run
from dmkit.catalog import sources
from dmkit.catalog.catalog import load
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.workers import Threads
from dmkit.model.task import Task


def run(
    task: Any, *, ontology: str | os.PathLike[str] | None = None, threads: int | None = None
) -> Run:
    """Run a task and return its result.

    `task` is a `dmkit.Task`, the path of a Turtle, RDF/XML or JSON-LD file, an rdflib Graph, or
    an owlready2 individual. `ontology` is a Turtle file with measures of your own.
    """
    extensions = [sources.extension(ontology), *(each.extension for each in _earlier(task))]
    lines = {line for each in extensions for line in each.splitlines(keepends=True)}
    catalog = load("".join(sorted(lines)))
    if not isinstance(task, Task):
        from dmkit.rdf.tasks import read_task

        task = read_task(task, catalog)
    return Run(Dispatcher(catalog, Threads(threads)).record(_with_records(task)))


def _earlier(task: Any) -> list[Any]:
    """The records of the runs that a task builds on."""
    if isinstance(task, Task):
        return [record for value in task.inputs.values() for record in _earlier(value)]
    return [task.record] if isinstance(task, Run) else []


def _with_records(value: Any) -> Any:
    if isinstance(value, Task):
        inputs = {port: _with_records(each) for port, each in value.inputs.items()}
        return replace(value, inputs=inputs)
    return value.record if isinstance(value, Run) else value
