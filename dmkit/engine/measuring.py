"""Adds the measures that a run reports to its patterns."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.scoring import Scorer
from dmkit.model import notation
from dmkit.model.patterns import COUNTS, Patterns
from dmkit.model.step import Step
from dmkit.model.threads import side_by_side

_BLOCK = 1 << 16  # Rows at a time, so that a formula's intermediate arrays stay in the cache.


def measured(catalog: Catalog, step: Step, patterns: Patterns, threads: int) -> Patterns:
    """The patterns with their columns complete and in order: parts, counts, measures."""
    (kind,) = (catalog.kinds[name] for name in step.output.kinds)
    frame, counts = patterns.frame, patterns.counts
    scorers = list(_scorers(catalog, step, patterns))
    columns = [np.empty(len(frame)) for _ in scorers]

    def fill(start: int) -> list[bool]:
        rows = slice(start, start + _BLOCK)
        block = {
            name: each[rows].astype(np.float64) if np.ndim(each) else each
            for name, each in counts.items()
        }
        for scorer, column in zip(scorers, columns, strict=True):
            column[rows] = scorer(block)
        return [bool(np.isnan(column[rows]).any()) for column in columns]

    starts = range(0, max(len(frame), 1), _BLOCK)
    undefined = np.any(side_by_side(fill, starts, threads), axis=0)
    frame = frame.hstack(
        [
            pl.Series(scorer.name, column, nan_to_null=bool(has_nan))
            for scorer, column, has_nan in zip(scorers, columns, undefined, strict=True)
        ]
    )
    first = [
        name for name in (*notation.parts(kind.notation), *COUNTS, *kind.reports) if name in frame
    ]
    return patterns.with_frame(frame[list(dict.fromkeys([*first, *frame.columns]))])


def _scorers(catalog: Catalog, step: Step, patterns: Patterns) -> Iterator[Scorer]:
    """Those that settings name, and where the counts allow, the usual ones and the user's own."""
    (kind,) = step.output.kinds
    steps, settings = step.makers(), step.all_settings
    asked = [name for each in steps for name in catalog.named_measures(each.settings)]
    # A measure that only the miner could compute does not outlast its counts.
    owed = {name for each in step.counters() for name in catalog.named_measures(each.settings)}
    algorithms = (catalog.algorithms.get(each.algorithm) for each in steps)
    usual = [*catalog.kinds[kind].reports, *(name for a in algorithms if a for name in a.reports)]
    own = [name for name, measure in catalog.measures.items() if measure.from_user]
    for name in dict.fromkeys([*usual, *asked, *own]):
        if name not in patterns.frame:
            scorer = Scorer(catalog, catalog.measures[name], settings)
            if name in owed or scorer.needs <= patterns.counts.keys():
                yield scorer
