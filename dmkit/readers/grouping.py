"""From pairs of a row and an item to baskets."""

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import DataError
from dmkit.model.items import Items
from dmkit.model.wording import counted
from dmkit.readers.values import categories, is_marker, twins


def grouped(
    context: Context,
    rows: np.ndarray,
    size: int,
    cells: pl.Series,
    labels: pl.Series | None = None,
    about: pl.DataFrame | None = None,
) -> Baskets:
    """`size` baskets, where `rows[i]` holds `cells[i]`: an Enum with no null and none unused."""
    texts = categories(cells)
    shift = len(texts).bit_length()
    pairs: np.ndarray = rows.astype(np.uint32 if size << shift < 2**32 else np.uint64)
    pairs <<= shift
    pairs |= cells.to_physical().to_numpy()
    pairs.sort()
    is_new = np.ones(len(pairs), bool)
    np.not_equal(pairs[1:], pairs[:-1], out=is_new[1:])
    if repeats := len(pairs) - np.count_nonzero(is_new):
        pairs = pairs[is_new]
        context.note(f"Merged {counted(repeats, 'repeats')} of an item within a basket.")
    offsets = np.searchsorted(pairs, np.arange(size + 1, dtype=pairs.dtype) << shift)
    if size and not len(pairs):
        raise DataError("The data has no items: every basket is empty.")
    if empty := np.count_nonzero(offsets[1:] == offsets[:-1]):
        context.note(f"Kept {counted(empty, 'empty baskets')}; supports are shares of all baskets.")
    for marker in texts.filter(is_marker(texts)):
        context.note(f"Read {marker!r} as an item. If it means nothing, name it with missing.")
    if pair := twins(cells):
        context.note(f"Letter case counts: {pair[0]!r} and {pair[1]!r} are two items.")
    return Baskets.of(Items.tokens(texts, labels), pairs & ((1 << shift) - 1), offsets, about)
