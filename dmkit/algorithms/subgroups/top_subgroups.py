"""The exact best subgroups, by branch and bound."""

from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np

from dmkit.algorithms.subgroups.conditions import Conditions
from dmkit.algorithms.subgroups.discovery import Found, Problem, Searched, SubgroupDiscovery
from dmkit.algorithms.subgroups.targets import Target
from dmkit.kernels.formulas import compiled
from dmkit.kernels.top_subgroups import search_length
from dmkit.model.contract import Context, Measure
from dmkit.model.errors import TaskError

_FINGERPRINT, _HITS, _SIZE, _CONDITIONS = 0, 1, 2, 3
_NO_CONDITION = -1
_SLACK = 1e-9


class _Leaders(NamedTuple):
    """Subgroups with distinct covers, the best first. Shorter entries are padded."""

    merits: np.ndarray
    entries: np.ndarray


@dataclass(frozen=True, kw_only=True)
class TopSubgroups(SubgroupDiscovery):
    """Deepens one length at a time, so that the leaders among short descriptions prune the long.

    Of the descriptions that cover the same rows, the shortest and then first stands for all.
    """

    min_quality: Decimal | None

    def search(self, context: Context, target: Target, conditions: Conditions) -> list[Searched]:
        best = partial(self._best, context, context.measure(self.quality))
        return [self.solve(best, target, conditions, label) for label in target.wanted]

    def _best(self, context: Context, quality: Measure, problem: Problem) -> Found:
        try:
            formulas = quality.source(), quality.source(bound=True)
        except TaskError:
            # A measure with no formula prunes nothing: list every subgroup, and rank them after.
            entries = self._leaders(context, problem, ("0.0", "inf"), None, -np.inf).entries
            merits = quality.sign * quality(problem.counts(entries[:, _HITS], entries[:, _SIZE]))
            entries = entries[np.argsort(-merits, kind="stable")][
                : np.count_nonzero(merits == merits)
            ]
        else:
            floor = -np.inf if self.min_quality is None else quality.sign * float(self.min_quality)
            floor -= _SLACK * (abs(floor) + _SLACK)
            entries = self._leaders(context, problem, formulas, self.top, floor).entries
        if self.min_quality is not None:
            counts = problem.counts(entries[:, _HITS], entries[:, _SIZE])
            entries = entries[quality.reaches(self.min_quality, counts)]
        entries = entries[: self.top]
        present = entries[:, _CONDITIONS:] != _NO_CONDITION
        columns = {"count": entries[:, _HITS], "antecedent_count": entries[:, _SIZE]}
        return Found(entries[:, _CONDITIONS:][present], present.sum(axis=1), columns)

    @staticmethod
    def _leaders(
        context: Context, problem: Problem, formulas: tuple[str, str], top: int | None, floor: float
    ) -> _Leaders:
        too_many = context.max_patterns + 1
        limits = min(top or too_many, too_many), too_many, floor
        leaders = _Leaders(np.empty(0), np.empty((0, _CONDITIONS), np.int64))
        for length in range(1, problem.longest + 1):
            shares = context.workers if length > 1 else 1
            job = partial(_search, problem, formulas, length, leaders, limits, context.stop)
            results = context.map(job, [(start, shares) for start in range(shares)])
            leaders = _merged(leaders, [found for found, _ in results], limits[0])
            context.check_budget(
                len(leaders.merits), "Lower top or max_length, or set min_support."
            )
            if not any(is_open for _, is_open in results):
                break
        return leaders


def _search(
    problem: Problem,
    formulas: tuple[str, str],
    length: int,
    leaders: _Leaders,
    limits: tuple[int, int, float],
    stop: np.ndarray,
    share: tuple[int, int],
) -> tuple[_Leaders, bool]:
    merits, entries, is_open = search_length(
        problem.sets,
        (problem.positive_words, problem.positives, problem.rows, problem.min_count),
        (compiled(formulas[0]), compiled(formulas[1])),
        length,
        share,
        (leaders.merits, leaders.entries[:, _FINGERPRINT].copy()),
        limits,
        stop,
    )
    return _Leaders(merits, entries.reshape(-1, _CONDITIONS + length)), is_open


def _merged(shorter: _Leaders, longer: list[_Leaders], top: int) -> _Leaders:
    merits, entries = map(np.concatenate, zip(*longer, strict=True))
    # Jobs share out the first conditions, and each finds its entries in item order.
    in_order = np.argsort(entries[:, _CONDITIONS], kind="stable")
    padding = np.full((len(shorter.merits), 1), _NO_CONDITION)
    entries = np.concatenate([np.hstack([shorter.entries, padding]), entries[in_order]])
    merits = np.concatenate([shorter.merits, merits[in_order]])
    firsts = np.sort(np.unique(entries[:, _FINGERPRINT], return_index=True)[1])
    best = firsts[np.argsort(-merits[firsts], kind="stable")[:top]]
    return _Leaders(merits[best], entries[best])
