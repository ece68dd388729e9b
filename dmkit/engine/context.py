"""What one step is given, and what it reports. `dmkit.model.contract.Context` describes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from dmkit.catalog.catalog import Catalog, find
from dmkit.catalog.scoring import Scorer
from dmkit.catalog.validation import checked_value
from dmkit.engine.workers import Workers
from dmkit.model import notation
from dmkit.model.datasets import Dataset
from dmkit.model.errors import BudgetError
from dmkit.model.partitions import PartitionedBaskets
from dmkit.model.patterns import Patterns
from dmkit.model.step import Note, Step
from dmkit.model.wording import counted


class StepContext:
    def __init__(
        self,
        catalog: Catalog,
        workers: Workers,
        name: str,
        settings: Mapping[str, Any],
        data: Dataset | None,
        before: Step | None = None,
        remake: Callable[[Step, Dataset], Any] | None = None,
    ) -> None:
        self._catalog, self._workers, self._name = catalog, workers, name
        self._settings = {key: use.default for key, use in catalog.run_parameters.items()}
        self._settings.update(settings)
        self.seed: int = self._settings["seed"]
        self.max_patterns: int = self._settings["max_patterns"]
        self.workers = workers.size
        self.stop = np.zeros(1, np.int64)
        self._data = data
        self.lineage: Mapping[str, Sequence[Dataset]] = {}
        self._before, self._remake = before, remake
        self.earlier: Mapping[str, Any] = before.all_settings if before else {}
        self.chosen: dict[str, Any] = {}
        self.notes: list[Note] = []
        self.evaluations: dict[str, float] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A job in another process takes along only the data that it names itself."""
        return vars(self) | {"_data": None, "lineage": {}}

    @property
    def data(self) -> Dataset | None:
        if isinstance(self._data, PartitionedBaskets):
            self.note(
                f"{self._name} needs the rows, so all partitions were read into this process."
            )
            self._data = self._data.whole
        return self._data

    def map(
        self, function: Callable[[Any], Any], jobs: Iterable[Any], label: str = ""
    ) -> list[Any]:
        try:
            return self._workers.map(function, list(jobs), label or self._name, self.stop)
        except BaseException:
            # Jobs that still run hold the old flag. A step that recovers gets a clear one.
            self.stop[0], self.stop = 1, np.zeros(1, np.int64)
            raise

    def measure(self, name: str) -> Scorer:
        measure = find("measure", name, self._catalog.measures)
        return Scorer(self._catalog, measure, {**self.earlier, **self._settings})

    @property
    def notation(self) -> str:
        (kind,) = self._makers[0].output.kinds
        return self._catalog.kinds[kind].notation

    @property
    def parts(self) -> list[str]:
        return notation.parts(self.notation)

    @property
    def ranking(self) -> str | None:
        miner = self._catalog.algorithms.get(self._makers[0].algorithm)
        named = (step.settings.get("quality") for step in reversed(self._makers))
        return next(filter(None, named), miner.ranks_by if miner else None)

    def operation(self, name: str) -> Callable[..., Any]:
        (kind,) = self._makers[0].output.kinds
        return self._catalog.operation(name, kind, (step.algorithm_iri for step in self._makers))

    def repeat(self, data: Dataset) -> Patterns:
        assert self._before is not None and self._remake is not None
        return self._remake(self._before, data).value

    @property
    def _makers(self) -> list[Step]:
        assert self._before is not None
        return self._before.makers()

    def check_budget(self, patterns: int, remedy: str) -> None:
        if patterns > self.max_patterns:
            raise BudgetError(
                f"{self._name} stopped: there are more than {self.max_patterns:,} patterns "
                f"(max_patterns). {remedy}"
            )

    def choose(self, name: str, value: Any) -> None:
        self.chosen[name] = checked_value(self._catalog, self._catalog.parameters[name], value)

    def note(self, text: str) -> None:
        self.notes.append(Note(text))

    def dropped(self, amount: int, what: str) -> None:
        if amount:
            self.notes.append(Note(f"Dropped {counted(amount, what)}.", "dropped", int(amount)))

    def bound_reached(self, text: str) -> None:
        self.notes.append(Note(text, "bound"))

    def evaluation(self, name: str, value: float) -> None:
        self.evaluations[find("evaluation", name, self._catalog.evaluations).name] = float(value)
