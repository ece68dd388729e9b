"""A workflow as its branches: one for each final task and each combination of swept values."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from dmkit.catalog.catalog import Catalog, find
from dmkit.catalog.describing import value_text
from dmkit.catalog.validation import is_several
from dmkit.engine.dispatcher import Dispatcher
from dmkit.model.branch import Branch
from dmkit.model.errors import DmkitError, TaskError
from dmkit.model.record import Record
from dmkit.model.task import Task

MAX_BRANCHES = 1000


class Variant(NamedTuple):
    """A task with one value for each setting. `swept` has those that the workflow varies."""

    task: Task
    swept: Mapping[str, Any]


class Outcome(NamedTuple):
    branch: Branch
    swept: Mapping[str, Any]
    record: Record | None


class _Axis(NamedTuple):
    task: Task
    key: str
    name: str
    values: Sequence[Any]


def variants(catalog: Catalog, tasks: Sequence[Task]) -> list[Variant]:
    """Every branch, with the first swept setting of the earliest task changing slowest."""
    grids = [[axis for each in task.workflow() for axis in _axes(catalog, each)] for task in tasks]
    size = sum(math.prod(len(axis.values) for axis in axes) for axes in grids)
    if not 0 < size <= MAX_BRANCHES:
        raise TaskError(f"A workflow has from 1 to {MAX_BRANCHES:,} branches, not {size:,}.")
    return [
        _variant(task, axes, values)
        for task, axes in zip(tasks, grids, strict=True)
        for values in product(*(axis.values for axis in axes))
    ]


def _axes(catalog: Catalog, task: Task) -> Iterator[_Axis]:
    for key, values in task.settings.items():
        if not is_several(values):
            continue
        parameter = find("parameter", key, catalog.parameters)
        # A parameter that takes a list is swept by a list of lists.
        is_nested = isinstance(values, Sequence) and any(map(is_several, values[:1]))
        if is_nested or not parameter.many:
            if not hasattr(values, "__len__") or not 0 < len(values) <= MAX_BRANCHES:
                raise TaskError(
                    f"Sweep {parameter.name} over a list of 1 to {MAX_BRANCHES:,} values."
                )
            ordered = sorted(values, key=str) if isinstance(values, set | frozenset) else values
            yield _Axis(task, key, parameter.name, list(ordered))


def _variant(task: Task, axes: list[_Axis], values: Sequence[Any]) -> Variant:
    if not axes:
        return Variant(task, {})
    made: dict[int, Task] = {}
    chosen = list(zip(axes, values, strict=True))
    for each in task.workflow():
        made[id(each)] = replace(
            each,
            inputs={port: made.get(id(given), given) for port, given in each.inputs.items()},
            settings={**each.settings, **{a.key: value for a, value in chosen if a.task is each}},
        )
    swept: dict[str, Any] = {}
    for place, (axis, value) in enumerate(chosen, 1):
        swept[f"{axis.name}_{place}" if axis.name in swept else axis.name] = value
    return Variant(made[id(task)], swept)


def outcomes(dispatcher: Dispatcher, branches: Sequence[Variant]) -> list[Outcome]:
    """Run every branch as one experiment. It is an error only if all of them fail.

    Each record names its own branch and the failed ones, so the runs alone tell the whole.
    """

    def attempt(variant: Variant) -> Record | Exception:
        try:
            return dispatcher.record(variant.task)
        except Exception as error:
            return error

    pool = ThreadPoolExecutor(dispatcher.workers.branches, "dmkit-branch")
    try:
        results = list((pool.map if dispatcher.workers.branches > 1 else map)(attempt, branches))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if isinstance(results[0], Exception) and not any(isinstance(r, Record) for r in results):
        raise results[0]
    experiment = os.urandom(16).hex()
    named = [
        Branch(experiment, place, _label(dispatcher.catalog, variant), *_ending(variant, result))
        for place, (variant, result) in enumerate(zip(branches, results, strict=True), 1)
    ]

    def recorded(result: Record | Exception) -> Record | None:
        if isinstance(result, Exception):
            return None
        own = tuple(each for each in named if each.run in (result.step.id, None))
        return replace(result, step=replace(result.step, branches=own))

    return list(map(Outcome, named, (each.swept for each in branches), map(recorded, results)))


def _label(catalog: Catalog, variant: Variant) -> str:
    task, methods = variant.task, (*catalog.goals.values(), *catalog.algorithms.values())
    method = task.algorithm or task.goal or "task"
    name = task.name or next((each.name for each in methods if each.iri == method), method)
    values = (tuple(each) if is_several(each) else each for each in variant.swept.values())
    return " ".join([str(name), *map("{}={}".format, variant.swept, map(value_text, values))])


def _ending(variant: Variant, result: Record | Exception) -> tuple[str | None, str | None]:
    """The run's id, or why there is none. A record names no folder of its author's."""
    if isinstance(result, Record):
        return result.step.id, None
    cause = str(result) if isinstance(result, DmkitError) else repr(result)
    for path in variant.task.paths():
        whole = os.path.expanduser(path)  # noqa: PTH111
        for spelling in (Path(whole).absolute(), path, Path(whole)):
            cause = cause.replace(str(spelling), Path(path).name)
    return None, cause.encode(errors="replace").decode()
