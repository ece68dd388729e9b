"""What some data allows, asked of the planner without mining anything."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dmkit.catalog.catalog import Catalog, find
from dmkit.catalog.terms import Algorithm, Term
from dmkit.engine.chains import Chain, Kinds, after, satisfies, traits
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.planner import Plan, Request, candidates, plan
from dmkit.engine.requests import choose_reader, request_of
from dmkit.model.datasets import Dataset
from dmkit.model.errors import DataError, TaskError
from dmkit.model.source import Source
from dmkit.model.task import Task


@dataclass(frozen=True)
class Start:
    """A task's data as the planner meets it: read, and by which reader if it was a source."""

    task: Task
    request: Request
    data: Dataset
    source: Source | None = None
    reader: Algorithm | None = None
    layout: str | None = None

    @classmethod
    def of(cls, dispatcher: Dispatcher, task: Task) -> "Start":
        request = request_of(dispatcher.catalog, task)
        given = dispatcher.given(task.inputs["data"])
        if not isinstance(given, Source):
            if not isinstance(given.value, Dataset):
                raise TaskError("A plan starts from a file or a data set, not from patterns.")
            return cls(task, request.on(given.value), given.value)
        try:
            return cls._read(dispatcher, task, given, *choose_reader(request, given))
        except DataError:
            # The layout that the goal wants does not read. The source's own shows what it lacks.
            layouts = {
                layout: a
                for a in reversed(request.catalog.algorithms.values())
                for layout in a.reads
            }
            layout = request.catalog.kinds["Source"].load()(given, layouts, request.settings)
            if request.settings.get("layout"):
                raise
            return cls._read(dispatcher, task, given, layouts[layout], layout)

    @classmethod
    def _read(
        cls, dispatcher: Dispatcher, task: Task, source: Source, reader: Algorithm, layout: str
    ) -> "Start":
        request = request_of(dispatcher.catalog, task)
        own = {name: value for name, value in request.settings.items() if name in reader.uses}
        reading = Task(
            algorithm=reader.name, inputs={"data": source}, settings=own | {"layout": layout}
        )
        data = dispatcher.produce(reading).value
        assert isinstance(data, Dataset)
        return cls(task, request.on(data), data, source, reader, layout)

    @cached_property
    def plan(self) -> Plan:
        """What `mine` would do."""
        return plan(self.request, self.data.kinds, self.reader)

    def trimmed(self) -> Task:
        """The task without the settings and inputs that its most fitting chain does not take."""
        options = candidates(self.request, self.data.kinds, self.reader)
        best = min(options, key=lambda each: (len(each.missing), len(each.untaken)), default=None)
        if best is None:
            return self.task
        inputs, settings = (
            {name: value for name, value in given.items() if name not in best.untaken}
            for given in (self.task.inputs, self.request.settings)
        )
        return replace(self.task, inputs=inputs, settings=settings)

    def task_for(self, names: Sequence[str]) -> Task:
        """A task that runs just these steps, in this order. It is an error if they do not fit."""
        catalog = self.request.catalog
        steps = tuple(find("step", name, catalog.algorithms) for name in names)
        if self.reader and steps[:1] != (self.reader,):
            raise TaskError(f"A plan for this data starts with {self.reader.name}.")
        _check_order(catalog, self.data.kinds, steps[bool(self.reader) :])
        mains = [step for step in steps if step in self.request.algorithms]
        if not mains:
            raise TaskError(f"No step of the plan achieves {self.request.method.name}.")
        whole = Plan(self.request, steps, mains[-1], self.data.kinds)
        if whole.untaken:
            raise TaskError(f"No step of the plan takes {whole.untaken[0]}.")
        if whole.missing:
            raise TaskError(f"The plan needs a value for {whole.missing[0].name}.")
        given = {k: v for k, v in self.request.settings.items() if k != "via"}
        return replace(self._joined(steps, whole, given), name=self.request.method.name)

    def _joined(self, steps: Chain, whole: Plan, settings: Mapping[str, Any]) -> Any:
        """One task if the planner can be led to these steps; else the last is a task of its own."""
        if not steps:
            return self.task.inputs["data"]
        for task in self._single_tasks(steps, whole, settings):
            if self._steps_of(task) == steps:
                return task
        # Apart, the steps would each fall back on their own defaults.
        filled = {k: v for k, v in whole.settings.items() if v is not None and k != "via"}
        task = self._task(steps[-1], steps[-1:], whole, {**filled, **settings})
        earlier = self._joined(steps[:-1], whole, {**filled, **settings})
        return replace(task, inputs={**task.inputs, "data": earlier})

    def _single_tasks(
        self, steps: Chain, whole: Plan, settings: Mapping[str, Any]
    ) -> Iterator[Task]:
        main = next((step for step in reversed(steps) if step.produces), steps[-1])
        task = self._task(main, steps, whole, settings)
        yield task
        for step in steps:
            yield replace(task, settings={**task.settings, "via": step.name})

    def _task(
        self, main: Algorithm, steps: Chain, whole: Plan, settings: Mapping[str, Any]
    ) -> Task:
        taken = {name for step in steps for name in (*step.uses, *step.ports)}
        taken |= {"data", *Plan(self.request, steps, main).run_uses}
        taken -= set() if steps[-1] is whole.steps[-1] else {"measures"}
        settings = {"layout": self.layout, **settings} if self.layout else settings
        return Task(
            algorithm=main.name,
            inputs={port: value for port, value in self.task.inputs.items() if port in taken},
            settings={name: value for name, value in settings.items() if name in taken},
        )

    def _steps_of(self, task: Task) -> Chain:
        try:
            request = request_of(self.request.catalog, task)
            reader = choose_reader(request, self.source)[0] if self.source else None
            return plan(request.on(self.data), self.data.kinds, reader).steps
        except TaskError:
            return ()


