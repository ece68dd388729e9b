"""Shares out a search whose output may pass the pattern budget."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from dmkit.model.contract import Context

Batch = tuple[int, int, int]
"""The first unit of work, the one after the last, and room for so many rows of output."""

Found = tuple[np.ndarray, ...]

_CANDIDATES_A_BATCH = 1 << 20
_BATCHES_A_WORKER = 4


def in_batches(
    context: Context,
    search: Callable[[Batch], Found | None],
    candidates: np.ndarray,
    remedy: str,
) -> list[Found]:
    """The results of `search` on runs of units, of which each has so many `candidates`.

    A result's first array has a row for each pattern, and None means that they had no room.
    Batches go out a few at a time, so that the search ends soon after the budget does.
    """
    wave, before = _BATCHES_A_WORKER * context.workers, np.append(0, np.cumsum(candidates))
    batches = max(wave, int(before[-1]) // _CANDIDATES_A_BATCH)
    cuts = np.searchsorted(before, np.linspace(0, before[-1], min(batches, len(before)), False))
    spans = list(pairwise(np.unique(np.append(cuts, len(candidates))).tolist())) or [(0, 0)]
    results: list[Found] = []
    left = context.max_patterns
    for start in range(0, len(spans), wave):
        jobs = [
            (first, last, min(left, int(before[last] - before[first])))
            for first, last in spans[start : start + wave]
        ]
        for found in context.map(search, jobs):
            left -= left + 1 if found is None else len(found[0])
            context.check_budget(context.max_patterns - left, remedy)
            assert found is not None
            results.append(found)
    return results
