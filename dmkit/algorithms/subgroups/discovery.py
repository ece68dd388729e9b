"""What the subgroup searches share: the conditions before the search, and the figures after it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows, as_booleans
from dmkit.algorithms.significance import fisher_greater, holm, layered, wilson_interval
from dmkit.algorithms.subgroups.conditions import Conditions, bounds
from dmkit.algorithms.subgroups.targets import Target
from dmkit.kernels.covers import Grid, unite
from dmkit.model.contract import Context
from dmkit.model.datasets import Table
from dmkit.model.errors import DataError
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of
from dmkit.model.roc import upper_hull
from dmkit.model.thresholds import frequent_count, least_counts
from dmkit.model.wording import counted


@dataclass(frozen=True, eq=False)
class Problem:
    """One class against the rest. The layout is that of `kernels.covers`, positives first."""

    sets: np.ndarray
    grid: Grid
    positive_words: int
    positives: int
    rows: int
    min_count: int
    longest: int

    def counts(self, hits: np.ndarray, sizes: np.ndarray) -> dict[str, Any]:
        names = ("count", "antecedent_count", "consequent_count", "rows")
        return dict(zip(names, (hits, sizes, self.positives, self.rows), strict=True))


class Found(NamedTuple):
    """Subgroups of one class: all their conditions, and columns that start with the counts."""

    codes: np.ndarray
    lengths: np.ndarray
    columns: dict[str, np.ndarray]

    def filter(self, kept: np.ndarray) -> "Found":
        columns = {name: values[kept] for name, values in self.columns.items()}
        return Found(self.codes[np.repeat(kept, self.lengths)], self.lengths[kept], columns)


class Searched(NamedTuple):
    """What is kept for one class, the rows that it covers, and how many the search found."""

    found: Found
    covered: np.ndarray
    size: int


@dataclass(frozen=True, kw_only=True)
class SubgroupDiscovery(ABC):
    """`g` reaches the Generalization Quotient through the run's settings."""

    target: str
    top: int | None
    quality: str
    max_length: int | None
    min_support: Decimal | None
    min_count: int | None
    negations: bool
    max_cuts: int
    g: Decimal
    level: Decimal
    alpha: Decimal | None
    holdout: Decimal | None

    @abstractmethod
    def search(self, context: Context, target: Target, conditions: Conditions) -> list[Searched]:
        """Search for each class of interest, by way of `solve`."""

    def run(self, context: Context, data: Table) -> Patterns:
        target, held_out = self._split(context, Target.of(data, self.target, context))
        numeric = partial(bounds, max_cuts=self.max_cuts)
        conditions = Conditions.of(target, numeric, self.negations, context)
        searched = self.search(context, target, conditions)
        found = [each.found for each in searched]
        lengths = np.concatenate([each.lengths for each in found])
        sizes = [each.size for each in searched]
        context.check_budget(sum(sizes), "Lower top or max_length.")
        if self.top and self.top in sizes:
            context.bound_reached(f"Stopped at {counted(self.top, 'subgroups')} of a class (top).")
        context.dropped(sum(sizes) - len(lengths), "subgroups whose adjusted_p exceeds alpha")
        labels = np.repeat(target.wanted, [len(each.lengths) for each in found])
        codes = np.concatenate([each.codes for each in found])
        items, sides = conditions.rules(codes, offsets_of(lengths), target.classes, labels)
        columns = {
            name: np.concatenate([f.columns[name] for f in found]) for name in found[0].columns
        }
        columns["consequent_count"] = target.sizes[labels]
        interval = wilson_interval(columns["count"], columns["antecedent_count"], self.level)
        columns["confidence_lower"], columns["confidence_upper"] = interval
        if held_out is not None:
            rows = ItemRows(held_out.table, items, context)
            columns |= _rescored(context, rows, sides, held_out.sizes[labels])
        _evaluate(context, target, searched)
        if not any(sizes):
            context.note(_hint(conditions))
        frame = pl.DataFrame(sides | columns, nan_to_null=True)
        return Patterns(items, frame, len(target), {"target": self.target})

    def longest(self, conditions: Conditions) -> int:
        """The most conditions that a description can have."""
        possible = sum(len(each) if self.negations else 2 for each in conditions.choices) or 1
        return min(self.max_length or possible, possible)

    def least_positives(self, positives: int, rows: int) -> int:
        return frequent_count(self.min_support, self.min_count, rows)

    def solve(
        self, search: Callable[[Problem], Found], target: Target, conditions: Conditions, label: int
    ) -> Searched:
        """Call `search` with the `Problem` of one class, and test what it finds."""
        sets, grid, starts = conditions.row_sets(target.labels != label, 2)
        positives, rows = int(target.sizes[label]), len(target)
        least, longest = self.least_positives(positives, rows), self.longest(conditions)
        problem = Problem(sets, grid, int(starts[1]), positives, rows, least, longest)
        found = search(problem)
        size = len(found.lengths)
        p_values = fisher_greater(
            found.columns["count"], found.columns["antecedent_count"], positives, rows
        )
        candidates = conditions.descriptions(found.lengths.max(initial=0)) * len(target.wanted)
        found.columns["adjusted_p"] = layered(p_values, candidates[found.lengths], longest)
        if self.alpha is not None:
            found = found.filter(found.columns["adjusted_p"] <= float(self.alpha))
        union = np.zeros(sets.shape[1], np.uint64)
        unite(sets, found.codes, offsets_of(found.lengths), union)
        return Searched(found, grid[-1][as_booleans(union, 64 * len(union))], size)

    def _split(self, context: Context, target: Target) -> tuple[Target, Target | None]:
        if self.holdout is None:
            return target, None
        rows = target.dealt(context.seed)
        is_held = np.diff(least_counts(self.holdout, len(target))) > 0
        searched, held_out = target.take(rows[~is_held]), target.take(rows[is_held])
        if np.count_nonzero(searched.sizes) < 2:
            raise DataError("holdout leaves fewer than two classes to search in. Lower it.")
        context.note(
            f"Searched {len(searched):,} rows. Holdout columns are from {len(held_out):,} others."
        )
        return searched, held_out


