"""Recommendation itemsets: a few items that go with one, and lead on to different things."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl

from dmkit.algorithms.counting import transposed
from dmkit.algorithms.dissociations.frequent import OnItemsets
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten


@dataclass(frozen=True, kw_only=True)
class RecommendationItemsets(OnItemsets):
    context_item: str
    history: tuple[str, ...] | None
    size: int
    min_relevance: Decimal

    def run(self, context: Context, data: Patterns) -> Patterns:
        tree, baskets = self.inputs(context, data)
        (code,) = baskets.items.codes([self.context_item])
        joint_counts = _counts_beside(baskets, code)
        is_candidate = joint_counts > math.floor(Fraction(self.min_relevance) * tree.rows)
        is_candidate &= baskets.counts >= tree.min_count
        is_candidate[[code, *self._known_history(context, baskets)]] = False
        # In order of preference among equal covering sets.
        candidates = np.flatnonzero(is_candidate)
        candidates = candidates[np.argsort(-joint_counts[candidates], kind="stable")]
        picks, covering_sizes = _picks(tree, candidates, min(self.size, len(candidates)))
        if len(picks) < self.size and len(tree):
            context.note(
                f"Frequent items that go with {self.context_item} and are not in the history: "
                f"{len(picks) or 'none'}. For more, lower min_relevance, min_support or min_count."
            )
        columns = {
            "items": tree.items.column(picks, np.arange(len(picks) + 1)),
            "count": baskets.counts[picks],
            "covering_size": covering_sizes,
            "joint_count": joint_counts[picks],
            "relevance": joint_counts[picks] / tree.rows,
        }
        return Patterns(tree.items, pl.DataFrame(columns), tree.rows)

    def _known_history(self, context: Context, baskets: Baskets) -> np.ndarray:
        history = pl.Series(self.history or (), dtype=pl.String)
        is_known = history.is_in(baskets.items.texts.implode())
        if not is_known.all():
            strangers = history.filter(~is_known)
            listed = ", ".join(map(repr, strangers.head(5))) + ", ..." * (len(strangers) > 5)
            context.note(f"The data lacks these items of the history: {listed}.")
        return baskets.items.codes(history.filter(is_known))


def _counts_beside(baskets: Baskets, code: int) -> np.ndarray:
    """How many baskets hold each item together with this one."""
    codes, offsets = baskets.arrays
    return baskets.take(np.searchsorted(offsets, np.flatnonzero(codes == code), "right") - 1).counts


def _picks(tree: ItemsetTree, candidates: np.ndarray, size: int) -> np.ndarray:
    """A row with the picks, and one with the size that each one's covering set had."""
    holders, bounds = transposed(tree.codes.astype(np.int32), tree.offsets, len(tree.items))
    # Each itemset of an item gives it a context, but for the item alone. A pick ends at -1.
    covering_sizes, is_left = np.diff(bounds) - 1, np.ones(len(tree), bool)
    picks = np.empty((2, size), np.int64)
    for place in range(size):
        pick = candidates[covering_sizes[candidates].argmax()]
        picks[:, place] = pick, covering_sizes[pick]
        nodes = holders[bounds[pick] : bounds[pick + 1]]
        nodes = nodes[is_left[nodes]]
        is_left[nodes] = False
        covering_sizes -= np.bincount(flatten(tree.column(nodes))[0], minlength=len(tree.items))
    return picks
