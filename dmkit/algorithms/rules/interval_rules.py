"""Rules that are accepted by an interval on their confidence, not by the confidence itself."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from dmkit.algorithms.itemsets.tree import tree_within
from dmkit.algorithms.rules.association_rules import rules_of
from dmkit.algorithms.rules.sides import ONE_CONSEQUENT, side_codes
from dmkit.algorithms.significance import INTERVALS, critical_value
from dmkit.model.contract import Context
from dmkit.model.ordering import best_first
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import frequent_count


@dataclass(frozen=True, kw_only=True)
class IntervalRules:
    """Teng's own test is `accept="plausible"` with `interval="normal"`."""

    min_support: Decimal | None
    min_count: int | None
    min_confidence: Decimal
    level: Decimal
    interval: str
    accept: str
    max_length: int | None
    antecedent_items: tuple[str, ...] | None
    consequent_items: tuple[str, ...] | None

    def run(self, context: Context, data: Patterns) -> Patterns:
        min_count = frequent_count(self.min_support, self.min_count, data.rows)
        tree = tree_within(context, data, min_count, self.max_length)
        wanted = float(self.min_confidence)
        spread = critical_value(self.level) * math.sqrt(wanted * (1 - wanted))
        is_assured = self.accept == "assured"
        # No antecedent has fewer rows than min_count, so none is allowed more than this.
        allowance = 0 if is_assured else math.ceil(1000 * spread / math.sqrt(min_count))
        least = max(Fraction(self.min_confidence) - Fraction(allowance, 1000), Fraction(0))
        sides = side_codes(data.items, None, self.antecedent_items, self.consequent_items)
        rules = rules_of(context, tree, least, 1, *sides)
        hits, covered = (np.asarray(rules.counts[name]) for name in ("count", "antecedent_count"))
        lower, upper = INTERVALS[self.interval](hits, covered, self.level)
        kept = (
            lower >= wanted if is_assured else hits / covered > wanted - spread / np.sqrt(covered)
        )
        if not kept.any() and len(tree):
            context.note("No rule was accepted. Lower min_confidence or level, or min_count.")
        frame = rules.take(kept).frame
        order = best_first(frame.select("antecedent", "consequent"), lower[kept])
        frame = frame.with_columns(confidence_lower=lower[kept], confidence_upper=upper[kept])
        return Patterns(data.items, frame[order], data.rows, ONE_CONSEQUENT)
