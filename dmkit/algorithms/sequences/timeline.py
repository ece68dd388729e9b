"""Sequences as flat arrays, with their times reduced to what a window and two gaps allow."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dmkit.model.datasets import Sequences
from dmkit.model.errors import TaskError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DURATION = re.compile(r"([0-9.]+) *([a-z]?)[a-z]*")


class Constraints(NamedTuple):
    """As the user wrote them. They are the `facts` of the patterns that were counted under them."""

    window: str
    min_gap: str
    max_gap: str | None

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> "Constraints":
        return cls(*(facts[name] for name in cls._fields))


def ticks(name: str, written: str, is_dated: bool) -> int:
    """A duration in the unit of the times, which are whole numbers, so rounding down is exact.

    >>> ticks("max_gap", "1.5h", True), ticks("max_gap", "3", False)
    (5400000000, 3)
    """
    match = _DURATION.fullmatch(written)
    assert match is not None
    amount, unit = Fraction(match[1]), match[2]
    if is_dated and amount and not unit:
        raise TaskError(f"The data has dates, so {name} needs a unit, such as {written}d for days.")
    if amount and unit and not is_dated:
        raise TaskError(f"The data has no dates, so {name} is a plain number, not {written}.")
    return min(int(amount * _SECONDS[unit] * 10**6 if unit else amount), 2**62)


@dataclass(frozen=True)
class Timeline:
    """Events are numbered through all sequences. `kernels.sequence_projection` has the terms."""

    data: Sequences
    constraints: Constraints

    @cached_property
    def durations(self) -> dict[str, int]:
        is_dated = "DatedData" in self.data.kinds
        given = {k: v for k, v in self.constraints._asdict().items() if v is not None}
        durations = {name: ticks(name, written, is_dated) for name, written in given.items()}
        if "max_gap" in given and durations["max_gap"] <= durations["min_gap"]:
            raise TaskError("max_gap must be greater than min_gap, or no event can follow another.")
        return durations

    @property
    def has_max_gap(self) -> bool:
        return "max_gap" in self.durations

    @property
    def has_sets(self) -> bool:
        """Whether an event of a pattern can have several items."""
        codes, event_offsets, _ = self.data.arrays
        return self.durations["window"] > 0 or len(codes) >= len(event_offsets)

    @property
    def is_plain(self) -> bool:
        """Whether the order of single items is all that matters."""
        return not (self.has_sets or self.has_max_gap or self.durations["min_gap"])

    @cached_property
    def sequence_of(self) -> np.ndarray:
        lengths = np.diff(self.data.arrays[2])
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    @cached_property
    def sequence_end(self) -> np.ndarray:
        return self.data.arrays[2][1:].astype(np.int32)[self.sequence_of]

    @cached_property
    def tables(self) -> tuple[np.ndarray, ...]:
        """`window_end`, `successor` and `gap_end`."""
        return tuple(self._first_past(self.durations.get(name)) for name in Constraints._fields)

    def _first_past(self, duration: int | None) -> np.ndarray:
        """For each event, the first of its sequence that is more than `duration` later."""
        if duration is None:
            return self.sequence_end
        if duration == 0:
            return np.arange(1, len(self.sequence_of) + 1, dtype=np.int32)
        times = self.data.frame["times"].explode(empty_as_null=False).to_numpy()
        # With ranks for times, a sequence and a time fit in one ascending key.
        distinct, ranks = np.unique(times, return_inverse=True)
        reached = np.searchsorted(distinct, distinct + duration, "right")
        base = self.sequence_of.astype(np.int64) * len(distinct)
        return np.searchsorted(base + ranks, base + reached[ranks]).astype(np.int32)