def roc_area(hits: np.ndarray, misses: np.ndarray, positives: int, negatives: int) -> float:
    """The area under the convex hull of some subgroups in ROC space.

    >>> roc_area(np.array([3]), np.array([1]), 4, 4)
    0.75
    """
    highest = np.zeros(negatives + 1, np.int64)
    np.maximum.at(highest, misses, hits)
    steps = np.flatnonzero(np.diff(np.maximum.accumulate(highest), prepend=0))
    points = zip(steps.tolist(), highest[steps].tolist(), strict=True)
    xs, ys = np.array(upper_hull(points, (negatives, positives))).T
    return float(np.trapezoid(ys, xs)) / (positives * negatives)


def _evaluate(context: Context, target: Target, searched: list[Searched]) -> None:
    """Where there are several classes of interest, each counts by its size."""
    reached, area, covered = 0, 0.0, np.zeros(len(target), bool)
    for label, (found, rows, _) in zip(target.wanted, searched, strict=True):
        hits, positives = found.columns["count"], int(target.sizes[label])
        covered[rows] = True
        reached += int(np.count_nonzero(target.labels[rows] == label))
        if positives:
            misses = found.columns["antecedent_count"] - hits
            area += positives * roc_area(hits, misses, positives, len(target) - positives)
    wanted = max(int(target.sizes[target.wanted].sum()), 1)
    context.evaluation("coverage", np.count_nonzero(covered) / len(target))
    context.evaluation("target_coverage", reached / wanted)
    context.evaluation("roc_area", area / wanted)


def _rescored(
    context: Context, rows: ItemRows, sides: dict[str, pl.Series], positives: np.ndarray
) -> dict[str, np.ndarray]:
    """The search never saw these rows, so correcting for the subgroups at hand is enough."""
    hits, sizes = rows.counts(*sides.values()), rows.counts(sides["antecedent"])
    counts: dict[str, Any] = {"count": hits, "antecedent_count": sizes}
    counts |= {"consequent_count": positives, "rows": len(rows.data)}
    return {
        "holdout_count": hits,
        "holdout_antecedent_count": sizes,
        "holdout_confidence": context.measure("confidence")(counts),
        "holdout_wracc": context.measure("wracc")(counts),
        "holdout_p": holm(fisher_greater(**counts)),
    }


def _hint(conditions: Conditions) -> str:
    if not len(conditions):
        return "No subgroups: beside the target, no column tells one row from another."
    return (
        "No subgroup is above the base rate with these settings. "
        "Try a greater max_length, or lower thresholds."
    )
