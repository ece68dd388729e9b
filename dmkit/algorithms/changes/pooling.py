"""The patterns of all periods together: each once, and counted in every period.

Patterns are the rows of an int32 matrix of item codes, with NONE before those of a short one.
So rows sort by length and then by item order, and those with one prefix stand together.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from dmkit.kernels.period_counts import EVERY_ROW, FIRST_SLOT, UNUSED, count_extensions
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.items import Items
from dmkit.model.ragged import offsets_of

NONE = -1
_ROWS_A_BLOCK = 8_192  # The bits of a thousand items then fit in a core's cache.


def matrix_of(lists: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """From the codes and offsets of some columns of item lists, one below the other."""
    lengths = np.concatenate([np.diff(offsets) for _, offsets in lists])
    codes, ends = np.concatenate([[NONE], *(codes for codes, _ in lists)]), np.cumsum(lengths)
    longest = int(lengths.max(initial=1))
    matrix = np.empty((len(lengths), longest), np.int32)
    for back in range(longest):
        matrix[:, -1 - back] = codes.take((ends - back) * (lengths > back))
    return matrix


def lengths_of(matrix: np.ndarray) -> np.ndarray:
    return np.add.reduce([column != NONE for column in matrix.T])


def lists_of(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return matrix[matrix != NONE], offsets_of(lengths_of(matrix))


def column_of(items: Items, matrix: np.ndarray) -> pl.Series:
    return items.column(*lists_of(matrix))


def distinct(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows in order, and where each row went."""
    keys, base = np.zeros(len(matrix), np.int64), int(matrix.max(initial=0)) + 2
    for column in matrix.T:
        if (int(keys.max(initial=0)) + 1) * base >= 2**63:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * base + (column - NONE)
    keys, places = np.unique(keys, return_inverse=True)
    sources = np.empty(len(keys), np.int64)
    sources[places] = np.arange(len(places))
    return matrix.take(sources, axis=0), places


def counts_in(
    context: Context, parts: Sequence[Baskets], matrix: np.ndarray, *, with_prefixes: bool = False
) -> np.ndarray:
    """For each part, the counts of the patterns, after those of their prefixes if asked for.

    `algorithms.counting` suits any patterns on any data. These are frequent ones, so their items
    are few, and plain bits for each are several times as fast.
    """
    is_used = np.zeros(len(parts[0].items) + 1, bool)
    is_used[matrix] = True
    slots = np.where(is_used, np.cumsum(is_used) + FIRST_SLOT - 1, UNUSED).astype(np.int32)
    slots[NONE] = EVERY_ROW
    patterns, stop = slots.take(matrix), context.stop
    if patterns.shape[1] == 1:
        patterns = np.insert(patterns, 0, EVERY_ROW, axis=1)
    shares = -(-context.workers // len(parts))

    def count(job: tuple[int, int]) -> np.ndarray:
        (codes, offsets), share = parts[job[0]].arrays, job[1]
        counts = np.zeros((1 + with_prefixes, len(patterns)), np.int32)
        for start in range(share * _ROWS_A_BLOCK, len(offsets) - 1, shares * _ROWS_A_BLOCK):
            block = offsets[start : start + _ROWS_A_BLOCK + 1]
            count_extensions(codes, block, slots, patterns, counts, stop)
        return counts

    found = np.stack(context.map(count, np.ndindex(len(parts), shares), "counting"))
    return found if shares == 1 else np.add.reduceat(found, range(0, len(found), shares), dtype="i")
