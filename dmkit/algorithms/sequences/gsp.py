"""Generalized Sequential Patterns (Srikant and Agrawal 1996), without taxonomies."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from dmkit.algorithms.sequences.matching import Matcher
from dmkit.algorithms.sequences.search import REMEDY, SequenceSearch
from dmkit.algorithms.sequences.timeline import Timeline
from dmkit.kernels.sequence_tree import PARENT, STEP
from dmkit.model.contract import Context
from dmkit.model.ragged import offsets_of

_CANDIDATES_A_JOB = 5_000
_JOBS_A_ROUND = 256


class Gsp(SequenceSearch):
    """Joins the frequent patterns of each length into candidates, prunes those, and counts them.

    An index from items to their events stands in for the paper's hash tree of candidates.
    """

    def search(
        self, context: Context, timeline: Timeline, min_count: int, max_length: int
    ) -> np.ndarray:
        matcher, counts = Matcher.of(timeline), timeline.data.counts
        frequent = np.flatnonzero(counts >= min_count)
        levels = [_rows(-1, 2 * frequent + 1, counts[frequent], 1)]
        steps, before = levels[0][:, [STEP]], 0
        while len(steps) and len(levels) < max_length:
            level = _Level(steps, timeline.has_sets, timeline.has_max_gap)
            extend = partial(level.frequent_extensions, matcher, min_count, context.stop)
            jobs, found = level.jobs(), []
            for start in range(0, len(jobs), _JOBS_A_ROUND):
                found += context.map(extend, jobs[start : start + _JOBS_A_ROUND])
                context.check_budget(before + len(steps) + sum(map(len, found)), REMEDY)
            rows = np.concatenate(found)
            longer = np.column_stack([steps[rows[:, PARENT]], rows[:, STEP]])
            rows[:, PARENT] += before
            levels.append(rows)
            steps, before = longer, before + len(steps)
        context.check_budget(before + len(steps), REMEDY)
        return np.concatenate(levels)


@dataclass(frozen=True)
class _Level:
    """The frequent patterns of one length: a row of steps for each, in order."""

    steps: np.ndarray
    has_sets: bool
    has_max_gap: bool

    @cached_property
    def keys(self) -> np.ndarray:
        return _keys(self.steps)

    @cached_property
    def partners(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The last steps of all q, and for each p the range of those that it joins.

        p joins q when p without its first item is q without its last.
        """
        last = self.steps[:, -1]
        if self.steps.shape[1] > 1:
            heads, tails = _keys(self.steps[:, :-1]), _keys(_without(self.steps, 0))
            return last, np.searchsorted(heads, tails), np.searchsorted(heads, tails, "right")
        # One item can follow another, or join its event.
        either = np.column_stack([last - 1, last]).ravel() if self.has_sets else last
        return either, np.zeros(len(last), np.int64), np.full(len(last), len(either))

    def jobs(self) -> list[np.ndarray]:
        _, first, end = self.partners
        cuts = np.flatnonzero(np.diff(np.cumsum(end - first) // _CANDIDATES_A_JOB)) + 1
        return [np.arange(*ends) for ends in pairwise([0, *cuts, len(first)])]

    def frequent_extensions(
        self, matcher: Matcher, min_count: int, stop: np.ndarray, patterns: np.ndarray
    ) -> np.ndarray:
        last, first, end = self.partners
        sizes = end[patterns] - first[patterns]
        parents = np.repeat(patterns, sizes)
        partners = first[parents] + np.arange(len(parents)) - offsets_of(sizes)[:-1].repeat(sizes)
        candidates = np.column_stack([self.steps[parents], last[partners]])
        is_kept = self._survive(candidates)
        parents, candidates, length = parents[is_kept], candidates[is_kept], candidates.shape[1]
        counts = matcher.counts(candidates.ravel(), np.arange(len(parents) + 1) * length, stop)
        return _rows(parents, candidates[:, -1], counts, length)[counts >= min_count]

    def _survive(self, candidates: np.ndarray) -> np.ndarray:
        """Which have no infrequent subsequence; under a maximum gap, no contiguous one."""
        opens = candidates % 2 == 1
        survive = opens[:, -1] | (candidates[:, -1] > candidates[:, -2])
        for place in range(1, candidates.shape[1] - 1):
            shorter = _keys(_without(candidates, place))
            nearest = np.minimum(np.searchsorted(self.keys, shorter), len(self.keys) - 1)
            is_bridge = opens[:, place] & opens[:, place + 1] & self.has_max_gap
            survive &= is_bridge | (self.keys[nearest] == shorter)
        return survive


def _without(steps: np.ndarray, place: int) -> np.ndarray:
    """The patterns less one item. If that opened an event, the next one does."""
    shorter = np.delete(steps, place, axis=1)
    shorter[:, place] |= steps[:, place] & 1
    return shorter


def _keys(steps: np.ndarray) -> np.ndarray:
    """Each row as one value that sorts as the row does."""
    return np.ascontiguousarray(steps, ">u4").view(f"S{4 * steps.shape[1]}").ravel()


def _rows(
    parents: np.ndarray | int, steps: np.ndarray, counts: np.ndarray, length: int
) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(parents, steps, counts, length)).astype(np.int32)
