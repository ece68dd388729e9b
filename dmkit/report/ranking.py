"""Picks the patterns to show where not all fit."""

import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.model import notation
from dmkit.model.record import Record


def ranked_by(record: Record, catalog: Catalog) -> str | None:
    """The measure that picks a run's best patterns, or None if they are in order already."""
    steps = record.step.makers()
    algorithm = catalog.algorithms.get(steps[0].algorithm)
    is_ordered = any("quality" in step.settings for step in steps)
    return None if is_ordered or algorithm is None else algorithm.ranks_by


def best(record: Record, catalog: Catalog, size: int) -> pl.DataFrame:
    """Ties go to fewer items, then to item order."""
    frame, name = record.patterns.frame, ranked_by(record, catalog)
    if name is None or not size:
        return frame.head(size)
    merit = pl.col(name) * catalog.measures[name].sign
    if frame[name].count() > size:
        frame = frame.filter(merit >= merit.top_k(size).min())
    parts = notation.parts(catalog.kinds[record.pattern_type].notation)
    length = pl.sum_horizontal(pl.col(parts).list.len())
    order = [-merit, length, *(pl.col(part).to_physical() for part in parts)]
    return frame.lazy().sort(order, nulls_last=True).head(size).collect()
