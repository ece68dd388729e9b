"""The rules of one length whose quality passes a threshold, by branch and bound.

An antecedent is searched from its rarest item, the pivot, as bits over the pivot's rows alone.
Each node keeps the consequents for which it, or a longer antecedent, could still pass.
"""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.bits import popcount
from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.counting import projected
from dmkit.kernels.formulas import score

FULL = -1
BARRED = 2**31 - 1


class Space(NamedTuple):
    """The baskets, the rows of each item, and the limits that hold for the whole search.

    `ranks` orders the items of antecedents by descending count, and is BARRED for any other.
    `least_hits[n]` is the least count of a rule whose antecedent has n rows.
    """

    codes: np.ndarray
    offsets: np.ndarray
    holders: np.ndarray
    item_offsets: np.ndarray
    ranks: np.ndarray
    is_consequent: np.ndarray
    least_hits: np.ndarray


class Bar(NamedTuple):
    """The addresses of a formula and its bound, and the least score that is of interest."""

    formula: int
    bound: int
    least: float


@kernel
def search(
    space: Space,
    bar: Bar,
    pivots: np.ndarray,
    length: int,
    stop: np.ndarray,
    may_grow: np.ndarray,
    found: np.ndarray,
) -> int:
    """Fill rows of `found` with `length` antecedent items, the consequent, and the two counts.

    Returns how many, or FULL. `may_grow` marks the pivots that could give a longer rule.
    """
    items = len(space.ranks)
    together, slots = np.zeros(items, np.int64), np.full(items, -1, np.int64)
    met, used = np.empty(items, np.int64), np.empty(items, np.int64)
    size = 0
    for place in range(len(pivots)):
        if stop[0]:
            break
        pivot = pivots[place]
        neighbours = _count_neighbours(space, pivot, together, met)
        covered = _count(space, pivot)
        consequents, floor = 0, covered
        for i in range(neighbours):
            item, hits = met[i], together[met[i]]
            if item == pivot or not space.is_consequent[item] or hits < space.least_hits[0]:
                continue
            if length == 1 and _passes(space, bar, hits, covered, item):
                if size == len(found):
                    return FULL
                found[size, 0], found[size, 1] = pivot, item
                found[size, 2], found[size, 3] = hits, covered
                size += 1
            if _is_promising(space, bar, hits, covered - hits, item):
                may_grow[place] |= length == 1
                if length > 1:
                    floor = min(floor, _least_promising(space, bar, hits, covered - hits, item))
                    slots[item], used[consequents] = consequents, item
                    consequents += 1
        # The items that may join the antecedent are gathered at the front of `met`.
        partners, taken = 0, consequents
        for i in range(neighbours):
            item = met[i]
            if space.ranks[item] < space.ranks[pivot] and floor <= together[item] < covered:
                if slots[item] < 0:
                    slots[item], used[taken] = taken, item
                    taken += 1
                met[partners] = item
                partners += 1
            together[item] = 0
        if partners >= length - 1 > 0:
            baskets, holders = (space.codes, space.offsets), (space.holders, space.item_offsets)
            bits = projected(baskets, holders, pivot, slots, taken)
            state = (bits, slots, used[:consequents], met[:partners])
            size, may_grow[place] = _descend(space, bar, pivot, state, floor, stop, found, size)
            if size == FULL:
                return FULL
        for slot in range(taken):
            slots[used[slot]] = -1
    return size


