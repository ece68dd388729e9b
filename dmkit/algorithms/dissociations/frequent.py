"""What the methods that build on frequent itemsets have in common."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar

import numpy as np
import polars as pl

from dmkit.algorithms.itemsets.tree import ItemsetTree, tree_within
from dmkit.algorithms.itemsets.workable import workable_count
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import TaskError
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import frequent_count, least_count

_USUAL_SUPPORT = Decimal("0.01")
_ENOUGH_COMBINATIONS = 200


@dataclass(frozen=True, kw_only=True)
class OnItemsets:
    min_support: Decimal | None
    min_count: int | None
    max_length: int | None

    most_itemsets: ClassVar[int] = 5000
    """A support that is chosen from the data leaves no more than this."""

    def guide(self, context: Context, data: Baskets) -> dict[str, Any]:
        """The usual support; higher on dense data, and lower where it combines few items."""
        if self.min_support or self.min_count:
            return {}
        lowest = self.lowest_count(len(data))
        usual = max(lowest, least_count(_USUAL_SUPPORT, len(data)))
        count = workable_count(context, data, self.most_itemsets, self.max_length, usual)
        if count == usual > lowest:
            enough = int(np.count_nonzero(data.counts >= usual)) + _ENOUGH_COMBINATIONS
            most = min(enough, self.most_itemsets)
            count = min(count, workable_count(context, data, most, self.max_length, lowest))
        return {"min_count": count}

    def lowest_count(self, rows: int) -> int:
        """The least that a count chosen from the data may be."""
        return 2

    def inputs(self, context: Context, itemsets: Patterns) -> tuple[ItemsetTree, Baskets]:
        """The itemsets within this step's limits, and the baskets that they were counted on."""
        min_count = None
        if self.min_support or self.min_count:
            min_count = frequent_count(self.min_support, self.min_count, itemsets.rows)
        tree = tree_within(context, itemsets, min_count, self.max_length)
        if min_count is None:
            context.choose("min_count", tree.min_count)
        if not isinstance(context.data, Baskets):
            raise TaskError(
                "This step counts on the baskets that the itemsets came from, and these are not "
                "at hand. Mine the data."
            )
        return tree, context.data


def in_order(tree: ItemsetTree, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct nodes by fewer items and then item order, and where each given one went."""
    places = np.zeros(len(tree), np.int32)
    places[nodes] = 1
    distinct = np.flatnonzero(places)
    listed = pl.DataFrame({"length": tree.nodes.lengths[distinct], "items": tree.column(distinct)})
    order = listed.select(pl.arg_sort_by("length", pl.col("items").to_physical())).to_series()
    ordered = distinct[order.to_numpy()].astype(np.int32)
    places[ordered] = np.arange(len(ordered))
    return ordered, places.take(nodes)
