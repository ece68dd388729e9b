"""The order of patterns by merit."""

from typing import Any

import numpy as np
import polars as pl


def best_first(parts: pl.DataFrame, *merits: np.ndarray, top: int | None = None) -> np.ndarray:
    """The positions of the `top` patterns, by descending merits, with NaN last.

    `parts` has the columns that spell the patterns. Ties go to fewer items, then to item order.
    """
    positions = np.arange(len(parts))
    if top and top < len(parts):
        worst = -np.partition(-merits[0], top - 1)[top - 1]
        positions = positions if np.isnan(worst) else np.flatnonzero(merits[0] >= worst)
        parts = parts[positions]
    keys = [pl.lit(pl.Series(-each[positions], nan_to_null=True)) for each in merits]
    length = pl.sum_horizontal(_length(pl.col(name), dtype) for name, dtype in parts.schema.items())
    spelling = (pl.col(name).to_physical() for name in parts.columns)
    order = pl.arg_sort_by(*keys, length, *spelling, nulls_last=True, maintain_order=True)
    return positions[parts.select(order).to_series().to_numpy()[:top]]


def _length(column: pl.Expr, dtype: Any) -> pl.Expr:
    if isinstance(dtype.inner, pl.List):
        return column.list.eval(_length(pl.element(), dtype.inner)).list.sum()
    return column.list.len()
