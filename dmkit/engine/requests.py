"""A task checked against the ontology, and the reader that its source calls for."""

from contextlib import suppress
from typing import Any

from dmkit.catalog.catalog import Catalog, find
from dmkit.catalog.describing import threshold_hint
from dmkit.catalog.scoring import Scorer
from dmkit.catalog.terms import Algorithm, Term
from dmkit.catalog.validation import checked
from dmkit.engine.planner import Request, parameters_of, plan
from dmkit.model.errors import DataError, TaskError, unknown
from dmkit.model.source import Source
from dmkit.model.task import Task
from dmkit.model.vocabulary import DM


def request_of(catalog: Catalog, task: Task) -> Request:
    """A task, checked against the ontology as far as that goes without its data."""
    if (task.algorithm is None) == (task.goal is None):
        raise TaskError("A task needs an algorithm or a goal, and not both.")
    if task.goal is None:
        method: Any = find("algorithm", task.algorithm, catalog.algorithms)
    else:
        method = find("goal", task.goal, catalog.goals)
    for name in task.settings:
        _check_name(catalog, method, name)
    ports = {find("input", port, catalog.ports).name for port in task.inputs}
    request = Request(catalog, method, checked(catalog, task.settings), frozenset(ports - {"data"}))
    if task.inputs.get("data") is None:
        raise TaskError(f"{method.name} needs data: a file, a data set, a run or another task.")
    for measure in catalog.measures.values() if catalog.extension else ():
        if measure.from_user:
            Scorer(catalog, measure, request.settings)  # A bad formula fails before the search.
    return request


def _check_name(catalog: Catalog, method: Term, name: str) -> None:
    """An unknown setting is answered with those that this method takes."""
    try:
        find("parameter", name, catalog.parameters)
    except TaskError:
        hint = threshold_hint(catalog, str(name))
        taken = () if hint else parameters_of(catalog, method)[0]
        message = unknown("parameter", str(name).removeprefix(DM), taken)
        raise TaskError(f"{message} {hint}".strip()) from None


def choose_reader(request: Request, source: Source) -> tuple[Algorithm, str]:
    """The reader for a source, and its layout. The task settles what the source leaves open."""
    catalog = request.catalog
    readers = [each for each in request.algorithms if each.reads]
    readers = readers or [each for each in catalog.algorithms.values() if each.reads]
    reading = {name for name in request.settings if any(name in r.uses for r in readers)}
    able = [reader for reader in readers if reading <= reader.uses.keys()] or readers
    fitting = []
    for reader in able:
        with suppress(TaskError):
            plan(request, reader.produces | reader.may_add, reader)
            fitting.append(reader)
    wanted = {layout for reader in fitting or able for layout in reader.reads}
    layout = request.settings.get("layout")
    if len(readers) == 1 and "layout" not in readers[0].uses:
        return readers[0], readers[0].reads[0]
    layout = layout or catalog.kinds["Source"].load()(source, wanted, request.settings)
    for reader in (*fitting, *able, *readers):
        if layout in reader.reads:
            return reader, layout
    raise DataError(f"{request.method.name} does not read the layout {layout}.")
