"""Classifies rows by the rules of a finished run, which may have come from a store."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows, as_booleans
from dmkit.algorithms.subgroups.targets import Target
from dmkit.model import notation
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import DataError
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten, list_column, offsets_of
from dmkit.model.record import Record

_NOTATION = "{antecedent} => {consequent}"
_CELLS = 1 << 22  # Rules × rows at a time.


class Ballot(NamedTuple):
    """How a classifier decides, as it is kept in the facts of its patterns.

    `votes` has for each rule the training rows of each class that it covers, and `default` those
    that decide where no rule fires. Either the "first" rule that fires counts, or "all" do.
    """

    counted: str
    classes: list[str]
    votes: np.ndarray
    default: np.ndarray

    @classmethod
    def of(cls, classifier: Patterns) -> "Ballot":
        facts = classifier.facts
        votes = np.array(facts["votes"], np.float64).reshape(-1, len(facts["classes"]))
        places = classifier.frame["rank"].to_numpy() - 1
        return cls(
            facts["counted"], facts["classes"], votes[places], np.array(facts["default_votes"])
        )

    def on(self, items: Items, sides: dict[str, pl.Series], target: Target) -> Patterns:
        """The classifier with these rules. Their `rank` outlasts any sorting or selection."""
        classes = pl.Enum([each.text for each in target.classes])
        labels = (
            sides["consequent"].list.first().cast(pl.String).cast(classes).to_physical().to_numpy()
        )
        numbers = np.arange(len(self.votes))
        counts = {"count": self.votes[numbers, labels], "antecedent_count": self.votes.sum(axis=1)}
        counts |= {"consequent_count": target.sizes[labels], "rank": numbers + 1}
        facts = {"counted": self.counted, "classes": self.classes, "votes": self.votes.tolist()}
        facts |= {"default_votes": self.default.tolist(), "default_class": self.default_class}
        return Patterns(items, pl.DataFrame(sides | counts), len(target), facts)

    @property
    def default_class(self) -> str:
        return self.classes[self.default.argmax()]

    @property
    def remark(self) -> str:
        return f"Where no rule fires, the class is {self.default_class}."


def predict(record: Record, data: Dataset) -> pl.DataFrame:
    """Each row's `prediction`, its `probability_` of each class, and the `rules` that decided."""
    classifier = record.patterns.with_frame(record.patterns.frame.sort("rank"))
    if not isinstance(data, Table):
        raise DataError("A classifier predicts for a table. Read the data with read_table.")
    require_columns(classifier, data)
    classes = pl.Series(classifier.facts["classes"])
    texts = notation.text(_NOTATION, classifier.frame, classifier.items)
    decode = pl.element().cat.to(pl.Enum(texts))
    frames = []
    for shares, fired in decisions(classifier, data):
        numbers = np.nonzero(fired)[1].astype(np.min_scalar_type(len(texts)))
        rules = list_column(numbers, offsets_of(fired.sum(axis=1))).list.eval(decode)
        columns = {f"probability_{name}": shares[:, i] for i, name in enumerate(classes)}
        frames.append(
            pl.DataFrame({"prediction": classes[shares.argmax(axis=1)], **columns, "rules": rules})
        )
    return pl.concat(frames)


def require_columns(classifier: Patterns, data: Table) -> None:
    used = classifier.items.frame[np.unique(_codes(classifier))]["attribute"]
    if lacking := sorted(set(used).difference(data.frame.columns)):
        raise DataError(f"The table lacks columns that the rules test: {', '.join(lacking)}.")


def probabilities(classifier: Patterns, table: Table) -> np.ndarray:
    """For each row, the share of the votes that each class has."""
    return np.concatenate([shares for shares, _ in decisions(classifier, table)])


def _codes(classifier: Patterns) -> np.ndarray:
    return flatten(classifier.frame["antecedent"])[0]


def decisions(classifier: Patterns, table: Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each stretch of rows, the shares of the votes, and which rules were counted."""
    ballot, antecedents = Ballot.of(classifier), classifier.frame["antecedent"]
    covers = ItemRows.of(table, classifier.items, antecedents).row_sets(antecedents)
    if ballot.counted == "first":
        covers[1:] &= ~np.bitwise_or.accumulate(covers[:-1])
    words = _CELLS // (64 * max(len(covers), 1)) + 1
    for start in range(0, covers.shape[1], words):
        rows = min(64 * words, len(table) - 64 * start)
        fired = as_booleans(covers[:, start : start + words].copy(), rows).T
        votes = fired @ ballot.votes
        votes[~fired.any(axis=1)] = ballot.default
        yield votes / votes.sum(axis=1, keepdims=True), fired
