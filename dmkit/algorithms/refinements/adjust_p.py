"""Fisher's test for each rule, corrected for the whole search by Webb's layered bound."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms import significance
from dmkit.algorithms.rules.sides import side_codes
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class AdjustP:
    alpha: Decimal | None

    def run(self, context: Context, data: Patterns) -> Patterns:
        rules = data.frame
        if "adjusted_p" not in rules:
            lengths = (rules["antecedent"].list.len() + rules["consequent"].list.len()).to_numpy()
            candidates = _candidates(context, data, int(lengths.max(initial=2)))
            p_values = significance.fisher_greater(**data.counts)
            adjusted = significance.layered(p_values, candidates[lengths], _layers(context, data))
            rules = rules.with_columns(adjusted_p=adjusted)
        if self.alpha is not None:
            significant = rules.filter(pl.col("adjusted_p") <= float(self.alpha))
            context.dropped(len(rules) - len(significant), "rules that chance could explain")
            rules = significant
        return data.with_frame(rules)


def _layers(context: Context, rules: Patterns) -> int:
    """The lengths that a rule could have had. Without a limit, none is longer than a basket."""
    longest = context.earlier.get("max_length")
    if longest is None and isinstance(context.data, Baskets):
        longest = int(np.diff(context.data.arrays[1]).max())
    groups = len(np.unique(rules.items.groups))
    return max(min(longest or groups, groups) - 1, 1)


def _candidates(context: Context, rules: Patterns, longest: int) -> np.ndarray:
    """How many rules of each length the search could have found, frequent or not."""
    search = context.earlier
    named = (search.get(name) for name in ("target", "antecedent_items", "consequent_items"))
    groups = rules.items.groups
    whole, left, right = (
        significance.combinations(np.bincount(each), longest)
        for each in (groups, *(groups[codes] for codes in side_codes(rules.items, *named)))
    )
    widest = search.get("max_consequent", rules.facts.get("max_consequent")) or longest
    candidates = np.zeros(longest + 1)
    for length in range(2, longest + 1):
        for size in range(1, min(widest, length - 1) + 1):
            # Exact where both sides are free, and where no attribute may stand on both.
            splits = whole[length] * math.comb(length, size)
            candidates[length] += min(splits, left[length - size] * right[size])
    return candidates
