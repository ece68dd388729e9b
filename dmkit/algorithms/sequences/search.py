"""What GSP and PrefixSpan have in common: settings, a workable support, and the result."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.sequences.projection import grown
from dmkit.algorithms.sequences.steps import events_of, spelled
from dmkit.algorithms.sequences.timeline import Constraints, Timeline
from dmkit.kernels.sequence_tree import COUNT, LENGTH
from dmkit.model.contract import Context
from dmkit.model.datasets import Sequences
from dmkit.model.errors import BudgetError
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of
from dmkit.model.thresholds import frequent_count

LONGEST = 1_000
REMEDY = "Raise min_support or min_count, or set max_length or max_gap."
_ENOUGH, _TOO_MANY = 2_000, 50_000
_ITEMS_A_PATTERN = 25  # The mean length that the pattern budget has memory for.


@dataclass(frozen=True, kw_only=True)
class SequenceSearch(ABC):
    min_support: Decimal | None
    min_count: int | None
    max_length: int | None
    window: str
    min_gap: str
    max_gap: str | None

    @abstractmethod
    def search(
        self, context: Context, timeline: Timeline, min_count: int, max_length: int
    ) -> np.ndarray:
        """The tree of the frequent patterns: shorter ones first, then in order of their steps."""

    def run(self, context: Context, data: Sequences) -> Patterns:
        timeline = Timeline(data, Constraints(self.window, self.min_gap, self.max_gap))
        max_length = min(self.max_length or LONGEST + 1, LONGEST + 1)
        min_count = frequent_count(self.min_support, self.min_count, len(data))
        if self.min_support is None and self.min_count is None:
            min_count = _workable_count(context, timeline, max_length)
            context.choose("min_count", min_count)
            context.note(
                f"The chosen min_count is a support of {min_count / len(data):.2%}. "
                "Set min_support or min_count for more or fewer patterns."
            )
        _ = timeline.durations  # A wrong duration is an error even where no item is frequent.
        tree = self.search(context, timeline, min_count, max_length)
        _check_lengths(context, tree[:, LENGTH])
        if not len(tree):
            context.note(
                f"No item is in {min_count:,} sequences: the commonest is in "
                f"{data.counts.max(initial=0):,} of {len(data):,}. Lower min_support or min_count."
            )
        frame = counted(events_of(data.items, *spelled(tree)), tree[:, COUNT].astype(np.int64))
        return Patterns(data.items, frame, len(data), timeline.constraints._asdict())


def counted(events: pl.Series, counts: np.ndarray) -> pl.DataFrame:
    transitions = counts * (events.list.len().to_numpy() - 1)
    return pl.DataFrame({"events": events, "count": counts, "transitions": transitions})


def _check_lengths(context: Context, lengths: np.ndarray) -> None:
    if lengths.max(initial=0) > LONGEST:
        raise BudgetError(f"Some patterns have more than {LONGEST:,} items. Lower max_length.")
    if (total := int(lengths.sum())) > _ITEMS_A_PATTERN * max(context.max_patterns, LONGEST**2):
        raise BudgetError(f"The patterns have {total:,} items, too many for max_patterns. {REMEDY}")


def _workable_count(context: Context, timeline: Timeline, max_length: int) -> int:
    """The highest count, down to 2, with enough patterns of several events, short of too many."""
    counts = timeline.data.counts
    highest = int(counts.max(initial=1))
    sparse, dense = highest + 1, min(highest, 2) - 1
    while sparse - dense > 1:
        # Small steps down, because a search at a far lower count can be slow even when cut short.
        count = max(sparse * 3 // 4, (sparse + dense) // 2)
        budget = _TOO_MANY + int((counts >= count).sum())
        tree = grown(context, timeline, count, max_length, budget)
        if tree is None:
            dense = count
            continue
        steps, offsets = spelled(tree)
        ordered = tree[np.diff(offsets_of(steps & 1)[offsets]) > 1, COUNT]
        if len(ordered) >= _ENOUGH:
            return int(np.sort(ordered)[-_ENOUGH])
        sparse = count
    return min(sparse, highest)
