"""The ways in which one run's patterns are written. Subtypes may have notations of their own."""

from collections.abc import Collection

import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.model import notation


def notations(catalog: Catalog, pattern_type: str, columns: Collection[str]) -> dict[str, str]:
    """Each notation that rows with these columns can have, with the widest type that has it."""
    found = {catalog.kinds[pattern_type].notation: pattern_type}
    for name, kind in catalog.kinds.items() if "pattern_type" in columns else ():
        if pattern_type in kind.lineage and {*notation.parts(kind.notation)} <= {*columns}:
            found.setdefault(kind.notation, name)
    return found


def written_as(catalog: Catalog, frame: pl.DataFrame, form: str) -> pl.DataFrame:
    """The rows in one of the frame's `notations`."""
    if "pattern_type" not in frame:
        return frame
    kinds = [name for name, kind in catalog.kinds.items() if kind.notation == form]
    return frame.filter(pl.col("pattern_type").cast(pl.String).is_in(kinds))
