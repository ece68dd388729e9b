"""The beam search and the weighted covering that SD and CN2-SD are both made of."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dmkit.algorithms.subgroups.conditions import Conditions
from dmkit.algorithms.subgroups.discovery import Found, Problem, Searched, SubgroupDiscovery
from dmkit.algorithms.subgroups.targets import Target
from dmkit.kernels.subgroup_beam import CONDITIONS, LENGTH, count_extensions, select_beam
from dmkit.model.contract import Context, Measure

_NOISE = 1e-12  # Sums of weights are inexact, so a WRAcc this small is 0.
_NONE = np.empty(0, np.int64)


class Beam(NamedTuple):
    """Rules, the best first. See `kernels.subgroup_beam` for ranks."""

    ranks: np.ndarray
    covers: np.ndarray
    fingerprints: np.ndarray
    hits: np.ndarray
    misses: np.ndarray
    weighted_hits: np.ndarray

    @classmethod
    def start(cls, problem: Problem) -> "Beam":
        """The rule with no condition."""
        hits, misses = np.array([[problem.positives], [problem.rows - problem.positives]], float)
        return cls(
            np.zeros((1, CONDITIONS)), problem.sets[-1:], np.zeros(1, int), hits, misses, hits
        )

    def take(self, places: Any) -> "Beam":
        return Beam(*(each[places] for each in self))


def found(rules: list[Beam], **columns: np.ndarray) -> Found:
    """The first rule of each beam."""
    lengths = np.array([rule.ranks[0, LENGTH] for rule in rules], np.int64)
    codes = [rule.ranks[0, CONDITIONS:][:size] for rule, size in zip(rules, lengths, strict=True)]
    hits = np.array([rule.hits[0] for rule in rules], np.int64)
    sizes = hits + np.array([rule.misses[0] for rule in rules], np.int64)
    columns = {"count": hits, "antecedent_count": sizes, **columns}
    return Found(np.concatenate([_NONE, *codes]).astype(np.int64), lengths, columns)


class Covering:
    """How often each positive has been covered, and what it weighs for that."""

    def __init__(self, problem: Problem) -> None:
        self.groups = problem.sets[-1:, : problem.positive_words].copy()
        self.weights = np.ones(1)

    @property
    def total(self) -> float:
        return float((np.bitwise_count(self.groups).sum(axis=1) * self.weights).sum())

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

    def advance(
        self,
        beam: Beam,
        covering: Covering,
        totals: dict[str, float],
        pooled: bool = False,
        taken: np.ndarray = _NONE,
    ) -> tuple[Beam, Beam | None]:
        """The best extensions of a beam, and the best that is positive and not `taken`.

        `totals` are the weighted `consequent_count` and `rows`. With `pooled`, the beam competes
        with its extensions, and only relevant rules stay.

        Rules above the prior come first, by quality. The others follow by WRAcc: they may lead
        somewhere, and a two-sided measure would put the least promising of them first.
        """
        problem = self.problem
        counts = count_extensions(
            problem.sets, beam.covers, covering.groups, covering.weights, self.stop
        )
        hits, weighted, misses = counts
        lengths = beam.ranks[:, LENGTH]
        narrowed = hits + misses < (beam.hits + beam.misses)[:, None]
        allowed = narrowed & (lengths < problem.longest)[:, None]
        allowed[:, -1] = pooled & (lengths > 0)
        candidates = np.flatnonzero(allowed & (hits >= problem.min_count) & (weighted > 0))
        hits, weighted, misses = counts.reshape(3, -1)[:, candidates]
        merits = self.quality({"count": weighted, "antecedent_count": weighted + misses, **totals})
        excess = weighted - (weighted + misses) * (totals["consequent_count"] / totals["rows"])
        noise = _NOISE * totals["rows"]
        above = (excess > noise) & ~np.isnan(merits)
        above &= hits * problem.rows > (hits + misses) * problem.positives
        *kept, chosen, winner = select_beam(
            problem.sets,
            problem.positive_words,
            (beam.ranks, beam.covers),
            candidates,
            np.where(above, 1.0, np.where(excess < -noise, excess, 0.0)),
            np.where(above, self.quality.sign * merits, 0.0),
            self.width,
            pooled,
            taken,
            self.stop,
        )
        hits, weighted, misses = counts.reshape(3, -1)[:, chosen]
        best = Beam(kept[0], kept[1], kept[2], hits, misses, weighted)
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
