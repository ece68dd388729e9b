"""Runs a task, however it is described."""

import logging
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from dmkit.api.experiment import Experiment
from dmkit.api.result import Run
from dmkit.catalog import sources
from dmkit.catalog.catalog import load
from dmkit.engine.branches import outcomes, variants
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.workers import Threads, Workers
from dmkit.model.errors import TaskError
from dmkit.model.task import Task


def run(
    task: Any,
    *,
    ontology: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    client: Any = None,
) -> Any:
    """Run a task and return its `Run`, or for several tasks or a sweep, their `Experiment`.

    `task` is a `dmkit.Task` or a list of them, the path of a Turtle, RDF/XML or JSON-LD file, an
    rdflib Graph, or an owlready2 individual. `ontology` is a Turtle file with measures of your
    own. `client` is a Dask client, or the address of a scheduler, whose workers do the search.
    """
    tasks = _tasks(task)
    given = (value for task in tasks for each in task.workflow() for value in each.inputs.values())
    earlier = [each.record.extension for each in given if isinstance(each, Run)]
    extensions = (sources.extension(ontology), *earlier)
    lines = {line for each in extensions for line in each.splitlines(keepends=True)}
    catalog = load("".join(sorted(lines)))
    branches = variants(catalog, tasks)
    with _workers(threads, client) as workers:
        if len(branches) == 1 and not branches[0].swept and not isinstance(task, list | tuple):
            is_nested = len(tasks[0].workflow()) > 1
            return Run(Dispatcher(catalog, workers, shares_steps=is_nested).record(tasks[0]))
        experiment = Experiment(outcomes(Dispatcher(catalog, workers, shares_steps=True), branches))
    for label, cause in experiment.failures:
        logging.getLogger("dmkit").warning("The branch %s failed: %s", label, cause)
    return experiment


def _tasks(described: Any) -> Sequence[Task]:
    if isinstance(described, Task):
        return [described]
    if isinstance(described, list | tuple):
        return [task for each in described for task in _tasks(each)]
    from dmkit.rdf.tasks import read_tasks

    return read_tasks(described, load())


def _workers(threads: int | None, client: Any) -> AbstractContextManager[Workers]:
    if client is None:
        return nullcontext(Threads(threads))
    if threads is not None:
        raise TaskError("A cluster has its own threads. Give threads or a cluster, not both.")
    from dmkit.engine.cluster import connected

    return connected(client)
