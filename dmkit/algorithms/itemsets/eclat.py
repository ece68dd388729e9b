"""Eclat: depth first, by intersecting sets of rows."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from dmkit.algorithms.itemsets.tree import ItemsetTree, Nodes, ranked, ranks_by_code
from dmkit.kernels.eclat import branch
from dmkit.kernels.itemset_tree import DEEPEST
from dmkit.kernels.ranked_rows import Rows, rank_rows
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of
from dmkit.model.thresholds import frequent_count

REMEDY = "Raise min_support or min_count, or set max_length."


@dataclass(frozen=True, kw_only=True)
class Eclat:
    min_support: Decimal | None
    min_count: int | None
    max_length: int | None

    def run(self, context: Context, data: Baskets) -> Patterns:
        min_count = frequent_count(self.min_support, self.min_count, len(data))
        tree = frequent_itemsets(context, data, min_count, self.max_length)
        if not len(tree):
            context.note(
                f"No item is in {min_count:,} baskets: the commonest is in "
                f"{data.counts.max(initial=0):,}/{len(data):,}. Lower min_support or min_count."
            )
        return tree


def frequent_itemsets(
    context: Context,
    baskets: Baskets,
    min_count: int,
    max_length: int | None = None,
    codes: np.ndarray | None = None,
) -> ItemsetTree:
    """All frequent itemsets, or those made of the items with these codes."""
    tree = itemsets_up_to(context, baskets, context.max_patterns, min_count, max_length, codes)
    context.check_budget(context.max_patterns + 1 if tree is None else len(tree), REMEDY)
    assert tree is not None
    return tree


def itemsets_up_to(
    context: Context,
    baskets: Baskets,
    most: int,
    min_count: int,
    max_length: int | None = None,
    codes: np.ndarray | None = None,
) -> ItemsetTree | None:
    """`frequent_itemsets`, or None as soon as there prove to be more than `most`."""
    counts = baskets.counts
    if codes is not None:
        counts = counts * np.isin(np.arange(len(counts)), codes)
    code_of = ranked(counts, min_count)
    bounds = offsets_of(counts[code_of])
    ranks, holders = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.int32)
    rows = Rows(ranks, np.empty(len(baskets) + 1, np.int64), holders, bounds)
    rank_rows(*baskets.arrays, ranks_by_code(code_of, len(counts)), rows)
    depth = min(max_length or DEEPEST, DEEPEST)

    def search(room: int) -> Nodes | None:
        nodes = np.empty(room, np.int32), np.empty(room, np.uint8), np.empty(room, np.int32)
        size = 0
        for first in range(len(code_of)):
            if (size := branch(rows, first, min_count, depth, context.stop, *nodes, size)) < 0:
                return None
        return Nodes(*(each[:size].copy() for each in nodes))

    (nodes,) = context.map(search, [most])
    limits = {"min_count": min_count, "max_length": max_length}
    return nodes and ItemsetTree(baskets.items, len(baskets), code_of, nodes, limits)
