"""The beam search and the weighted covering that SD and CN2-SD are both made of."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from dmkit.algorithms.subgroups.conditions import Conditions
from dmkit.algorithms.subgroups.discovery import Found, Problem, Searched, SubgroupDiscovery
from dmkit.algorithms.subgroups.targets import Target
from dmkit.kernels.subgroup_beam import (
    CONDITIONS,
    HITS,
    LENGTH,
    SIZE,
    WEIGHTED_HITS,
    WEIGHTED_SIZE,
    count_extensions,
    select_beam,
)
from dmkit.model.contract import Context, Measure

_NONE = np.empty(0, np.int64)
_REMEMBERED_COUNTS = 2**21


class Beam(NamedTuple):
    """Rules, the best first. See `kernels.subgroup_beam` for ranks and counts."""

    ranks: np.ndarray
    covers: np.ndarray
    fingerprints: np.ndarray
    counts: np.ndarray

    @classmethod
    def start(cls, problem: Problem) -> "Beam":
        """The rule with no condition."""
        counts = np.array([[problem.positives, problem.rows] * 2], np.float64)
        return cls(np.zeros((1, CONDITIONS)), problem.sets[-1:], np.zeros(1, np.int64), counts)

    def take(self, places: Any) -> "Beam":
        return Beam(*(each[places] for each in self))


def found(rules: list[Beam], **columns: np.ndarray) -> Found:
    """The first rule of each beam."""
    lengths = np.array([rule.ranks[0, LENGTH] for rule in rules], np.int64)
    codes = [rule.ranks[0, CONDITIONS:][:size] for rule, size in zip(rules, lengths, strict=True)]
    counts = np.array([rule.counts[0, [HITS, SIZE]] for rule in rules], np.int64).reshape(-1, 2)
    columns = {"count": counts[:, 0], "antecedent_count": counts[:, 1], **columns}
    return Found(np.concatenate([_NONE, *codes]).astype(np.int64), lengths, columns)


class Totals(NamedTuple):
    """What a measure takes for all the positives and all the rows."""

    consequent_count: float
    rows: float


def weighted(counts: np.ndarray, totals: Totals) -> dict[str, Any]:
    """What a measure is computed from, where positives have weights."""
    own = {"count": counts[WEIGHTED_HITS], "antecedent_count": counts[WEIGHTED_SIZE]}
    return own | totals._asdict()


class Covering:
    """How often each positive has been covered, and what it weighs for that."""

    def __init__(self, problem: Problem) -> None:
        self.groups = problem.sets[-1:, : problem.positive_words].copy()
        self.weights = np.ones(1)

    def weigh(self, covers: np.ndarray) -> np.ndarray:
        """The weight of the positives in each of some row sets."""
        sums = np.zeros(len(covers))
        for group, weight in zip(self.groups, self.weights, strict=True):
            sums += weight * np.bitwise_count(covers[:, : len(group)] & group).sum(axis=1)
        return sums

    def cover(self, rows: np.ndarray, weight_after: Callable[[int], float]) -> None:
        """Count these rows once more. One that is covered t times weighs `weight_after(t)`."""
        if self.weights[-1] and (self.groups[-1] & rows[: self.groups.shape[1]]).any():
            self.weights = np.append(self.weights, weight_after(len(self.weights)))
            self.groups = np.vstack([self.groups, np.zeros_like(self.groups[0])])
        moved = self.groups[:-1] & rows[: self.groups.shape[1]]
        self.groups[:-1] ^= moved
        self.groups[1:] |= moved


@dataclass(frozen=True, eq=False)
class Search:
    problem: Problem
    quality: Measure
    wracc: Measure
    width: int
    stop: np.ndarray

    @cached_property
    def _memory(self) -> tuple[np.ndarray, np.ndarray]:
        conditions = len(self.problem.sets)
        slots = min(_REMEMBERED_COUNTS // (2 * conditions), self.problem.rows) + 1
        return np.full(slots, -1, np.int64), np.empty((slots, 2, conditions), np.int32)

    def advance(
        self,
        beam: Beam,
        covering: Covering,
        totals: Totals,
        pooled: bool = False,
        taken: np.ndarray = _NONE,
    ) -> tuple[Beam, Beam | None]:
        """The best extensions of a beam, and the best that is positive and not `taken`.

        With `pooled`, the beam competes with its extensions, and only relevant rules stay.
        """
        problem, members = self.problem, (beam.ranks, beam.covers, beam.fingerprints)
        weights, limits = (covering.groups, covering.weights), (problem.min_count, problem.longest)
        candidates, counts = extensions = count_extensions(
            problem.sets, problem.grid, members, weights, self._memory, limits, pooled, self.stop
        )
        ranks, covers, fingerprints, chosen, winner = select_beam(
            problem.sets,
            problem.positive_words,
            members,
            extensions,
            self.quality.sign * self.quality(weighted(counts[:, : len(candidates)], totals)),
            (float(problem.positives), float(problem.rows), *totals),
            self.width,
            pooled,
            taken,
            self.stop,
        )
        best = Beam(ranks, covers, fingerprints, counts.T[chosen])
        return best.take(slice(self.width)), best.take([winner]) if winner >= 0 else None


@dataclass(frozen=True, kw_only=True)
class BeamDiscovery(SubgroupDiscovery):
    beam_width: int

    @abstractmethod
    def discover(self, search: Search) -> Found:
        """The subgroups of one class."""

    def search(self, context: Context, target: Target, conditions: Conditions) -> list[Searched]:
        widest = conditions.descriptions(self.longest(conditions) - 1).sum()
        candidates = int(np.fmin(self.beam_width, widest)) * len(conditions)
        context.check_budget(candidates, "A round of the search holds them. Lower beam_width.")
        measures = context.measure(self.quality), context.measure("wracc")
        discover = partial(self._discover, *measures, context.stop)
        return context.map(partial(self.solve, discover, target, conditions), target.wanted)

    def _discover(
        self, quality: Measure, wracc: Measure, stop: np.ndarray, problem: Problem
    ) -> Found:
        return self.discover(Search(problem, quality, wracc, min(self.beam_width, 2**62), stop))
