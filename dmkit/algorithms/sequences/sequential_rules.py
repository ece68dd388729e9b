"""Rules that say which event follows a sequence of events."""

from dataclasses import dataclass
from decimal import Decimal

import polars as pl

from dmkit.algorithms.sequences.matching import counts_on
from dmkit.model.contract import Context
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class SequentialRules:
    """Splits each sequential pattern before its last event."""

    min_confidence: Decimal

    def run(self, context: Context, data: Patterns) -> Patterns:
        events = pl.col("events")
        longer = data.frame.filter(events.list.len() > 1)
        sides = longer.select(
            antecedent=events.list.head(events.list.len() - 1),
            consequent=events.list.last(),
            count="count",
        )
        rules = data.with_frame(
            sides.with_columns(
                antecedent_count=_counts(context, data, sides["antecedent"]),
                consequent_count=_counts(context, data, longer["events"].list.tail(1)),
            )
        )
        confidence = context.measure("confidence")
        is_kept = confidence.reaches(self.min_confidence, rules.counts)
        if not len(rules):
            context.note("No frequent pattern has two events. Lower min_support or min_count.")
        elif not is_kept.any():
            best = confidence(rules.counts).max()
            context.note(f"The highest confidence is {best:.3g}. Lower min_confidence.")
        return rules.with_frame(rules.frame.filter(is_kept))


def _counts(context: Context, patterns: Patterns, events: pl.Series) -> pl.Series:
    """Each side of a frequent pattern is frequent, so only a selection of patterns lacks some."""
    known = patterns.frame.select("events", "count")
    counts = events.to_frame("events").join(known, "events", "left", maintain_order="left")["count"]
    if counts.has_nulls():
        return pl.Series(counts_on(context, patterns, context.data, events))
    return counts
