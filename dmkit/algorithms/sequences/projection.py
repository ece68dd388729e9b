"""Runs the PrefixSpan kernels on all workers."""

from functools import partial
from typing import Any

import numpy as np

from dmkit.algorithms.sequences.steps import in_order
from dmkit.algorithms.sequences.timeline import Timeline
from dmkit.kernels.sequence_projection import grow_from_matches
from dmkit.kernels.sequence_suffixes import grow_from_suffixes
from dmkit.kernels.sequence_tree import PARENT, STEP
from dmkit.model.contract import Context
from dmkit.model.ragged import offsets_of

_JOBS_A_WORKER = 4


def grown(
    context: Context, timeline: Timeline, min_count: int, max_length: int, budget: int
) -> np.ndarray | None:
    """The tree of the frequent patterns, in order, or None if they are more than `budget`."""
    counts = timeline.data.counts
    frequent = np.flatnonzero(counts >= min_count).astype(np.int32)
    singles = len(frequent)
    if not singles:
        return np.empty((0, 4), np.int32)
    # The commonest items have the most patterns, so they go to different jobs, which start first.
    jobs = min(singles, _JOBS_A_WORKER * context.workers)
    owners = np.argsort(np.argsort(-counts[frequent])) % jobs
    grow = partial(_kernel(timeline, frequent), owners, min_count, max_length)
    tally, stop = np.zeros(jobs, np.int64), context.stop
    trees = context.map(lambda job: grow(job, tally, budget - singles, stop), range(jobs))
    starts = offsets_of(np.array([len(tree) - singles for tree in trees]))
    if singles + starts[-1] > budget:
        return None
    tree = np.concatenate([trees[0][:singles], *(each[singles:] for each in trees)])
    parents = tree[singles:, PARENT]
    parents += np.repeat(starts[:-1], np.diff(starts)) * (parents >= singles)
    tree[:, STEP] = 2 * frequent[tree[:, STEP] >> 1] + (tree[:, STEP] & 1)
    return in_order(tree)


def _kernel(timeline: Timeline, frequent: np.ndarray) -> Any:
    """The kernel that suits the data, given the frequent items alone and with codes of its own."""
    codes, event_offsets, offsets = timeline.data.arrays
    ranks = np.zeros(len(timeline.data.items), np.uint32)
    ranks[frequent] = np.arange(1, len(frequent) + 1)
    ranked = ranks[codes]
    is_kept = ranked > 0
    kept, kept_before = ranked[is_kept], offsets_of(is_kept)
    if timeline.is_plain:
        offsets = kept_before[offsets]
        starts = offsets[:-1] + np.arange(len(offsets) - 1)
        return partial(grow_from_suffixes, np.insert(kept, offsets[1:], 0), starts)
    events = (kept - 1).astype(np.int32), kept_before[event_offsets], timeline.sequence_of
    return partial(grow_from_matches, *events, *timeline.tables, timeline.has_max_gap)
