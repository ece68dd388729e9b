"""Runs a task: checks it, plans it, and instantiates and runs each step's Python class."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Algorithm
from dmkit.catalog.validation import checked
from dmkit.engine.chains import satisfies
from dmkit.engine.context import StepContext
from dmkit.engine.likeness import Like
from dmkit.engine.measuring import measured
from dmkit.engine.once import Once, anew
from dmkit.engine.planner import Plan, Request, plan
from dmkit.engine.products import Product, as_read, product_of
from dmkit.engine.requests import choose_reader, request_of
from dmkit.engine.workers import Workers
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import OntologyError, TaskError
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.record import Record
from dmkit.model.source import Source
from dmkit.model.step import Step, now
from dmkit.model.task import Task

_LOG = logging.getLogger("dmkit")


@dataclass
class _Chain:
    """The settings of a chain while it runs. They grow as steps choose values from the data."""

    settings: dict[str, Any]
    chosen: set[str] = field(default_factory=set)

    def choose(self, values: Mapping[str, Any]) -> None:
        self.settings.update(values)
        self.chosen.update(values)


class Dispatcher:
    """One that `shares_steps` keeps all that it makes, and never does the same step twice."""

    def __init__(self, catalog: Catalog, workers: Workers, shares_steps: bool = False) -> None:
        self.catalog = catalog
        self.workers = workers
        self._once = Once() if shares_steps else anew

    def __reduce__(self) -> tuple[Any, ...]:
        return Dispatcher, (self.catalog, self.workers)

    def record(self, task: Task) -> Record:
        return self.finished(self.produce(task))

    def finished(self, product: Product) -> Record:
        if not isinstance(product.value, Patterns):
            raise TaskError(f"{product.step.algorithm} makes data, not patterns. Mine its output.")
        patterns = measured(self.catalog, product.step, product.value, self.workers.size)
        if isinstance(product.data, Table) and len(product.data.items):
            patterns.items = Items(patterns.items.frame.update(product.data.items.frame, on="text"))
        return Record(product.step, patterns, product.datasets, self.catalog.extension)

    def produce(self, task: Task) -> Product:
        request = request_of(self.catalog, task)
        inputs = {port: self.given(value) for port, value in task.inputs.items()}
        data, reader = inputs.pop("data"), None
        if isinstance(data, Source):
            reader, data = self._read(request, data)
        route, data = self._route(request, data, reader)
        chain = _Chain(dict(route.settings))
        steps = route.steps[1:] if reader else route.steps
        for algorithm, following in zip(steps, (*steps[1:], None), strict=False):
            others = {
                port: Like(self, data.step).at_port(port, inputs[port], needs, chain.settings)
                for port, needs in algorithm.ports.items()
            }
            data = self._run(route, algorithm, following, chain, {"data": data, **others})
        return data

    def repeat(
        self, step: Step, inputs: Mapping[str, Product | Source], shared: Mapping[str, Any]
    ) -> Product:
        """A recorded step again. Only a parameter that it did not know takes today's default."""
        catalog, given = self.catalog, {**shared, **step.settings}
        algorithm = next(
            (a for a in catalog.algorithms.values() if a.iri == step.algorithm_iri), None
        )
        if algorithm is None:
            raise TaskError(
                f"The algorithm {step.algorithm} ({step.implementation}) is not installed."
            )
        for port, needs in {"data": algorithm.needs, **algorithm.ports}.items():
            source = inputs.get(port)
            kinds = source.kinds(catalog) if isinstance(source, Product) else frozenset({"Source"})
            if source is None or not satisfies(catalog, kinds, needs or {"Source"}):
                raise TaskError(f"The input {port} of {step.algorithm} is not what it needs.")
        settings = {name: use.default for name, use in algorithm.uses.items()}
        settings |= dict.fromkeys(step.unset) | checked(catalog, given)
        route = Plan(Request(catalog, algorithm, settings), (algorithm,), algorithm)
        return self._run(route, algorithm, None, _Chain(settings, {*step.chosen}), inputs)

    def read_like(self, step: Step, source: Any) -> Product:
        return Like(self, step).read(source)

    def _remade(self, step: Step, data: Dataset) -> Product:
        return Like(self, step).mined(data)

    def given(self, value: Any) -> Product | Source:
        if isinstance(value, Task):
            return self.produce(value)
        if hasattr(type(value), "task") and hasattr(value, "record"):
            value = value.record  # That of a Run.
        if isinstance(value, Record):
            return Product(value.step, value.patterns, value.datasets)
        if isinstance(value, Dataset):
            return self._once(value, lambda: self._adopted(value))
        if isinstance(value, Product | Source):
            return value
        source = Source(value)
        return self._once(source.path.absolute() if source.path else id(value), lambda: source)

    def _adopted(self, data: Dataset) -> Product:
        """A data set that no reader made is recorded as read from memory."""
        if data.origin and data.origin.output.digest == data.digest:
            return Product(data.origin, data, {data.digest: data})
        reader = next(
            a for a in self.catalog.algorithms.values() if a.reads and a.produces <= data.kinds
        )
        context = StepContext(self.catalog, self.workers, reader.name, {}, None)
        return product_of(reader, {}, set(), {}, context, data, now())

    def _read(self, request: Request, source: Source) -> tuple[Algorithm, Product]:
        reader, layout = choose_reader(request, source)
        # Planning on the most that reading can give finds most faults before a long read.
        route = plan(request, reader.produces | reader.may_add, reader)
        chain = _Chain(dict(route.settings))
        if not request.settings.get("layout"):
            chain.choose({"layout": layout})
        return reader, self._run(route, reader, None, chain, {"data": source})

    def _route(
        self, request: Request, data: Product, reader: Algorithm | None
    ) -> tuple[Plan, Product]:
        """The plan, and where it starts: an earlier run stands for its data if it must."""
        if isinstance(data.value, Dataset):
            return plan(request.on(data.value), data.value.kinds, reader), data
        try:
            return plan(request, data.kinds(self.catalog)), data
        except TaskError:
            with suppress(TaskError):
                if any(each.role != "Refinement" for each in request.algorithms):
                    read = as_read(data)
                    route = plan(request, read.step.output.kinds)
                    _LOG.info("Mining the data of run %s afresh.", data.step.id[:8])
                    return route, read
            raise

    def _run(
        self,
        route: Plan,
        algorithm: Algorithm,
        following: Algorithm | None,
        chain: _Chain,
        inputs: Mapping[str, Product | Source],
    ) -> Product:
        started = now()
        values = {port: v.value if isinstance(v, Product) else v for port, v in inputs.items()}
        main = inputs["data"]
        before = (main.data, main.step, self._remade) if isinstance(main, Product) else (None,)
        context = StepContext(self.catalog, self.workers, algorithm.name, chain.settings, *before)
        context.lineage = {k: v.lineage for k, v in inputs.items() if isinstance(v, Product)}
        if following and hasattr(following.load(), "guide"):
            advice = _instance(following, chain.settings).guide(context, values["data"])
            for name in (name for name in advice if chain.settings.get(name) is None):
                context.choose(name, advice[name])
            chain.choose(context.chosen)
        names = [*algorithm.uses]
        if algorithm.role in ("Miner", "Refinement"):
            # `via` has done its work once the steps are named, and measures come at the end.
            spent = {"via"} if following is None else {"via", "measures"}
            names += [name for name in route.run_uses if name not in spent]

        def perform() -> tuple[Product, dict[str, Any]]:
            value = _instance(algorithm, chain.settings).run(context, **values)
            found, parameters = chain.settings | context.chosen, self.catalog.parameters
            settings = {
                name: found.get(name)
                for name in names
                if found.get(name) is not None or parameters[name].allows_none
            }
            chosen = chain.chosen.union(context.chosen)
            made = product_of(algorithm, settings, chosen, inputs, context, value, started)
            return made, context.chosen

        ids = ((port, v.step.id if isinstance(v, Product) else v) for port, v in inputs.items())
        deciding = [*names] if algorithm.reads else [*names, "seed"]
        given = ((name, chain.settings.get(name), name in chain.chosen) for name in deciding)
        product, chosen = self._once((algorithm.name, *ids, *given, *context.notes), perform)
        chain.choose(chosen)
        return product


def _instance(algorithm: Algorithm, settings: Mapping[str, Any]) -> Any:
    try:
        return algorithm.load()(**{name: settings.get(name) for name in algorithm.uses})
    except TypeError as error:
        raise OntologyError(
            f"{algorithm.binding} does not fit {algorithm.name}: {error}"
        ) from error
