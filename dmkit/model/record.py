"""A finished run."""

from collections.abc import Mapping
from dataclasses import dataclass

from dmkit.model.datasets import Dataset
from dmkit.model.patterns import Patterns
from dmkit.model.step import Step
from dmkit.model.task import Task


@dataclass(frozen=True, eq=False)
class Record:
    """The last step with its history, its patterns, and all that a replay needs.

    `datasets` holds, by digest, those data sets of the history that are at hand. `extension`
    is the user's own part of the ontology, as N-Triples. In a record that was read back,
    `borrowed` declares in the same way the terms that it took from plug-ins.
    """

    step: Step
    patterns: Patterns
    datasets: Mapping[str, Dataset]
    extension: str = ""
    borrowed: str = ""

    @property
    def pattern_type(self) -> str:
        (kind,) = self.step.output.kinds
        return kind

    @property
    def data(self) -> Dataset | None:
        """The data set that the patterns were counted on."""
        return self.datasets.get(self.step.data_digest)

    @property
    def task(self) -> Task:
        """The task with every step named and every default filled in."""
        return self._task(self.step)

    def _task(self, step: Step) -> Task:
        inputs = {
            port: self._task(each) if each.inputs else self.datasets.get(each.output.digest or "")
            for port, each in step.inputs.items()
        }
        return Task(algorithm=step.algorithm, settings=step.settings, inputs=inputs)
