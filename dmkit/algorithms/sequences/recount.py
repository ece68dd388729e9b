"""Sequential patterns and rules, counted on other sequences."""

import numpy as np
import polars as pl

from dmkit.algorithms.sequences.matching import counts_on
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
    last = found.items.column(*flatten(frame["consequent"]), np.arange(len(frame) + 1))
    sides = {
        "count": frame["antecedent"].list.concat(last),
        "antecedent_count": frame["antecedent"],
        "consequent_count": last,
    }
    counts = (pl.Series(k, counts_on(context, found, data, v)) for k, v in sides.items())
    return Patterns(found.items, frame.with_columns(counts), len(data), found.facts)
