"""The rows that conjunctions of conditions cover.

`sets` has a row set for each condition, and last one of all rows. Rows are grouped by class and
each class starts a new word, so counting a class is counting a range of words.

A grid says the same by cells: the values, and the stretches between cuts, of all columns, numbered
from 1. It has each row's cells; their number; for each condition (a, b, c, d), where it holds in
the cells after a up to b, but for those after c up to d; and each bit's row, or −1.
"""

import numpy as np

from dmkit.kernels.bits import lowest_bit, popcount
from dmkit.kernels.compiler import inlined, kernel

Grid = tuple[np.ndarray, int, np.ndarray, np.ndarray]
_SPLITTER = 2.0**13 + 1


@kernel
def mark_conditions(grid: Grid, sets: np.ndarray) -> None:
    cells, size, tests, rows = grid
    below = np.empty(size + 1, np.uint64)
    for word in range(sets.shape[1]):
        for cell in range(size + 1):
            below[cell] = 0
        for bit in range(64):
            if rows[64 * word + bit] >= 0:
                row, mark = np.uint64(rows[64 * word + bit]), np.uint64(1) << np.uint64(bit)
                for column in range(cells.shape[1]):
                    below[cells[row, column]] |= mark
        for cell in range(size):
            below[cell + 1] ^= below[cell]
        for code in range(len(sets)):
            held = below[tests[code, 1]] ^ below[tests[code, 0]]
            sets[code, word] = held ^ below[tests[code, 3]] ^ below[tests[code, 2]]


@kernel
def unite(sets: np.ndarray, codes: np.ndarray, offsets: np.ndarray, union: np.ndarray) -> None:
    """Add to `union` the rows that each of some conjunctions covers."""
    cover = np.empty((1, len(union)), np.uint64)
    for i in range(len(offsets) - 1):
        intersect(sets, len(sets) - 1, sets, len(sets) - 1, cover, 0)
        for position in range(offsets[i], offsets[i + 1]):
            intersect(cover, 0, sets, codes[position], cover, 0)
        for word in range(len(union)):
            union[word] |= cover[0, word]


@inlined
def count_by_cell(
    grid: Grid, covers: np.ndarray, i: int, start: int, end: int, below: np.ndarray, out: np.ndarray
) -> None:
    """For every condition, its rows in a range of words of `covers[i]`, from their histogram."""
    cells, size, tests, rows = grid
    for cell in range(size + 1):
        below[cell] = 0
    for word in range(start, end):
        bits = covers[i, word]
        while bits:
            row = np.uint64(rows[np.uint64(64 * word + lowest_bit(bits))])
            bits &= bits - np.uint64(1)
            for column in range(cells.shape[1]):
                below[cells[row, column]] += 1
    for cell in range(size):
        below[cell + 1] += below[cell]
    for code in range(len(out)):
        held = below[tests[code, 1]] - below[tests[code, 0]]
        out[code] = held - (below[tests[code, 3]] - below[tests[code, 2]])


@inlined
def count_common(left: np.ndarray, i: int, right: np.ndarray, j: int, start: int, end: int) -> int:
    """The rows of both `left[i]` and `right[j]` in a range of words."""
    count = 0
    # Unsigned indexes need no test for wrapping around, which lets the loop use vectors.
    for word in range(np.uint64(start), np.uint64(end)):
        count += popcount(left[i, word] & right[j, word])
    return count


@inlined
def intersect(left: np.ndarray, i: int, right: np.ndarray, j: int, out: np.ndarray, k: int) -> None:
    for word in range(out.shape[1]):
        out[k, word] = left[i, word] & right[j, word]


@inlined
def fingerprint(left: np.ndarray, i: int, right: np.ndarray, j: int) -> int:
    """A 64-bit hash of the rows of both `left[i]` and `right[j]`."""
    total = np.uint64(0)
    for word in range(left.shape[1]):
        mixed = (left[i, word] & right[j, word]) + np.uint64(word) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        total += mixed ^ (mixed >> np.uint64(31))
    return np.int64(total)  # type: ignore[return-value]


@inlined
def rounded(merit: float) -> float:
    """To 40 significant bits, so that values which differ by rounding error alone are ties."""
    scaled = merit * _SPLITTER
    return scaled - (scaled - merit) if abs(scaled) < np.inf else merit
