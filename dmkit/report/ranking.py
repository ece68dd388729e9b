"""Picks the patterns to show where not all fit."""

import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.model import notation
from dmkit.model.ordering import best_first
from dmkit.model.record import Record


def ranked_by(record: Record, catalog: Catalog) -> str | None:
    """The measure that picks a run's best patterns, or None if they are in order already."""
    steps = record.step.makers()
    algorithm = catalog.algorithms.get(steps[0].algorithm)
    is_ordered = any("quality" in step.settings for step in steps)
    name = None if is_ordered or algorithm is None else algorithm.ranks_by
    return name if name in record.patterns.frame.columns else None


def best(record: Record, catalog: Catalog, size: int) -> pl.DataFrame:
    frame, name = record.patterns.frame, ranked_by(record, catalog)
    if name is None or not size:
        return frame.head(size)
    parts = notation.parts(catalog.kinds[record.pattern_type].notation)
    merit = frame[name].to_numpy() * catalog.measures[name].sign
    return frame[best_first(frame.select(parts), merit, top=size)]
