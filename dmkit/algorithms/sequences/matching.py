"""Counts given sequential patterns on any sequences."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.counting import transposed
from dmkit.algorithms.sequences.steps import steps_of
from dmkit.algorithms.sequences.timeline import Constraints, Timeline
from dmkit.kernels.sequence_matching import count_sequences
from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset, Sequences
from dmkit.model.errors import DataError
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of, unnest

_PATTERNS_A_JOB = 2_000
_EVENTS_A_BLOCK = 32_768  # Their tables then stay in a core's cache from pattern to pattern.


class Matcher(NamedTuple):
    """The arrays that `count_sequences` takes. The code past the last item holds nowhere."""

    events: np.ndarray
    item_offsets: np.ndarray
    sequence_end: np.ndarray
    window_start: np.ndarray
    successor: np.ndarray
    gap_start: np.ndarray

    @classmethod
    def of(cls, timeline: Timeline) -> "Matcher":
        window_end, successor, gap_end = timeline.tables
        every = np.arange(len(successor))
        codes, event_offsets, _ = timeline.data.arrays
        return cls(
            *transposed(codes, event_offsets, len(timeline.data.items) + 1),
            timeline.sequence_end,
            np.searchsorted(window_end, every, "right"),
            successor,
            np.searchsorted(gap_end, every, "right"),
        )

    def counts(self, steps: np.ndarray, offsets: np.ndarray, stop: np.ndarray) -> np.ndarray:
        counts = np.zeros(len(offsets) - 1, np.int64)
        cuts = self.sequence_end[_EVENTS_A_BLOCK::_EVENTS_A_BLOCK].tolist()
        for block in pairwise([0, *cuts, len(self.sequence_end)]):
            counts += count_sequences(steps, offsets, *self, block, stop, np.zeros(0, bool))
        return counts


def counts_on(
    context: Context, patterns: Patterns, data: Dataset | None, events: pl.Series
) -> np.ndarray:
    """How many sequences hold each of `events`, with the items and constraints of `patterns`."""
    (matcher, codes), stop = _prepared(patterns, data), context.stop

    def count(start: int) -> np.ndarray:
        steps, offsets = steps_of(events.slice(start, _PATTERNS_A_JOB))
        return matcher.counts(2 * codes[steps >> 1] + (steps & 1), offsets, stop)

    starts = range(0, max(len(events), 1), _PATTERNS_A_JOB)
    return np.concatenate(context.map(count, starts, "counting"))


def holders(pattern: Patterns, data: Dataset, events: pl.Series) -> np.ndarray:
    """For each sequence, whether it holds the one pattern in `events`."""
    (matcher, codes), (steps, offsets) = _prepared(pattern, data), steps_of(events)
    if not len(steps):
        return np.ones(len(data), bool)
    matched, steps = np.zeros(len(matcher.successor), bool), 2 * codes[steps >> 1] + (steps & 1)
    count_sequences(steps, offsets, *matcher, (0, len(matched)), np.zeros(1, np.int64), matched)
    starts = unnest(data.frame["events"])[1]
    return np.diff(offsets_of(matched)[starts]) > 0


def _prepared(patterns: Patterns, data: Dataset | None) -> tuple[Matcher, np.ndarray]:
    """The matcher, and the data's code for each item of the patterns."""
    if not isinstance(data, Sequences):
        raise DataError("Sequential patterns can be counted only on sequences.")
    known = patterns.items.texts.cast(data.items.dtype, strict=False).to_physical()
    codes = known.cast(pl.Int32).fill_null(len(data.items)).to_numpy()
    return Matcher.of(Timeline(data, Constraints.of(patterns.facts))), codes
