"""Where to cut a numeric column, and which columns only name their rows."""

import re
from bisect import bisect_left
from itertools import pairwise

import numpy as np
import polars as pl

from dmkit.model.contract import Context

MISSING = -1

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|key|index|row|number|uuid))$|[a-z](Id|ID|No)$"
)
_FEW_VALUES = 20


def quantile_cuts(column: pl.Series, bins: int) -> np.ndarray:
    """At most `bins` − 1 observed values, ascending, that part a column into even intervals.

    An interval holds its upper end, so equal values stay together. A value with a bin's share of
    the rows or more gets a bin of its own, as far as there are bins.

    >>> quantile_cuts(pl.Series([0.0] * 8 + [1, 2, 3, 4, 5, 6]), 4).tolist()
    [0.0, 2.0, 4.0]
    """
    values, counts = np.unique(column.drop_nulls().to_numpy(), return_counts=True)
    if len(values) <= bins:
        return values[:-1]
    below = np.concatenate([[0], np.cumsum(counts)])
    # An edge is a position between values; a run of values lies between two edges.
    edges = {0, len(values)}
    dominant = np.flatnonzero(counts * bins >= below[-1])
    for position in dominant[np.argsort(-counts[dominant], kind="stable")].tolist():
        if len(wider := edges | {position, position + 1}) <= bins + 1:
            edges = wider
    runs = list(pairwise(sorted(edges)))
    rows = below.data  # Gives Python's own numbers, which are quicker one at a time.
    shares = [1] * len(runs)
    sizes = [(rows[end] - rows[start], end - start) for start, end in runs]
    for _ in range(bins - len(runs)):
        loads = [size / n * (n < width) for (size, width), n in zip(sizes, shares, strict=True)]
        shares[loads.index(max(loads))] += 1
    for (start, end), share in zip(runs, shares, strict=True):
        for left in range(share, 1, -1):
            aim = rows[start] + (rows[end] - rows[start]) / left
            above = bisect_left(rows, aim)
            nearest = above - (aim - rows[above - 1] < rows[above] - aim)
            start = min(max(nearest, start + 1), end - left + 1)
            edges.add(start)
    return values[np.array(sorted(edges)[1:-1], np.int64) - 1]


def cells_between(cuts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The interval that each number is in, or MISSING."""
    cells = np.searchsorted(cuts, values).astype(np.int32)
    cells[np.isnan(values)] = MISSING
    return cells


def cells_of(column: pl.Series) -> np.ndarray:
    """The place of each row's value among those of a nominal column, or MISSING."""
    codes = column.to_physical().to_numpy()  # A null comes as NaN.
    return (np.fmax(codes, MISSING) if column.has_nulls() else codes).astype(np.int32)


def is_identifier(column: pl.Series) -> bool:
    """Whether a column tells rows apart rather than describes them.

    That is text with many values, most of which no two rows share, or a column named like an
    identifier in which no two rows share a value.
    """
    values = getattr(column.dtype, "categories", None)
    if _IDENTIFIER_NAME.search(column.name) and column.drop_nulls().n_unique() == len(column) > 2:
        return values is not None or bool((column % 1 == 0).all())
    if values is None or len(values) <= _FEW_VALUES:
        return False
    distinct = column.n_unique() - column.has_nulls()
    return distinct > max(_FEW_VALUES, (len(column) - column.null_count()) / 2)


def without_identifiers(context: Context, frame: pl.DataFrame) -> pl.DataFrame:
    names = [column.name for column in frame if is_identifier(column)]
    if names:
        context.note(f"Left out the columns that identify rows: {', '.join(names)}.")
    return frame.drop(names)
