"""The rows behind one pattern, as the operation `rows` of each pattern type.

Each gives two masks over the data: the rows that a rule's antecedent covers, or None for what is
no rule, and the rows that hold the whole pattern.
"""

import numpy as np

from dmkit.algorithms.counting import ItemRows, as_booleans
from dmkit.model.datasets import Dataset
from dmkit.model.patterns import Patterns

Masks = tuple[np.ndarray | None, np.ndarray]


def itemset(pattern: Patterns, data: Dataset) -> Masks:
    return None, _holding(pattern, data, "items")


def rule(pattern: Patterns, data: Dataset) -> Masks:
    return _holding(pattern, data, "antecedent"), _holding(
        pattern, data, "antecedent", "consequent"
    )


def disjunctive_rule(pattern: Patterns, data: Dataset) -> Masks:
    covered = _holding(pattern, data, "antecedent")
    return covered, covered & _holding(pattern, data, any_of="consequent")


def _holding(
    pattern: Patterns, data: Dataset, *all_of: str, any_of: str | None = None
) -> np.ndarray:
    frame = pattern.frame
    counter = ItemRows.of(data, pattern.items, *(frame[name] for name in (*all_of, any_of) if name))
    rows = counter.row_sets(
        *(frame[name] for name in all_of), any_of=frame[any_of] if any_of else None
    )
    return as_booleans(rows[0], len(data))