@inlined
def _descend(
    space: Space,
    bar: Bar,
    pivot: int,
    state: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    floor: int,
    stop: np.ndarray,
    found: np.ndarray,
    size: int,
) -> tuple[int, bool]:
    """Depth first. A node is extended only by its earlier siblings that kept a consequent."""
    bits, slots, consequents, partners = state
    length, words = found.shape[1] - 3, bits.shape[1]
    covers = np.empty((length, words), np.uint64)
    # For each depth: the slots of the live consequents, with their hits and their misses.
    live = np.empty((length, len(consequents), 3), np.int64)
    kept = np.empty((length, len(partners)), np.int64)
    lives, keeps = np.zeros(length, np.int64), np.zeros(length + 1, np.int64)
    cursors, path = np.zeros(length + 1, np.int64), np.full(length, pivot, np.int64)
    for word in range(words):
        covers[0, word] = bits[-1, word]
    for slot in range(len(consequents)):
        hits = _shared(bits, slot, covers, 0)
        live[0, slot, 0], live[0, slot, 1], live[0, slot, 2] = (
            slot,
            hits,
            _count(space, pivot) - hits,
        )
    for i in range(len(partners)):
        kept[0, i] = partners[i]
    lives[0], keeps[0] = len(consequents), len(partners)
    depth, may_grow = 1, False
    while depth and not stop[0]:
        # Below the first level, the last item kept is the one that is being extended.
        if cursors[depth] >= keeps[depth - 1] - (depth > 1):
            depth -= 1
            continue
        item = path[depth] = kept[depth - 1, cursors[depth]]
        cursors[depth] += 1
        covered, item_slot = 0, slots[item]
        for word in range(words):
            covers[depth, word] = covers[depth - 1, word] & bits[item_slot, word]
            covered += popcount(covers[depth, word])
        if covered < floor:
            continue
        alive = 0
        for i in range(lives[depth - 1]):
            slot, hits_before = live[depth - 1, i, 0], live[depth - 1, i, 1]
            hits, misses_before = _shared(bits, slot, covers, depth), live[depth - 1, i, 2]
            misses, consequent = covered - hits, consequents[slot]
            # An item that removes no miss makes this rule redundant, and all its extensions.
            if hits < floor or misses == misses_before or consequent == item:
                continue
            is_due = depth == length - 1 and hits * misses_before > hits_before * misses
            if is_due and _passes(space, bar, hits, covered, consequent):
                if size == len(found):
                    return FULL, False
                for position in range(length):
                    found[size, position] = path[position]
                found[size, length], found[size, length + 1] = consequent, hits
                found[size, length + 2] = covered
                size += 1
            if _is_promising(space, bar, hits, misses, consequent):
                live[depth, alive, 0], live[depth, alive, 1] = slot, hits
                live[depth, alive, 2] = misses
                alive += 1
        if alive and depth == length - 1:
            may_grow = True
        elif alive:
            kept[depth, keeps[depth]] = item
            keeps[depth] += 1
            lives[depth] = alive
            depth += 1
            cursors[depth] = keeps[depth] = 0
    return size, may_grow


@inlined
def _count(space: Space, item: int) -> int:
    return space.item_offsets[item + 1] - space.item_offsets[item]


@inlined
def _shared(bits: np.ndarray, slot: int, covers: np.ndarray, depth: int) -> int:
    count = 0
    for word in range(bits.shape[1]):
        count += popcount(bits[slot, word] & covers[depth, word])
    return count


@inlined
def _passes(space: Space, bar: Bar, hits: int, covered: int, consequent: int) -> bool:
    overall, rows = _count(space, consequent), len(space.offsets) - 1
    if hits < space.least_hits[covered] or hits * rows <= covered * overall:
        return False
    return score(bar.formula, hits, covered, overall, rows) >= bar.least


@inlined
def _is_promising(space: Space, bar: Bar, hits: int, misses: int, consequent: int) -> bool:
    """Whether a longer antecedent could pass. None betters a rule that is never wrong."""
    overall, rows = _count(space, consequent), len(space.offsets) - 1
    if misses == 0:
        return False
    return score(bar.bound, hits, hits + misses, overall, rows) >= bar.least


@inlined
def _least_promising(space: Space, bar: Bar, hits: int, misses: int, consequent: int) -> int:
    """A count below which no extension of this promising rule passes."""
    low, high = space.least_hits[0], hits
    while low < high:
        middle = (low + high) // 2
        if _is_promising(space, bar, middle, misses, consequent):
            high = middle
        else:
            low = middle + 1
    return low


@inlined
def _count_neighbours(space: Space, pivot: int, together: np.ndarray, met: np.ndarray) -> int:
    """Count the items in the pivot's rows, and list them in `met`."""
    codes, offsets, neighbours = space.codes, space.offsets, 0
    for place in range(space.item_offsets[pivot], space.item_offsets[pivot + 1]):
        row = space.holders[place]
        for i in range(offsets[row], offsets[row + 1]):
            if together[codes[i]] == 0:
                met[neighbours] = codes[i]
                neighbours += 1
            together[codes[i]] += 1
    return neighbours
