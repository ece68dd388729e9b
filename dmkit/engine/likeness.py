"""Treats more data as the data of an earlier step was treated: read, prepared and mined alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from dmkit.engine.chains import leading_to, satisfies, traits
from dmkit.engine.products import Product, as_read
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import TaskError
from dmkit.model.partitions import PartitionedBaskets
from dmkit.model.source import Source
from dmkit.model.step import NEW_DATA, Step
from dmkit.model.task import Task

if TYPE_CHECKING:
    from dmkit.engine.dispatcher import Dispatcher


@dataclass(frozen=True)
class Like:
    """`model` is the step whose chain is followed."""

    dispatcher: "Dispatcher"
    model: Step

    def read(self, value: Any) -> Product:
        """With the model's settings. Where it was given none, in any layout of the same form."""
        catalog, (*_, first) = self.dispatcher.catalog, self.model.chain()
        source, own = self.dispatcher.given(value), catalog.algorithms.get(first.algorithm)
        if own and isinstance(source, Source):
            is_told = any(v != own.uses[k].default for k, v in _given_to(first).items())
            peers = (each for each in catalog.algorithms.values() if each.produces == own.produces)
            readers = {layout: each for each in peers for layout in each.reads}
            layout = None if is_told else catalog.kinds["Source"].load()(source, readers, {})
            if layout in readers and layout not in own.reads:
                return self._run(readers[layout].name, source, {})
        return self._again(first, source)

    def mined(self, data: Dataset) -> Product:
        """The steps from the nearest data set up to the model, on other data."""
        product: Any = self.dispatcher.given(data)
        steps = list(self.model.chain())
        nearest = next(place for place, step in enumerate(steps) if step.output.digest)
        for step in reversed(steps[:nearest]):
            product = product if NEW_DATA in step.inputs else self._again(step, product)
        return product

    def at_port(
        self, port: str, given: Product | Source, needs: frozenset[str], settings: Mapping[str, Any]
    ) -> Product | Source:
        """An input beside the main one, which the model made, brought to what its port needs."""
        catalog = self.dispatcher.catalog
        if "Source" in needs:
            if not isinstance(given, Source):
                raise TaskError(f"{port} must be a file, not a data set or a run.")
            return given
        if isinstance(given, Source):
            own = [a.name for a in catalog.algorithms.values() if a.reads and a.produces == needs]
            is_other_form = len(own) == 1 and needs.isdisjoint(self.model.history()[0].output.kinds)
            given = self._run(own[0], given, {}) if is_other_form else self.read(given)
        if isinstance(given.value, PartitionedBaskets) and "Dataset" in needs:
            given = cast(Product, self.dispatcher.given(given.value.whole))
        if isinstance(given.value, Dataset) and satisfies(catalog, needs, ["Pattern"]):
            for step in reversed(list(self.model.chain())):
                given = self._again(step, given) if list(step.inputs) == ["data"] else given
        if not leading_to(catalog, given.step.output.kinds, needs):
            given = as_read(given)
        if not (chains := leading_to(catalog, given.step.output.kinds, needs)):
            wanted = " with ".join(catalog.kinds[need].label for need in sorted(needs))
            raise TaskError(f"{port} must be {wanted}.")
        for each in chains[0]:
            given = self._run(
                each.name, given, {k: settings[k] for k in each.uses if k in settings}
            )
        return self._prepared(given) if port == NEW_DATA else given

    def _prepared(self, data: Product) -> Product:
        """In the form of the model's own data. A table is never cut anew."""
        catalog = self.dispatcher.catalog
        for step in reversed(list(self.model.chain())):
            algorithm = catalog.algorithms.get(step.algorithm)
            if algorithm and algorithm.role == "Preparation" and not isinstance(data.value, Table):
                makes_form = algorithm.produces != traits(catalog, algorithm.produces)
                if makes_form and satisfies(catalog, data.step.output.kinds, algorithm.needs):
                    data = self._again(step, data)
        return data

    def _again(self, step: Step, data: Any) -> Product:
        """A step chooses anew from other data what it chose before."""
        return self._run(step.algorithm, data, _given_to(step))

    def _run(self, algorithm: str, data: Any, settings: Mapping[str, Any]) -> Product:
        task = Task(algorithm=algorithm, inputs={"data": data}, settings=settings)
        return self.dispatcher.produce(task)


def _given_to(step: Step) -> dict[str, Any]:
    return {name: value for name, value in step.settings.items() if name not in step.chosen}
