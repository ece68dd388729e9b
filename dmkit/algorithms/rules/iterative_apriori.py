"""Apriori as Weka runs it: lower the support until there are enough rules."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from dmkit.algorithms.itemsets.eclat import frequent_itemsets
from dmkit.algorithms.itemsets.tree import ItemsetTree, tree_within
from dmkit.algorithms.rules.association_rules import TreeRules, rules_of
from dmkit.algorithms.rules.sides import side_codes
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import TaskError
from dmkit.model.ordering import best_first
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import least_count


@dataclass(frozen=True, kw_only=True)
class IterativeApriori:
    """`guide` lowers the support, and the itemset miner beneath then runs at the final one."""

    top: int | None
    min_confidence: Decimal
    delta: Decimal
    upper_support: Decimal
    lower_support: Decimal
    quality: str
    min_quality: Decimal | None
    target: str | None
    max_length: int | None
    min_support: Decimal | None
    min_count: int | None

    def guide(self, context: Context, data: Baskets) -> dict[str, Any]:
        if self.min_support or self.min_count:
            return {}
        for _, count in self._supports(len(data)):
            tree = frequent_itemsets(context, data, count, self.max_length)
            if self.top and len(self._rules(context, tree)) >= self.top:
                break
        return {"min_count": count}

    def run(self, context: Context, data: Patterns) -> Patterns:
        min_count = least_count(self.min_support, data.rows) if self.min_support else self.min_count
        tree = tree_within(context, data, min_count, self.max_length)
        rules = self._rules(context, tree)
        counts = np.asarray(rules.counts["count"])
        for support, count in self._supports(data.rows):
            if count < tree.min_count:  # The itemsets were given, and end here.
                support, count = Fraction(tree.min_count, data.rows), tree.min_count
                break
            if self.top and (counts >= count).sum() >= self.top:
                break
        context.evaluation("final_support", float(support))
        rules, measure = rules.take(counts >= count), context.measure(self.quality)
        merits = measure.sign * measure(rules.counts), counts[counts >= count]
        order = best_first(rules.frame.select("antecedent", "consequent"), *merits, top=self.top)
        if len(order) < len(rules):
            context.bound_reached(f"Kept the best {len(order):,} of {len(rules):,} rules (top).")
        elif len(order) < (self.top or 1):
            context.note(
                f"There are {len(order):,} rules at a support of {float(support):g}. "
                "For more, lower lower_support, min_confidence or min_quality."
            )
        return rules.with_frame(rules.frame[order])

    def _supports(self, rows: int) -> Iterator[tuple[Fraction, int]]:
        """Each support in turn with its count, but for those that repeat a count."""
        if self.lower_support > self.upper_support:
            raise TaskError("lower_support must not exceed upper_support.")
        support, lower, before = Fraction(self.upper_support), Fraction(self.lower_support), 0
        while not before or support > lower:
            support = max(support - Fraction(self.delta), lower)
            count = max(least_count(support, rows) if self.target else _rounded(support * rows), 1)
            if count != before or support == lower:
                yield support, (before := count)

    def _rules(self, context: Context, tree: ItemsetTree) -> TreeRules:
        confidence = self.min_confidence
        if self.min_quality is not None:
            confidence = min(self.min_quality, Decimal(1)) * (self.quality == "confidence")
        sides = side_codes(tree.items, self.target)
        rules = rules_of(context, tree, max(confidence, Decimal(0)), None, *sides)
        kept = np.asarray(rules.counts["count"]) <= _rounded(
            Fraction(self.upper_support) * tree.rows
        )
        if self.min_quality is not None:
            kept &= context.measure(self.quality).reaches(self.min_quality, rules.counts)
        return rules.take(kept)


def _rounded(count: Fraction) -> int:
    return math.floor(count + Fraction(1, 2))
