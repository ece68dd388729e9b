"""The best non-redundant rules, with no threshold to guess."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.rules.redundancy import is_redundant
from dmkit.algorithms.rules.sides import ONE_CONSEQUENT, side_codes
from dmkit.kernels.formulas import compiled
from dmkit.kernels.top_rules import BARRED, FULL, Bar, Space, search
from dmkit.model.contract import Context, Measure
from dmkit.model.datasets import Baskets
from dmkit.model.hierarchy import mixes_levels
from dmkit.model.ordering import best_first
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import frequent_count, least_counts

_JOBS = 8  # Fixed, so that the threshold rises in the same steps on any machine.
_GROWTH = 4
_FIRST_ROOM = 1 << 14
_REMEDY = "Raise min_count or min_quality, lower max_length, or set top."


@dataclass(frozen=True, kw_only=True)
class TopRules:
    """Searches one length at a time, from the commonest items on, in rounds of growing size.

    After each round the threshold rises to the quality of the worst rule among the best so far,
    and the measure's bound cuts off all that cannot reach it. The result is exact.
    """

    top: int | None
    quality: str
    min_quality: Decimal | None
    min_support: Decimal | None
    min_count: int | None
    min_confidence: Decimal
    max_length: int | None
    target: str | None
    only_items: tuple[str, ...] | None
    antecedent_items: tuple[str, ...] | None
    consequent_items: tuple[str, ...] | None

    def run(self, context: Context, data: Baskets) -> Patterns:
        counter, measure = ItemRows(data, data.items, context), context.measure(self.quality)
        sources = measure.source(), measure.source(bound=True)
        for source in sources:
            compiled(source)  # Once, before the workers need it.
        space, pivots = self._space(counter, data)
        best, length = _Best(counter, data, measure, self.top, self.min_quality), 1
        while len(pivots) and length < (self.max_length or length + 1):
            growing = []
            for jobs in _rounds(pivots):
                room = _FIRST_ROOM
                while jobs:
                    task = partial(_search, space, sources, best.least(length), length, room)
                    results = context.map(partial(task, context.stop), jobs)
                    best.add(np.concatenate([rules for rules, _ in results]))
                    growing += [more for _, more in results if more is not None]
                    # A job that ran out of room is done again, under the threshold that it raised.
                    jobs = [
                        job for job, (_, more) in zip(jobs, results, strict=True) if more is None
                    ]
                    context.check_budget(max(len(best.rules), room if jobs else 0), _REMEDY)
                    room *= _GROWTH
            pivots, length = pivots[np.isin(pivots, np.concatenate(growing))], length + 1
        if not len(best.rules):
            context.note(
                f"No rule that holds in {space.least_hits[0]:,} rows meets the thresholds and is "
                "more confident than its consequent alone."
            )
        elif len(best.rules) == self.top:
            context.bound_reached(f"Kept the best {self.top:,} rules by {self.quality} (top).")
        return Patterns(data.items, best.rules, len(data), ONE_CONSEQUENT)

    def _space(self, counter: ItemRows, data: Baskets) -> tuple[Space, np.ndarray]:
        min_count = frequent_count(self.min_support, self.min_count, len(data))
        left, right = side_codes(
            data.items, self.target, self.antecedent_items, self.consequent_items
        )
        # An item in every row adds nothing to an antecedent, and nothing predicts it better.
        is_usable = (data.counts >= min_count) & (data.counts < len(data))
        if self.only_items:
            is_usable &= np.isin(np.arange(len(data.items)), data.items.codes(self.only_items))
        left = left[is_usable[left]]
        pivots = left[np.argsort(-data.counts[left], kind="stable")].astype(np.int64)
        ranks = np.full(len(data.items), BARRED, np.int64)
        ranks[pivots] = np.arange(len(pivots))
        is_consequent = is_usable & np.isin(np.arange(len(data.items)), right)
        least_hits = least_counts(self.min_confidence, int(data.counts.max(initial=0)))
        limits = ranks, is_consequent, np.maximum(least_hits, min_count)
        return Space(*data.arrays, *counter.lists, *limits), pivots


class _Best:
    """The best rules so far, in order."""

    def __init__(
        self,
        counter: ItemRows,
        data: Baskets,
        measure: Measure,
        top: int | None,
        min_quality: Decimal | None,
    ) -> None:
        self.counter, self.data, self.measure = counter, data, measure
        self.top, self.min_quality = top, min_quality
        self.rules = self._frame(np.empty((0, 4), np.int32))

    def least(self, length: int) -> float:
        """The least merit with which a rule with this many items on its left could enter."""
        if len(self.rules) == self.top:
            (worst,) = self._merit(self.rules[-1])
            if len(self.rules["antecedent"][-1]) == length:
                return worst
            # A tie goes to the shorter rule. No score reaches NaN, as none exceeds infinity.
            return np.nan if worst == np.inf else np.nextafter(worst, np.inf)
        if self.min_quality is None:
            return -np.inf
        least = self.measure.sign * float(self.min_quality)
        return least - 1e-9 * (abs(least) + 1)  # `add` settles the boundary exactly.

    def add(self, found: np.ndarray) -> None:
        """Redundancy takes counting, so it is checked only for as many as it takes to fill up."""
        if not len(found):
            return
        rules = self._frame(found)
        rules = rules.filter(~mixes_levels(self.data.items, *rules["antecedent", "consequent"]))
        if self.min_quality is not None:
            rules = rules.filter(self.measure.reaches(self.min_quality, self._counts(rules)))
        merit, size = self._merit(rules), _GROWTH * (self.top or len(rules))
        while len(rules):
            leading = best_first(rules.select("antecedent", "consequent"), merit, top=size)
            fresh = rules[leading].filter(~is_redundant(self.counter, rules[leading]))
            pool = pl.concat([self.rules, fresh]).unique(["antecedent", "consequent"])
            sides = pool.select("antecedent", "consequent")
            self.rules = pool[best_first(sides, self._merit(pool), top=self.top)]
            is_open = merit >= self.least(found.shape[1] - 3)
            is_open[leading] = False
            rules, merit, size = rules.filter(is_open), merit[is_open], size * _GROWTH

    def _frame(self, found: np.ndarray) -> pl.DataFrame:
        items, starts = self.data.items, np.arange(len(found) + 1)
        antecedents, (consequents, hits, covered) = np.sort(found[:, :-3]), found[:, -3:].T
        return pl.DataFrame(
            {
                "antecedent": items.column(antecedents.ravel(), starts * antecedents.shape[1]),
                "consequent": items.column(consequents, starts),
                "count": hits,
                "antecedent_count": covered,
                "consequent_count": self.data.counts[consequents].astype(np.int32),
            }
        )

    def _counts(self, rules: pl.DataFrame) -> dict[str, np.ndarray | int]:
        return Patterns(self.data.items, rules, len(self.data)).counts

    def _merit(self, rules: pl.DataFrame) -> np.ndarray:
        return self.measure.sign * self.measure(self._counts(rules))


def _rounds(pivots: np.ndarray) -> Iterator[list[np.ndarray]]:
    start, end = 0, 2 * _JOBS
    while start < len(pivots):
        some = pivots[start:end]
        yield [some[first::_JOBS].copy() for first in range(min(_JOBS, len(some)))]
        start, end = end, end * _GROWTH


def _search(
    space: Space,
    sources: tuple[str, str],
    least: float,
    length: int,
    room: int,
    stop: np.ndarray,
    pivots: np.ndarray,
) -> tuple[np.ndarray, np.ndarray | None]:
    """The rules, and the pivots that may give longer ones, or None if the room ran out."""
    bar = Bar(compiled(sources[0]), compiled(sources[1]), float(least))
    may_grow, found = np.zeros(len(pivots), bool), np.empty((room, length + 3), np.int32)
    size = search(space, bar, pivots, length, stop, may_grow, found)
    return (found, None) if size == FULL else (found[:size].copy(), pivots[may_grow])
