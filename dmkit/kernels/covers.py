"""The rows that conjunctions of conditions cover.

`sets` has a row set for each condition, and last one of all rows. Rows are grouped by class and
each class starts a new word, so counting a class is counting a range of words.
"""

import numpy as np

from dmkit.kernels.bits import popcount
from dmkit.kernels.compiler import inlined, kernel

_SPLITTER = 2.0**13 + 1


@kernel
def mark_conditions(
    cells: np.ndarray, size: int, places: np.ndarray, tests: np.ndarray, sets: np.ndarray
) -> None:
    """Fill the row sets of the conditions on one column.

    A row's cell is from 0 to `size` − 1, or −1 if its value is missing. A test is a condition's
    code, its first and last cell, and 1 if it holds outside that range and not inside.
    """
    below = np.zeros((size + 1, sets.shape[1]), np.uint64)
    for row in range(len(cells)):
        place = np.uint64(places[row])
        bit = np.uint64(cells[row] >= 0) << (place & np.uint64(63))
        below[np.uint64(cells[row] + 1), place >> np.uint64(6)] |= bit
    for cell in range(size):
        for word in range(sets.shape[1]):
            below[cell + 1, word] |= below[cell, word]
    for i in range(len(tests)):
        code, first, last, outside = tests[i, 0], tests[i, 1], tests[i, 2], tests[i, 3]
        for word in range(sets.shape[1]):
            inside = below[last + 1, word] ^ below[first, word]
            sets[code, word] = below[size, word] ^ inside if outside else inside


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
