"""Shares out a search over pairs, whose output may pass the pattern budget."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from dmkit.algorithms.itemsets.searching import Arrays, within_budget
from dmkit.model.contract import Context

_CANDIDATES_A_BATCH = 1 << 20
_BATCHES_A_WORKER = 4


def in_batches(
    context: Context,
    search: Callable[[int, int, int], Arrays | None],
    candidates: np.ndarray,
    remedy: str,
) -> list[np.ndarray]:
    """`within_budget`, over spans of units of which each has so many `candidates`."""
    before = np.append(0, np.cumsum(candidates))
    batches = max(_BATCHES_A_WORKER * context.workers, int(before[-1]) // _CANDIDATES_A_BATCH)
    cuts = np.searchsorted(before, np.linspace(0, before[-1], min(batches, len(before)), False))
    spans = list(pairwise(np.unique(np.append(cuts, len(candidates))).tolist())) or [(0, 0)]
    found = within_budget(context, search, spans, context.max_patterns)
    context.check_budget(context.max_patterns + (found is None), remedy)
    assert found is not None
    return found
