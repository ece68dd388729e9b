"""Pairs the itemsets of a prefix tree, in search of unions that are rare."""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.bits import popcount
from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.itemset_tree import DEEPEST
from dmkit.kernels.pairs import Ragged


class Sides(NamedTuple):
    """The itemsets that may be a side, laid out as an itemset tree.

    The descendants of node `n` come before `ends[n]`. `subsets` has -1 for the empty set.
    """

    ranks: np.ndarray
    lengths: np.ndarray
    counts: np.ndarray
    ends: np.ndarray
    offsets: np.ndarray
    subsets: np.ndarray


@kernel
def find_ends(lengths: np.ndarray, ends: np.ndarray) -> None:
    for node in range(len(lengths) - 1, -1, -1):
        end = node + 1
        while end < len(lengths) and lengths[end] > lengths[node]:
            end = ends[end]
        ends[node] = end


@kernel
def join_sides(
    sides: Sides,
    rows: Ragged,
    holders: Ragged,
    groups: np.ndarray,
    rare_below: int,
    min_count: int,
    max_length: int,
    minimal: bool,
    start: int,
    stop: np.ndarray,
    found: np.ndarray,
    size: int,
) -> int:
    """Append a row (left, right, count) for each rare union whose left is in the branch `start`.

    The branch's item is the rarest of the union, so the right sides are the nodes before the
    branch, and sets of rows need only cover that item's rows. For the same reason a `minimal`
    union may still be rare without that item. Returns the new size, or -1 without room.
    """
    ranks, lengths, counts, ends, offsets, subsets = sides
    bits = _projected(rows, holders, ranks[start])
    # Level k holds the union of the first k items of the path: the left side, then the right.
    path, held_counts = np.empty(2 * DEEPEST, np.int64), np.empty(2 * DEEPEST + 1, np.int64)
    held = np.empty((2 * DEEPEST + 1, bits.shape[1]), np.uint64)
    for word in range(bits.shape[1]):
        held[0, word] = ~np.uint64(0)
    # spent[k, right + 1]: with the left side's first k items, no larger union is minimal.
    spent = np.zeros((DEEPEST + 1, start + 1), np.uint8)
    taken_by = np.zeros(len(groups), np.int64)
    for left in range(start, ends[start]):
        depth = np.int64(lengths[left])
        if stop[0] or depth >= max_length:
            continue
        path[depth - 1], held_counts[depth] = ranks[left], counts[left]
        _intersect(held, depth, bits, ranks[left])
        for position in range(depth):
            taken_by[groups[path[position]]] = left + 1
        right = 0
        while right < start:
            level, end = depth + lengths[right], ends[right]
            if taken_by[groups[ranks[right]]] == left + 1 or level > max_length:
                right = end
                continue
            is_spent = spent[depth - 1, right + 1]
            if minimal:
                for position in range(offsets[right], offsets[right + 1]):
                    is_spent |= spent[depth, subsets[position] + 1]
            if not is_spent:
                count = _intersect(held, level, bits, ranks[right])
                path[level - 1], held_counts[level] = ranks[right], count
                if count < rare_below and (
                    not minimal or _needs_all(bits, path, depth - 1, level, rare_below)
                ):
                    if size == len(found):
                        return -1
                    found[size, 0], found[size, 1], found[size, 2] = left, right, count
                    size += 1
                is_spent = minimal and (count < rare_below or count == held_counts[level - 1])
                # A right side that stays frequent loses no more rows than it has to spare.
                if not is_spent and count - (counts[right] - min_count) < rare_below:
                    end = right + 1
            for node in range(right, end):
                spent[depth, node + 1] = is_spent
            right = end
    return size


@inlined
def _projected(rows: Ragged, holders: Ragged, pivot: int) -> np.ndarray:
    """The bits of each rank up to the pivot, over the pivot's rows."""
    (ranks, offsets), (lists, bounds) = rows, holders
    size = bounds[pivot + 1] - bounds[pivot]
    bits = np.zeros((np.int64(pivot) + 1, (size + 63) >> 6), np.uint64)
    for place in range(size):
        position, bit = offsets[lists[bounds[pivot] + place]], np.uint64(1) << np.uint64(place & 63)
        bits[pivot, place >> 6] |= bit
        while ranks[position] < pivot:
            bits[ranks[position], place >> 6] |= bit
            position += 1
    return bits


@inlined
def _intersect(held: np.ndarray, level: int, bits: np.ndarray, rank: int) -> int:
    count = 0
    for word in range(bits.shape[1]):
        both = held[level - 1, word] & bits[rank, word]
        held[level, word] = both
        count += popcount(both)
    return count


@inlined
def _needs_all(bits: np.ndarray, path: np.ndarray, end: int, length: int, rare_below: int) -> bool:
    """Whether the path stops being rare without any one of its items `1:end`."""
    for omitted in range(1, end):
        count = 0
        for word in range(bits.shape[1]):
            common = bits[path[0], word]
            for position in range(1, length):
                if position != omitted:
                    common &= bits[path[position], word]
            count += popcount(common)
        if count < rare_below:
            return False
    return True


@kernel
def merge_lists(
    codes: np.ndarray, offsets: np.ndarray, lefts: np.ndarray, rights: np.ndarray, out: np.ndarray
) -> None:
    """Write the unions of some disjoint ascending lists, one after another."""
    filled = 0
    for pair in range(len(lefts)):
        left, left_end = offsets[lefts[pair]], offsets[lefts[pair] + 1]
        right, right_end = offsets[rights[pair]], offsets[rights[pair] + 1]
        while left < left_end or right < right_end:
            if right == right_end or (left < left_end and codes[left] < codes[right]):
                out[filled] = codes[left]
                left += 1
            else:
                out[filled] = codes[right]
                right += 1
            filled += 1
