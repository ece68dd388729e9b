"""Which items may stand on each side of a rule."""

import numpy as np

from dmkit.model.errors import DataError, TaskError, unknown
from dmkit.model.items import Items

ONE_CONSEQUENT = {"max_consequent": 1}
"""The facts of a search that has this limit and no setting for it. `adjusted_p` needs to know."""


def side_codes(
    items: Items,
    target: str | None,
    antecedent_items: tuple[str, ...] | None = None,
    consequent_items: tuple[str, ...] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The codes of the items for the left side, and for the right.

    A target is a column or one item. It takes the right side, and its column leaves the left.
    """
    left, right = (
        np.unique(items.codes(texts)) if texts else np.arange(len(items))
        for texts in (antecedent_items, consequent_items)
    )
    if target is None:
        return left, right
    if consequent_items:
        raise TaskError("Give target or consequent_items, not both.")
    attributes = items.frame["attribute"]
    right = (attributes == target).arg_true().to_numpy()
    right = right if len(right) else (items.texts == target).arg_true().to_numpy()
    if not len(right):
        names = [*attributes.drop_nulls().unique().sort(), *items.texts]
        raise DataError(unknown("target", target, names))
    groups = items.groups
    return left[groups[left] != groups[right[0]]], right.astype(np.int64)
