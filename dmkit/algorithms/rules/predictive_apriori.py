"""PredictiveApriori: the rules with the best expected confidence, with no threshold to set."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows, data_behind
from dmkit.algorithms.itemsets.eclat import frequent_itemsets
from dmkit.algorithms.itemsets.tree import ItemsetTree, tree_within
from dmkit.algorithms.rules.association_rules import TreeRules, rules_of
from dmkit.algorithms.rules.predictive_accuracy import accuracy, merit, prior_of
from dmkit.algorithms.rules.redundancy import is_outdone
from dmkit.algorithms.rules.sides import side_codes
from dmkit.kernels.itemset_tree import DEEPEST
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.ordering import best_first
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import least_count

_LEAST_COUNT = 2
_STEP = 0.7
_FIRST_ITEMSETS = 500
_GRID = 32


class _Found(NamedTuple):
    """The best rules, the count that was searched down to, and the least that could matter."""

    rules: pl.DataFrame
    searched: int
    needed: int


@dataclass(frozen=True, kw_only=True)
class PredictiveApriori:
    """Lowers the count until not even a perfect rule with fewer rows could be among the best.

    `guide` finds that count for the itemset miner beneath. Unlike Weka's, the prior is drawn
    without bias and the search is exact.
    """

    top: int | None
    max_length: int | None
    target: str | None
    min_support: Decimal | None
    min_count: int | None

    def guide(self, context: Context, data: Baskets) -> dict[str, Any]:
        if self.min_support or self.min_count:
            return {}
        counter = ItemRows(data, data.items, context)
        mine = partial(frequent_itemsets, context, data, max_length=self.max_length)
        commonest = int(data.counts.max(initial=0))
        found = self._search(context, counter, self._prior(context, counter), mine, commonest, 0)
        return {"min_count": found.needed}

    def run(self, context: Context, data: Patterns) -> Patterns:
        min_count = least_count(self.min_support, data.rows) if self.min_support else self.min_count
        tree = tree_within(context, data, min_count, self.max_length)
        counter = ItemRows(data_behind(context), data.items, context)
        prior = self._prior(context, counter)
        within = partial(tree.within, max_length=None)
        commonest = int(tree.nodes.counts.max(initial=0))
        found = self._search(context, counter, prior, within, commonest, tree.min_count)
        if found.needed < found.searched:
            context.bound_reached(
                f"Rules in fewer than {found.searched:,} rows were not searched, and some might be "
                "among the best. Mine the data without min_count to search them."
            )
        if not len(found.rules):
            context.note(f"No two items that could make a rule share {found.searched:,} rows.")
        elif len(found.rules) == self.top:
            context.bound_reached(f"Kept the best {self.top:,} rules by predictive accuracy (top).")
        column = accuracy(found.rules["merit"].to_numpy())
        rules = found.rules.drop("merit").with_columns(predictive_accuracy=column)
        return Patterns(data.items, rules, data.rows, {"prior": prior.round(15).tolist()})

    def _prior(self, context: Context, counter: ItemRows) -> np.ndarray:
        return prior_of(counter, min(self.max_length or DEEPEST, DEEPEST), context.seed)

    def _search(
        self,
        context: Context,
        counter: ItemRows,
        prior: np.ndarray,
        itemsets: Callable[[int], ItemsetTree],
        count: int,
        floor: int,
    ) -> _Found:
        """Search ever lower counts, from below `count` down to `floor` at most."""
        sides, floor = side_codes(counter.items, self.target), max(floor, _LEAST_COUNT)
        least, needed, enough = -np.inf, _LEAST_COUNT, _FIRST_ITEMSETS

        def perfect(rows: int) -> float:
            return merit(prior, np.array([rows]), np.array([rows]))[0]

        while True:
            count = max(int(count * _STEP), needed, floor)
            tree = itemsets(count)
            if len(tree) < enough and count > max(needed, floor):
                continue  # Too few new itemsets to be worth making rules of.
            enough = 3 * len(tree)
            confidence = _least_confidence(prior, tree, least)
            rules = rules_of(context, tree, confidence, None, *sides)
            # With a target, no consequent can take another item.
            best = self._best(counter, prior, rules if self.target else rules.take(_is_full(rules)))
            if len(best) == self.top:
                least = best["merit"][-1]
                needed = bisect_left(range(tree.rows), least, _LEAST_COUNT, key=perfect)
            if count <= max(needed, floor):
                return _Found(best, count, needed)

    def _best(self, counter: ItemRows, prior: np.ndarray, rules: TreeRules) -> pl.DataFrame:
        """The best that no smaller antecedent matches. Only as many are checked as it takes."""
        counts = rules.counts
        merits = merit(prior, np.asarray(counts["count"]), np.asarray(counts["antecedent_count"]))
        size = self.top or len(rules)
        while True:
            size = min(4 * size, len(rules))
            leading = merits >= (np.partition(merits, -size)[-size] if size else np.inf)
            frame = rules.take(leading).frame.with_columns(merit=merits[leading])
            as_good = partial(_is_as_good, prior, merits[leading])
            frame = frame.filter(~is_outdone(counter, frame, as_good))
            if leading.all() or len(frame) >= (self.top or 0):
                sides = frame.select("antecedent", "consequent")
                return frame[best_first(sides, frame["merit"].to_numpy(), top=self.top)]


def _is_as_good(
    prior: np.ndarray, merits: np.ndarray, own: np.ndarray, hits: np.ndarray, covered: np.ndarray
) -> np.ndarray:
    return merit(prior, hits, covered) >= merits[own]


def _is_full(rules: TreeRules) -> np.ndarray:
    """Where the consequent can take no further item without the rule losing a row."""
    tree = rules.tree
    lengths, counts = tree.nodes.lengths, tree.nodes.counts
    subsets = tree.subsets[np.repeat(lengths > 1, lengths)]
    whole_counts = np.repeat(counts[lengths > 1], lengths[lengths > 1])
    is_full = np.ones(len(tree), bool)
    is_full[subsets[counts[subsets] == whole_counts]] = False
    return is_full[rules.wholes]


def _least_confidence(prior: np.ndarray, tree: ItemsetTree, least: float) -> Fraction:
    """A confidence that every rule of this tree has whose merit is at least `least`."""
    if least == -np.inf or not len(tree):
        return Fraction(0)
    covered = np.geomspace(tree.min_count, tree.nodes.counts.max(), _GRID).round().astype(np.int64)
    low, high = np.zeros_like(covered), covered
    while (low < high).any():
        middle = (low + high) // 2
        is_enough = merit(prior, middle, covered) >= least
        low, high = np.where(is_enough, low, middle + 1), np.where(is_enough, middle, high)
    # More rows allow no fewer misses, so each count of the grid speaks for those just below it.
    misses = (covered - high)[1:]
    return Fraction(max(int(((covered[:-1] - misses) * 1000 // covered[:-1]).min()), 0), 1000)
