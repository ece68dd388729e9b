"""What the four itemset miners share. They differ only in how they find the tree."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TypeVar

import numpy as np

from dmkit.algorithms.itemsets.searching import Search
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.kernels.itemset_tree import drop_covered
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import frequent_count

Found = TypeVar("Found")

REMEDY = "Raise min_support or min_count, or set max_length."


def affordable(context: Context, found: Found | None, remedy: str = REMEDY) -> Found:
    """What a search has found, unless it went past the budget."""
    if found is None:
        context.check_budget(context.max_patterns + 1, remedy)
    assert found is not None
    return found


@dataclass(frozen=True, kw_only=True)
class Miner(ABC):
    min_support: Decimal | None
    min_count: int | None
    max_length: int | None
    kind: str
    only_items: tuple[str, ...] | None

    def run(self, context: Context, data: Baskets) -> Patterns:
        min_count = frequent_count(self.min_support, self.min_count, len(data))
        codes = data.items.codes(self.only_items) if self.only_items else None
        search = Search(context, data, min_count, self.max_length, codes)
        if self.kind == "all":
            itemsets: Patterns = affordable(context, self.tree(search, context.max_patterns))
        else:
            itemsets = self.condensed(search)
        if not len(search.code_of):
            context.note(
                f"No item is in {min_count:,} baskets: the commonest is in "
                f"{search.counts.max(initial=0):,}/{len(data):,}. Lower min_support or min_count."
            )
        elif not len(itemsets):
            context.note(f"Every {self.kind} itemset is longer than max_length. Raise it.")
        return itemsets

    @abstractmethod
    def tree(self, search: Search, most: int) -> ItemsetTree | None:
        """All frequent itemsets, or None as soon as there prove to be more than `most`."""

    def condensed(self, search: Search) -> Patterns:
        """The closed or the maximal itemsets, picked from all.

        Whether the longest are such shows in the sets of one more item.
        """
        context, longest = search.context, search.max_length
        longer = replace(search, max_length=longest and longest + 1)
        remedy = f"{REMEDY} Or use eclat, which finds {self.kind} itemsets without all the others."
        tree = affordable(context, self.tree(longer, context.max_patterns), remedy)
        kept = tree.nodes.lengths <= search.thresholds[1]
        drop_covered(tree.nodes.counts, tree.offsets, tree.subsets, self.kind == "maximal", kept)
        frame = tree.rows_of(np.flatnonzero(kept))
        return Patterns(tree.items, frame, tree.rows, search.limits | {"kind": self.kind})
