"""Eclat: depth first, on the sets of rows that hold each item.

A prefix's rows are lists while that is cheaper, and bits from then on. Closed and maximal
itemsets are found directly.
"""

from dataclasses import dataclass

import numpy as np

from dmkit.algorithms.itemsets.closed import closed_itemsets
from dmkit.algorithms.itemsets.miner import Miner, affordable
from dmkit.algorithms.itemsets.searching import Search
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.kernels import eclat
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.hierarchy import has_groups
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class Eclat(Miner):
    def tree(self, search: Search, most: int) -> ItemsetTree | None:
        return search.depth_first(eclat.search, search.rows, most)

    def condensed(self, search: Search) -> Patterns:
        if has_groups(search.baskets.items):  # A closure would take in every ancestor.
            return super().condensed(search)
        return affordable(search.context, closed_itemsets(search, self.kind))


def frequent_itemsets(
    context: Context,
    baskets: Baskets,
    min_count: int,
    max_length: int | None = None,
    codes: np.ndarray | None = None,
) -> ItemsetTree:
    """All frequent itemsets, or those made of the items with these codes."""
    tree = itemsets_up_to(context, baskets, context.max_patterns, min_count, max_length, codes)
    return affordable(context, tree)


def itemsets_up_to(
    context: Context,
    baskets: Baskets,
    most: int,
    min_count: int,
    max_length: int | None = None,
    codes: np.ndarray | None = None,
) -> ItemsetTree | None:
    """`frequent_itemsets`, or None as soon as there prove to be more than `most`."""
    search = Search(context, baskets, int(min_count), max_length, codes)
    return search.depth_first(eclat.search, search.rows, most)
