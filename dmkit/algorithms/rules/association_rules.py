"""Association rules from frequent itemsets."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from dmkit.algorithms.itemsets.miner import affordable
from dmkit.algorithms.itemsets.searching import Arrays, even_spans, trimmed, within_budget
from dmkit.algorithms.itemsets.tree import PIECE, ItemsetTree, tree_within
from dmkit.kernels.association_rules import LEFT, RIGHT, split
from dmkit.kernels.itemset_tree import DEEPEST, take_counts
from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset
from dmkit.model.patterns import Patterns
from dmkit.model.threads import side_by_side
from dmkit.model.thresholds import least_count, least_counts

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
        super().__init__(tree.items, None, tree.rows, size=len(wholes))
        self.tree = tree
        self.wholes, self.antecedents, self.consequents = wholes, antecedents, consequents

    @cached_property
    def frame(self) -> pl.DataFrame:
        tree, counts = self.tree, {name: np.empty(len(self), np.int32) for name in self._counted}
        sides = {"antecedent": self.antecedents, "consequent": self.consequents}

        def piece(start: int) -> pl.DataFrame:
            rows = slice(start, start + PIECE)
            for name, nodes in self._counted.items():
                take_counts(tree.nodes.counts, nodes[rows], counts[name][rows])
            return pl.DataFrame({name: tree.column(nodes[rows]) for name, nodes in sides.items()})

        pieces = side_by_side(piece, range(0, max(len(self), 1), PIECE), tree.threads)
        return pl.concat(pieces).hstack(pl.DataFrame(counts))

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


@dataclass(frozen=True, kw_only=True)
class AssociationRules:
    min_support: Decimal | None
    min_count: int | None
    min_confidence: Decimal
    max_length: int | None
    max_consequent: int | None
    antecedent_items: tuple[str, ...] | None
    consequent_items: tuple[str, ...] | None

    def guide(self, context: Context, data: Dataset) -> dict[str, Any]:
        """Spare the search the itemsets that no rule on the given items comes from."""
        left, right = self.antecedent_items, self.consequent_items
        if left and right:
            return {"only_items": sorted({*left, *right})}
        return (
            {"max_length": len(left) + self.max_consequent} if left and self.max_consequent else {}
        )

    def run(self, context: Context, data: Patterns) -> Patterns:
        count = least_count(self.min_support, data.rows) if self.min_support else self.min_count
        tree = tree_within(context, data, count, self.max_length)
        left, right = (
            data.items.codes(texts) if texts else None
            for texts in (self.antecedent_items, self.consequent_items)
        )
        rules = rules_of(context, tree, self.min_confidence, self.max_consequent, left, right)
        if not len(rules) and len(tree):
            context.note(_hint(tree, is_restricted=left is not None or right is not None))
        tree.forget_links()
        return rules


def _hint(tree: ItemsetTree, is_restricted: bool) -> str:
    if tree.max_length == 1:
        return "A rule has at least two items. Raise max_length."
    if tree.nodes.lengths.max() == 1:
        return (
            f"No two items are in {tree.min_count:,} rows together. Lower min_support or min_count."
        )
    if is_restricted:
        return "No rule has these items. Allow more, or lower min_confidence or the support."
    # A set's best rule has its rarest proper subset on the left.
    counts = tree.nodes.counts
    lefts = np.minimum.reduceat(counts[tree.subsets], tree.offsets[:-1])
    best = np.argmax(counts / lefts * (tree.nodes.lengths > 1))
    return (
        f"No rule reaches min_confidence: the best has {counts[best]:,}/{lefts[best]:,}. "
        "Lower min_confidence, min_support or min_count."
    )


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
    given = tree.lookup, *tree.nodes, tree.offsets, tree.subsets, sides, least, most
    branches, stop = tree.branches, context.stop

    def attempt(first: int, last: int, room: int) -> Arrays | None:
        rules = [np.empty(room, np.int32) for _ in range(3)]
        return trimmed(rules, split(*given, branches[first], branches[last], stop, *rules))

    found = within_budget(context, attempt, even_spans(context, branches), context.max_patterns)
    return TreeRules(tree, *affordable(context, found, _REMEDY))
