"""A classifier in which subgroups vote with the classes of the rows that they cover."""

from dataclasses import dataclass

import numpy as np

from dmkit.algorithms.classifiers.folds import cross_validate
from dmkit.algorithms.classifiers.prediction import Ballot, probabilities
from dmkit.algorithms.counting import ItemRows, as_booleans
from dmkit.algorithms.subgroups.targets import Target
from dmkit.model.contract import Context
from dmkit.model.datasets import Table
from dmkit.model.errors import DataError
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class SubgroupVoting:
    """The unordered rule sets of Clark and Boswell (1991), with subgroups as the rules."""

    folds: int | None

    def run(self, context: Context, data: Patterns) -> Patterns:
        if not isinstance(context.data, Table):
            raise DataError("Voting needs the table that the subgroups were counted on.")
        target = Target.of(context.data, data.facts["target"])
        classifier = _voting(data, target)
        predicted = probabilities(classifier, target.table).argmax(axis=1)
        context.evaluation("training_accuracy", np.mean(predicted == target.labels))
        context.note(Ballot.of(classifier).remark)
        if self.folds:
            cross_validate(
                context, target, self.folds, lambda part: _voting(context.repeat(part.table), part)
            )
        return classifier


def _voting(subgroups: Patterns, target: Target) -> Patterns:
    antecedents = subgroups.frame["antecedent"]
    covers = ItemRows.of(target.table, subgroups.items, antecedents).row_sets(antecedents)
    votes = np.empty((len(covers), len(target.classes)), np.int64)
    for label in range(len(target.classes)):
        members = np.packbits(
            np.resize(target.labels == label, 64 * covers.shape[1]), None, "little"
        )
        votes[:, label] = np.bitwise_count(covers & members.view(np.uint64)).sum(axis=1)
    uncovered = ~as_booleans(np.bitwise_or.reduce(covers), len(target))
    rest = np.bincount(target.labels[uncovered], minlength=len(target.classes))
    ballot = Ballot("all", target.names, votes, rest if rest.any() else target.sizes)
    sides = {"antecedent": antecedents, "consequent": subgroups.frame["consequent"]}
    return ballot.on(subgroups.items, sides, target)
