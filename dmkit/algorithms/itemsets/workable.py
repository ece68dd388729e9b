"""Chooses a support from the data, for methods whose user gave none."""

import numpy as np

from dmkit.algorithms.itemsets.eclat import itemsets_up_to
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets

_OVERSHOOT = 4


def workable_count(
    context: Context,
    baskets: Baskets,
    most: int,
    max_length: int | None = None,
    floor: int = 2,
    codes: np.ndarray | None = None,
) -> int:
    """The lowest count, from `floor` up, at which at most `most` itemsets are frequent.

    It is never above the number of baskets, even where that leaves more. `most` is held to the
    pattern budget. A search that finds somewhat too many shows the answer in its counts, so few
    searches are needed, and none is large.
    """
    most = min(most, context.max_patterns)
    counts = baskets.counts if codes is None else baskets.counts[codes]
    # The answer lies in low..high.
    low, high = max(floor, _count_leaving(counts, most)), int(counts.max(initial=0)) + 1
    count = low
    while low < high:
        tree = itemsets_up_to(context, baskets, most * _OVERSHOOT, count, max_length, codes)
        if tree is None:
            low = count + 1
        elif len(tree) > most:
            low = high = _count_leaving(tree.nodes.counts, most)
        else:
            high = count
        count = max(low, int((low * (high - 1)) ** 0.5))
    return min(low, len(baskets))


def _count_leaving(counts: np.ndarray, most: int) -> int:
    """The lowest count that at most `most` of these counts reach."""
    return int(np.partition(counts, -most - 1)[-most - 1]) + 1 if len(counts) > most else 1
