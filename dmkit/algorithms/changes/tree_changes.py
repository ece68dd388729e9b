"""Changes between the decision trees of two periods, after Kim, Song, Kim and Kim (2005)."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.changes.gain_ratio_trees import Attribute, Path, TreeGrower
from dmkit.algorithms.changes.period_rules import SIDES, pooled
from dmkit.algorithms.changes.periods import Periods
from dmkit.algorithms.changes.rule_changes import RuleChanges
from dmkit.algorithms.classifiers.entropy_cuts import entropy_cuts
from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.preparation.columns import (
    cells_between,
    cells_of,
    quantile_cuts,
    without_identifiers,
)
from dmkit.algorithms.subgroups.targets import Target
from dmkit.model.contract import Context
from dmkit.model.datasets import Table
from dmkit.model.items import Item, Items
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import frequent_count

Rule = tuple[list[Item], list[Item]]


@dataclass(frozen=True, kw_only=True)
class TreeChanges:
    """Each path to a leaf is a rule for the leaf's commonest class."""

    target: str
    trees: str
    bins: int
    min_support: Decimal | None
    min_count: int | None
    max_length: int | None
    matching_threshold: Decimal
    alpha: Decimal

    def run(self, context: Context, data: Table) -> Patterns:
        target = Target.of(data, self.target, context)
        periods = Periods.of(context, target.table, pair=True)
        columns = without_identifiers(context, target.table.frame.drop(target.column))
        attributes = [self._attribute(columns[name], target) for name in sorted(columns.columns)]
        grown: list[list[Rule]] = []
        starts: list[Path] = [{}]
        for label in periods.labels:
            rows = (target.table.about["period"] == label).arg_true().to_numpy()
            min_count = max(frequent_count(self.min_support, self.min_count, len(rows)), 2)
            room = (self.max_length or len(attributes) + 1) - 1
            grower = TreeGrower(attributes, target.labels, min_count, room)
            leaves = [leaf for start in starts for leaf in grower.leaves(rows, start)]
            grown.append(
                [_rule(grower, target, p, r) for p, r in leaves if p and len(r) >= min_count]
            )
            if not grown[-1]:
                context.note(f"No column tells the classes apart in the period {label}.")
            if self.trees == "same":
                starts = [path for path, _ in leaves]
        items = Items.of(
            item for rules in grown for rule in rules for side in rule for item in side
        )
        parts = [ItemRows(part, items).baskets for part in periods.parts]
        rules = pooled(context, [_frame(items, each) for each in grown], parts, self.max_length)
        conditions = np.array([len(target.classes), *(each.conditions for each in attributes)])
        comparison = RuleChanges(matching_threshold=self.matching_threshold, alpha=self.alpha)
        return comparison.changes(context, rules, rules.after, conditions)

    def _attribute(self, column: pl.Series, target: Target) -> Attribute:
        """Cuts come from the rows of both periods together, so that conditions can be equal."""
        if isinstance(column.dtype, pl.Enum):
            values = column.dtype.categories.to_list()
            return Attribute(column.name, cells_of(column), values=values)
        numbers = column.to_numpy()
        cuts = np.union1d(quantile_cuts(column, self.bins), entropy_cuts(numbers, target.labels))
        return Attribute(column.name, cells_between(cuts, numbers), cuts=cuts.tolist())


def _rule(grower: TreeGrower, target: Target, path: Path, rows: np.ndarray) -> Rule:
    conditions = [grower.attributes[each].condition(levels) for each, levels in path.items()]
    return conditions, [target.classes[np.bincount(target.labels[rows]).argmax()]]


def _frame(items: Items, rules: list[Rule]) -> pl.DataFrame:
    texts = [[sorted(item.text for item in side) for side in rule] for rule in rules]
    return pl.DataFrame(texts, dict.fromkeys(SIDES, pl.List(items.dtype)), orient="row")
