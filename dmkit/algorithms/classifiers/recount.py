"""Subgroups and classifiers on other data. As in mining, rows of unknown class do not count."""

import numpy as np

from dmkit.algorithms import recount
from dmkit.algorithms.classifiers.prediction import probabilities
from dmkit.algorithms.counting import ItemRows, as_booleans
from dmkit.algorithms.subgroups.targets import parsed
from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import DataError
from dmkit.model.patterns import Patterns


def subgroups(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    return recount.association_rules(context, patterns, _labelled(context, patterns, data))


def classifier(context: Context, patterns: Patterns, data: Dataset) -> Patterns:
    """The rules keep their ranks and their votes, so they predict as before."""
    table, items = _labelled(context, patterns, data), patterns.items
    if "rank" not in patterns.frame:  # Rules that a user asks about have no votes.
        return recount.rules(context, patterns, table)
    name, names = _target_column(context, patterns), patterns.facts["classes"]
    # A class is named by its value if it has one, and else by its text.
    codes = items.codes([each if each in items.texts else f"{name}={each}" for each in names])
    classes = items.column(codes, np.arange(len(codes) + 1))
    is_of_class = as_booleans(ItemRows.of(table, items, classes).row_sets(classes), len(table))
    predicted = probabilities(patterns.with_frame(patterns.frame.sort("rank")), table).argmax(
        axis=1
    )
    context.evaluation("test_accuracy", is_of_class[predicted, np.arange(len(table))].mean())
    counted = recount.rules(context, patterns, table)
    return counted.with_frame(counted.frame.with_columns(patterns.frame["rank"]))


def _target_column(context: Context, patterns: Patterns) -> str:
    attributes = patterns.items.frame["attribute"].drop_nulls().unique().sort().to_list()
    return parsed(context.earlier["target"], attributes)[0]


def _labelled(context: Context, patterns: Patterns, data: Dataset) -> Table:
    if not isinstance(data, Table):
        raise DataError(
            "Rules about a class are counted on a table. Read the data with read_table."
        )
    name = _target_column(context, patterns)
    if name not in data.frame or not data.frame[name].count():
        raise DataError(f"The new data has no values for the target column {name}.")
    context.dropped(data.frame[name].null_count(), f"rows with no value for {name}")
    return data.take(data.frame[name].is_not_null().arg_true().to_numpy())
