"""What an algorithm is, and what the dispatcher gives it.

An implementation is a frozen keyword-only dataclass. Its fields are the parameters that the
ontology lists for it, without defaults, and they arrive checked: a decimal as `Decimal`, a list
as a tuple, and as None a value that is unlimited, not given, or the step's to choose. Its method

    run(self, context, data, **other_inputs) -> Dataset | Patterns

does the work. It may also have

    guide(self, context, data) -> dict[str, Any]

which is called just before the step beneath it runs, with that step's input, and returns values
for settings that are still None. That is how a method chooses a support for its itemset search.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Protocol, TypeVar

import numpy as np

from dmkit.model.datasets import Dataset
from dmkit.model.patterns import Patterns

Job = TypeVar("Job")
Result = TypeVar("Result")


class Measure(Protocol):
    """A measure of the ontology, with any parameter of its formula set as the run has it.

    `counts` maps `count`, `antecedent_count` and `consequent_count` to integer arrays, and
    `rows` to a number or an array. A measure needs only those that it names. One that an
    algorithm alone can compute is read from the entry of its own name.
    """

    @property
    def name(self) -> str: ...

    @property
    def sign(self) -> int:
        """1 where higher is better, −1 where lower is."""

    def __call__(self, counts: Mapping[str, Any]) -> np.ndarray:
        """The values as float64, NaN where undefined."""

    def reaches(self, threshold: Decimal, counts: Mapping[str, Any]) -> np.ndarray:
        """Where the value is at least as good as `threshold`; exact if the formula is rational."""

    def source(self, *, bound: bool = False) -> str:
        """Source of `sign` × the formula, for `dmkit.kernels.formulas.compiled`.

        With `bound`, the source of a value that no rule with a longer antecedent exceeds.
        """


class Context(Protocol):
    seed: int
    max_patterns: int
    workers: int

    stop: np.ndarray
    """One int64, which turns non-zero on Ctrl-C or an error. Long kernels poll it and return."""

    @property
    def data(self) -> Dataset | None:
        """The nearest data set up the chain: what input patterns were counted on, if at hand.

        Partitions are read whole when it is asked for. A job in another process has none.
        """

    lineage: Mapping[str, Sequence[Dataset]]
    """For each input, the data sets at hand up its chain, nearest first."""

    earlier: Mapping[str, Any]
    """The settings of the steps that made the input, in this task or in a stored run."""

    @property
    def notation(self) -> str:
        """How the input patterns are written."""

    @property
    def parts(self) -> list[str]:
        """The columns that spell the input patterns."""

    @property
    def ranking(self) -> str | None:
        """The measure that the input patterns are judged by, if their steps name one."""

    def operation(self, name: str) -> Callable[..., Any]:
        """The binding of the most specific dm:Operation of this name for the input patterns."""

    def repeat(self, data: Dataset) -> Patterns:
        """What the steps that made the input patterns make of other data, such as a fold."""

    def map(
        self, function: Callable[[Job], Result], jobs: Iterable[Job], label: str = ""
    ) -> list[Result]:
        """Do the jobs on all workers, with a progress bar if they take long. Order is kept.

        All long work goes through here, so that Ctrl-C is answered. A worker may be another
        process: a job returns its result, and must not rely on writing to shared memory.
        """

    def measure(self, name: str) -> Measure: ...

    def check_budget(self, patterns: int, remedy: str) -> None:
        """Raise BudgetError, ending in `remedy`, if `patterns` is past `max_patterns`."""

    def choose(self, name: str, value: Any) -> None:
        """Record the value that this step took from the data for one of its parameters."""

    def note(self, text: str) -> None:
        """Tell the user something, such as a hint on an empty result."""

    def dropped(self, amount: int, what: str) -> None:
        """Record that `amount` of `what` ("lines with no item") were left out, if any were."""

    def bound_reached(self, text: str) -> None:
        """Record that a bound cut the result."""

    def evaluation(self, name: str, value: float) -> None:
        """Record a figure for the whole run, under the name of a dm:Evaluation."""
