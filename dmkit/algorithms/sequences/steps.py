"""Between the `events` column and the steps and trees of `kernels.sequence_tree`."""

from itertools import pairwise

import numpy as np
import polars as pl

from dmkit.kernels.sequence_tree import LENGTH, PARENT, STEP, spell_steps
from dmkit.model.items import Items
from dmkit.model.ragged import flatten, offsets_of, unnest


def in_order(tree: np.ndarray) -> np.ndarray:
    """The same tree with shorter patterns first, and those of one length in order of steps."""
    by_length = np.argsort(tree[:, LENGTH].astype(np.uint16), kind="stable")
    moved_to = np.full(len(tree) + 1, -1, np.int64)  # The last entry serves the parent −1.
    for start, end in pairwise(offsets_of(np.bincount(tree[:, LENGTH])[1:])):
        level = by_length[start:end]
        level[:] = level[np.argsort(moved_to[tree[level, PARENT]] << 32 | tree[level, STEP])]
        moved_to[level] = np.arange(start, end)
    ordered = tree.take(by_length, axis=0)
    ordered[:, PARENT] = moved_to[ordered[:, PARENT]]
    return ordered


def spelled(tree: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steps of every pattern, and each pattern's offset in them."""
    offsets = offsets_of(tree[:, LENGTH])
    steps = np.empty(offsets[-1], np.int32)
    spell_steps(tree, offsets, steps)
    return steps, offsets


def events_of(items: Items, steps: np.ndarray, offsets: np.ndarray) -> pl.Series:
    opens = np.ones(len(steps) + 1, bool)
    np.bitwise_and(steps, 1, out=opens[:-1], casting="unsafe")
    if opens.all():
        return items.column(steps >> 1, np.arange(len(opens)), offsets)
    event_offsets = np.flatnonzero(opens)
    return items.column(steps >> 1, event_offsets, np.searchsorted(event_offsets, offsets))


def steps_of(events: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    sets, offsets = unnest(events)
    codes, event_offsets = flatten(sets)
    steps = 2 * codes
    steps[event_offsets[:-1]] += 1
    return steps, event_offsets[offsets]
