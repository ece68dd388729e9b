"""Association rules from frequent itemsets."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl

from dmkit.algorithms.itemsets.tree import ItemsetTree, tree_within
from dmkit.kernels.association_rules import LEFT, RIGHT, split
from dmkit.kernels.itemset_tree import DEEPEST
from dmkit.model.contract import Context
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import frequent_count, least_counts

_REMEDY = "Raise min_confidence, min_support or min_count, or lower max_length or max_consequent."


class TreeRules(Patterns):
    """Rules as int32 nodes of a tree: each one's `wholes`, `antecedents` and `consequents`."""

    def __init__(
        self,
        tree: ItemsetTree,
        wholes: np.ndarray,
        antecedents: np.ndarray,
        consequents: np.ndarray,
    ) -> None:
        super().__init__(tree.items, self._expanded, tree.rows, size=len(wholes))
        self.tree = tree
        self.wholes, self.antecedents, self.consequents = wholes, antecedents, consequents

    @property
    def counts(self) -> dict[str, np.ndarray | int]:
        """What a measure is computed from, without expanding the rules."""
        return {name: self.tree.nodes.counts[nodes] for name, nodes in self._counted.items()} | {
            "rows": self.rows
        }

    def take(self, rows: np.ndarray) -> "TreeRules":
        """The rules at these positions, or under this mask."""
        return TreeRules(self.tree, *(nodes[rows] for nodes in self._counted.values()))

    @property
    def _counted(self) -> dict[str, np.ndarray]:
        return {
            "count": self.wholes,
            "antecedent_count": self.antecedents,
            "consequent_count": self.consequents,
        }

    def _expanded(self) -> pl.DataFrame:
        sides = {"antecedent": self.antecedents, "consequent": self.consequents}
        columns = {name: self.tree.column(nodes) for name, nodes in sides.items()}
        counts = {name: self.tree.nodes.counts[nodes] for name, nodes in self._counted.items()}
        return pl.DataFrame(columns | counts)


@dataclass(frozen=True, kw_only=True)
class AssociationRules:
    min_support: Decimal | None
    min_count: int | None
    min_confidence: Decimal
    max_length: int | None
    max_consequent: int | None
    antecedent_items: tuple[str, ...] | None
    consequent_items: tuple[str, ...] | None

    def run(self, context: Context, data: Patterns) -> Patterns:
        has_support = self.min_support or self.min_count
        min_count = has_support and frequent_count(self.min_support, self.min_count, data.rows)
        tree = tree_within(context, data, int(min_count or 0), self.max_length)
        left, right = (
            data.items.codes(texts) if texts else None
            for texts in (self.antecedent_items, self.consequent_items)
        )
        rules = rules_of(context, tree, self.min_confidence, self.max_consequent, left, right)
        if not len(rules) and len(tree):
            context.note("No rule was found. Lower min_confidence, min_support or min_count.")
        return rules


def rules_of(
    context: Context,
    tree: ItemsetTree,
    min_confidence: Decimal | Fraction,
    max_consequent: int | None = 1,
    antecedent_codes: np.ndarray | None = None,
    consequent_codes: np.ndarray | None = None,
) -> TreeRules:
    """The rules that reach a confidence, in the order of their itemsets.

    The codes, where given, are of the only items that may stand on each side.
    """
    sides = np.zeros(len(tree.code_of), np.uint8)
    for side, codes in ((LEFT, antecedent_codes), (RIGHT, consequent_codes)):
        sides[slice(None) if codes is None else np.isin(tree.code_of, codes)] |= side
    least = least_counts(min_confidence, int(tree.nodes.counts[:1].sum()))
    most = min(max_consequent or DEEPEST, DEEPEST)

    def search(room: int) -> np.ndarray | None:
        rules = np.empty((room, 3), np.int32)
        arrays = (tree.lookup, *tree.nodes, tree.offsets, tree.subsets, sides, least)
        size = split(*arrays, most, 0, len(tree), context.stop, rules)
        return None if size < 0 else rules[:size].T.copy()

    (rules,) = context.map(search, [context.max_patterns])
    context.check_budget(context.max_patterns + 1 if rules is None else 0, _REMEDY)
    assert rules is not None
    return TreeRules(tree, *rules)
