"""Sequential patterns and rules, counted on other sequences."""

import numpy as np
import polars as pl

from dmkit.algorithms.rows import Masks
from dmkit.algorithms.sequences.matching import counts_on, holders
from dmkit.algorithms.sequences.search import counted
from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten


def patterns(context: Context, found: Patterns, data: Dataset) -> Patterns:
    events = found.frame["events"]
    frame = counted(events, counts_on(context, found, data, events))
    return Patterns(found.items, frame, len(data), found.facts)


def rules(context: Context, found: Patterns, data: Dataset) -> Patterns:
    frame = found.frame.select("antecedent", "consequent")
    counts = (pl.Series(k, counts_on(context, found, data, v)) for k, v in _sides(found).items())
    return Patterns(found.items, frame.with_columns(counts), len(data), found.facts)


def rows_of_pattern(pattern: Patterns, data: Dataset) -> Masks:
    return None, holders(pattern, data, pattern.frame["events"])


def rows_of_rule(rule: Patterns, data: Dataset) -> Masks:
    sides = _sides(rule)
    return holders(rule, data, sides["antecedent_count"]), holders(rule, data, sides["count"])


def _sides(found: Patterns) -> dict[str, pl.Series]:
    """The events that each count of a rule is the count of."""
    frame = found.frame
    last = found.items.column(*flatten(frame["consequent"]), np.arange(len(frame) + 1))
    return {
        "count": frame["antecedent"].list.concat(last),
        "antecedent_count": frame["antecedent"],
        "consequent_count": last,
    }
