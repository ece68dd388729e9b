"""A classifier's predictions for new rows, in sum, so that making them is a recorded run."""

from dataclasses import dataclass

import numpy as np

from dmkit.algorithms.classifiers.prediction import decisions, require_columns
from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.recount import spelling
from dmkit.model.contract import Context
from dmkit.model.datasets import Table
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class Classify:
    def run(self, context: Context, data: Patterns, new_data: Table) -> Patterns:
        classifier, classes = data.with_frame(data.frame.sort("rank")), data.facts["classes"]
        require_columns(classifier, new_data)
        decided, predicted = np.zeros(len(data), np.int64), np.zeros(len(classes), np.int64)
        for shares, fired in decisions(classifier, new_data):
            decided += fired.sum(axis=0)
            predicted += np.bincount(shares.argmax(axis=1), minlength=len(classes))
        sums = (f"{name} for {count:,}" for name, count in zip(classes, predicted, strict=True))
        context.note(f"Predicted {', '.join(sums)} rows.")
        antecedents = classifier.frame["antecedent"]
        covered = ItemRows.of(new_data, data.items, antecedents).counts(antecedents)
        columns = {
            "antecedent_count": covered,
            "rank": classifier.frame["rank"],
            "decided": decided,
        }
        return Patterns(
            data.items, spelling(context, classifier, columns), len(new_data), data.facts
        )