def _check_order(catalog: Catalog, kinds: Kinds, steps: Chain) -> None:
    for step in steps:
        if step.reads or not satisfies(catalog, kinds, step.needs):
            needed = _words(catalog, step.needs or frozenset({"Source"}))
            raise TaskError(f"{step.name} needs {needed}, and gets {_words(catalog, kinds)}.")
        kinds = after(catalog, step, kinds)


def reason(start: Start) -> str:
    """Why the planner's steps lead from this data to the goal."""
    catalog, chosen = start.request.catalog, start.plan

    def clause(step: Algorithm) -> str:
        if step.produces and step.produces == traits(catalog, step.produces):
            return f"{step.name} adds {_words(catalog, step.produces)}"
        if step.produces:
            made, needed = (_words(catalog, each) for each in (step.produces, step.needs))
            return f"{step.name} makes {made} from {needed}"
        asked = start.request.given.union(start.request.measures)
        offered = sorted(asked & {*step.uses, *step.ports, *step.reports})
        return f"{step.name} is there for {' and '.join(offered)}"

    return "; ".join(clause(step) for step in chosen.steps if not step.reads) + "."


def described(catalog: Catalog, data: Dataset) -> str:
    held = [catalog.kinds[kind].label for kind in sorted(traits(catalog, data.kinds))]
    return ", with ".join(filter(None, [data.extent, " and ".join(held)]))


def _words(catalog: Catalog, kinds: Kinds) -> str:
    ordered = sorted(kinds, key=lambda kind: (catalog.is_a(kind, "Trait"), kind))
    first, *rest = (catalog.kinds[kind].label for kind in ordered)
    return " with ".join(filter(None, [first, " and ".join(rest)]))


def asking(method: Term, inputs: Mapping[str, Any], settings: Mapping[str, Any]) -> Task:
    names: Any = {"algorithm" if isinstance(method, Algorithm) else "goal": method.name}
    return Task(**names, inputs=inputs, settings=settings)
