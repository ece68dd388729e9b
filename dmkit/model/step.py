"""The provenance of a result: what each step did, without the data itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from dmkit.model.branch import Branch

NEW_DATA = "new_data"
"""The port by which a step is given other data to count its input patterns on."""


def now() -> datetime:
    """To the millisecond, which is all that an OWL reasoner must accept."""
    moment = datetime.now(UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


class File(NamedTuple):
    name: str
    size: int
    sha256: str


class Note(NamedTuple):
    """Something that a step tells the user: what it dropped, a bound it met, or any remark."""

    text: str
    kind: Literal["remark", "dropped", "bound"] = "remark"
    amount: int | None = None


class Output(NamedTuple):
    """What a step made: its kinds in the ontology, its rows, and for a data set its digest."""

    kinds: frozenset[str]
    size: int
    digest: str | None = None


@dataclass(frozen=True, kw_only=True)
class Step:
    """One execution of one algorithm. Its inputs are the steps that came before it.

    `unset` names the parameters that had no value, which a default of a later day must not fill.
    """

    id: str
    algorithm: str
    algorithm_iri: str
    implementation: str
    version: str
    settings: Mapping[str, Any]
    chosen: frozenset[str]
    inputs: Mapping[str, "Step"]
    files: tuple[File, ...]
    output: Output
    notes: tuple[Note, ...]
    evaluations: Mapping[str, float]
    started: datetime
    ended: datetime
    unset: frozenset[str] = frozenset()
    libraries: Mapping[str, str] = field(default_factory=dict)
    branches: tuple[Branch, ...] = ()

    def history(self) -> list["Step"]:
        """Every step that led here, each once and after its inputs, and last this one."""
        steps: dict[str, Step] = {}

        def visit(step: Step) -> None:
            if step.id not in steps:
                for _, each in step.ports():
                    visit(each)
                steps[step.id] = step

        visit(self)
        return list(steps.values())

    def origins(self) -> dict[str, "Step"]:
        """By digest, the first step of the history that made each data set."""
        return {each.output.digest: each for each in self.history()[::-1] if each.output.digest}

    def ports(self) -> list[tuple[str, "Step"]]:
        """The inputs in a fixed order, with the main one first."""
        return sorted(self.inputs.items(), key=lambda each: (each[0] != "data", each[0]))

    def chain(self) -> Iterator["Step"]:
        """This step, then those that its main input passed through, back to the reading."""
        yield self
        if "data" in self.inputs:
            yield from self.inputs["data"].chain()

    def makers(self) -> list["Step"]:
        """The step that found these patterns, then those that refined them."""
        same = takewhile(lambda each: each.output.kinds == self.output.kinds, self.chain())
        return list(same)[::-1]

    def counters(self) -> list["Step"]:
        """The makers whose figures still hold: those since the patterns were last counted."""
        steps = self.makers()
        return steps[max((i for i, s in enumerate(steps) if NEW_DATA in s.inputs), default=0) :]

    @property
    def valid_evaluations(self) -> dict[str, float]:
        """The figures for these very patterns, not for a larger set that they were taken from."""
        steps = (step for step in self.counters() if step.output.size == self.output.size)
        return {name: value for step in steps for name, value in step.evaluations.items()}

    def data_chain(self) -> Iterator["Step"]:
        """As `chain`, but back to the reading of the data that the patterns were counted on."""
        yield self
        if source := self.inputs.get(NEW_DATA) or self.inputs.get("data"):
            yield from source.data_chain()

    @property
    def data_digest(self) -> str:
        """The digest of the nearest data set in the chain: what patterns were counted on."""
        return next(step.output.digest for step in self.data_chain() if step.output.digest)

    @property
    def all_settings(self) -> dict[str, Any]:
        """The settings of the whole chain. Where two steps have one, the later counts."""
        steps = reversed(list(self.chain()))
        return {name: value for step in steps for name, value in step.settings.items()}
