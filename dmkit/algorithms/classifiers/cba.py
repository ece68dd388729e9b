"""CBA: class association rules, of which database coverage makes an ordered list."""

from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.classifiers.entropy_cuts import entropy_cuts
from dmkit.algorithms.classifiers.folds import cross_validate
from dmkit.algorithms.classifiers.prediction import Ballot
from dmkit.algorithms.preparation.columns import cells_between
from dmkit.algorithms.subgroups.conditions import Attribute, Conditions, RowSets
from dmkit.algorithms.subgroups.targets import Target
from dmkit.kernels.class_rules import cover_rows, find_class_rules
from dmkit.model.contract import Context
from dmkit.model.datasets import Table
from dmkit.model.errors import TaskError
from dmkit.model.items import Item
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of
from dmkit.model.thresholds import frequent_count, least_counts


class _Kept(NamedTuple):
    """The rules that database coverage keeps, with the rows of each class that each covers."""

    antecedents: list[np.ndarray]
    labels: np.ndarray
    covered: np.ndarray
    removed: np.ndarray
    candidates: int


@dataclass(frozen=True, kw_only=True)
class Cba:
    """Liu, Hsu and Ma (1998), with their builder M1 and without pessimistic pruning."""

    target: str
    min_support: Decimal | None
    min_count: int | None
    min_confidence: Decimal
    max_length: int | None
    folds: int | None

    def run(self, context: Context, data: Table) -> Patterns:
        if self.max_length == 1:
            raise TaskError("max_length counts the class too, so cba needs at least 2.")
        target = Target.of(data, self.target, context)
        classifier, errors = self._learn(context, target, tells=True)
        context.evaluation("training_accuracy", 1 - errors / len(target))
        context.note(Ballot.of(classifier).remark)
        if not len(classifier):
            context.note(
                "No rule is frequent and confident enough. Lower min_support or min_confidence."
            )
        if self.folds:
            cross_validate(context, target, self.folds, lambda part: self._learn(context, part)[0])
        return classifier

    def _learn(self, context: Context, target: Target, tells: bool = False) -> tuple[Patterns, int]:
        """The classifier, and how many training rows it gets wrong."""
        least = frequent_count(self.min_support, self.min_count, len(target))
        numeric = partial(_intervals, labels=target.labels, min_count=least)
        conditions = Conditions.of(target, numeric, context=context if tells else None)
        longest = max(min((self.max_length or 2**62) - 1, len(conditions.choices)), 1)
        job = partial(self._kept, longest, least, context.max_patterns, context.stop)
        (kept,) = context.map(job, [conditions.row_sets(target.labels, len(target.classes))])
        context.check_budget(kept.candidates, "Raise min_support, or lower max_length.")

        left = target.sizes - kept.removed.cumsum(axis=0)
        wrong = kept.removed.sum(axis=1) - kept.removed[np.arange(len(left)), kept.labels]
        errors = wrong.cumsum() + left.sum(axis=1) - left.max(axis=1)
        size = int(errors.argmin()) + 1 if len(errors) else 0
        rest = left[size - 1] if size and left[size - 1].any() else target.sizes

        labels, votes, antecedents = (
            kept.labels[:size],
            kept.covered[:size],
            kept.antecedents[:size],
        )
        codes = np.concatenate([np.empty(0, np.int64), *antecedents])
        offsets = offsets_of(np.array([len(each) for each in antecedents], np.int64))
        items, sides = conditions.rules(codes, offsets, target.classes, labels)
        classifier = Ballot("first", target.names, votes, rest).on(items, sides, target)
        return classifier, int(errors.min() if size else len(target) - rest.max())

    def _kept(
        self, longest: int, least: int, budget: int, stop: np.ndarray, row_sets: RowSets
    ) -> _Kept:
        sets, starts, rows = row_sets.sets, row_sets.starts, len(row_sets.grid[0])
        confident = least_counts(self.min_confidence, rows)
        codes, rules, candidates = find_class_rules(
            sets, starts, longest, least, confident, budget, stop
        )
        lengths, labels, counts, sizes = rules.reshape(-1, 4)[
            : 0 if candidates > budget else None
        ].T.copy()
        offsets, order = offsets_of(lengths), np.lexsort((lengths, -counts, -counts / sizes))
        kept = cover_rows(sets, starts, (codes, offsets), labels, order, stop)
        kept = kept.reshape(-1, 2 * len(starts) - 1)
        antecedents = [codes[offsets[rule] : offsets[rule + 1]] for rule in kept[:, 0]]
        return _Kept(antecedents, labels[kept[:, 0]], kept[:, 1::2], kept[:, 2::2], candidates)


def _intervals(column: pl.Series, labels: np.ndarray, min_count: int) -> Attribute:
    """Large data may have thousands of intervals, but few that are frequent."""
    name, values = column.name, column.to_numpy()
    cuts = entropy_cuts(values, labels)
    cells, ends = cells_between(cuts, values), [None, *cuts.tolist(), None]
    frequent = np.flatnonzero(np.bincount(cells + 1)[1:] >= min_count).tolist() if len(cuts) else []
    conditions = [(Item(name, lower=ends[i], upper=ends[i + 1]), i, i) for i in frequent]
    return Attribute(cells, len(cuts) + 1, conditions)
