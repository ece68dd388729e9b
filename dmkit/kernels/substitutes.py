"""Compares the covering sets of items, each with those of all lower ranks."""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.pairs import Ragged, tally_partners

LOW = (1 << 32) - 1
"""A key is a merit above 32 bits and LOW less a position in them. The greater key is better."""

_SCALE = 1 << 30


class Covers(NamedTuple):
    """An entry for each item of each frequent itemset but the single ones, in order of context.

    It has the item's rank, the set's count, and where the entries of its context (the set without
    the item) start; these have ascending ranks. Rank `k` has `entries[bounds[k]:bounds[k + 1]]`.
    """

    ranks: np.ndarray
    counts: np.ndarray
    starts: np.ndarray
    entries: np.ndarray
    bounds: np.ndarray


@kernel
def find_pairs(
    covers: Covers,
    rows: Ragged,
    holders: Ragged,
    groups: np.ndarray,
    rare_below: int,
    least: np.ndarray,
    first: int,
    stop: np.ndarray,
    misses: np.ndarray,
    found: np.ndarray,
) -> int:
    """Write a row (rank, lower rank, count, shared contexts) for each substitutive pair.

    A pair needs `least[n]` shared contexts where its larger covering set has `n`. The ranks are
    those from `first` on that have room in `misses`. Each gets the same rows there for its
    nearest misses, with their merit: the similarity, scaled down where it rests on few contexts
    and by as much as the pair is too common. Returns the number of pairs, or -1 without room.
    """
    ranks, _, starts, entries, bounds = covers
    size = 0
    for rank in range(first, first + len(misses)):
        own = bounds[rank + 1] - bounds[rank]
        if stop[0] or not own:
            continue
        shared, together = np.zeros(rank, np.int32), np.zeros(rank, np.int32)
        nearest = np.zeros((1, misses.shape[1]), np.int64)
        for position in range(bounds[rank], bounds[rank + 1]):
            for other in range(starts[entries[position]], entries[position]):
                shared[ranks[other]] += 1
        tally_partners(rows, holders, rank, together)
        for partner in range(rank):
            theirs = bounds[partner + 1] - bounds[partner]
            if not theirs or groups[partner] == groups[rank]:
                continue
            if together[partner] < rare_below and shared[partner] >= least[max(own, theirs)]:
                if size == len(found):
                    return -1
                _write(found[size], rank, partner, together, shared)
                size += 1
            elif shared[partner]:
                rarity = min(1.0, rare_below / (together[partner] + 1))
                merit = np.int64(_SCALE * rarity * shared[partner] / (max(own, theirs) + 1)) + 1
                _keep(nearest, 0, merit << 32 | LOW - partner)
        for place in range(misses.shape[1]):
            key = nearest[0, place]
            if key:
                _write(misses[rank - first, place], rank, LOW - (key & LOW), together, shared)
                misses[rank - first, place, 4] = key >> 32
    return size


@inlined
def _write(
    row: np.ndarray, rank: int, partner: int, together: np.ndarray, shared: np.ndarray
) -> None:
    row[0], row[1], row[2], row[3] = rank, partner, together[partner], shared[partner]


@kernel
def find_contexts(covers: Covers, pairs: np.ndarray, stop: np.ndarray, best: np.ndarray) -> None:
    """Fill `best` with the keys of the strongest shared contexts of pairs that `find_pairs` wrote.

    A context's position is the start of its entries.
    """
    ranks, counts, starts, entries, bounds = covers
    row_of = np.zeros(len(bounds), np.int64)
    first = 0
    while first < len(pairs) and not stop[0]:
        rank, last = pairs[first, 0], first
        while last < len(pairs) and pairs[last, 0] == rank:
            row_of[pairs[last, 1]] = last + 1
            last += 1
        for position in range(bounds[rank], bounds[rank + 1]):
            entry = entries[position]
            for other in range(starts[entry], entry):
                if row_of[ranks[other]] > first:
                    strength = np.int64(min(counts[entry], counts[other]))
                    _keep(best, row_of[ranks[other]] - 1, strength << 32 | LOW - starts[entry])
        first = last


@inlined
def _keep(best: np.ndarray, row: int, key: int) -> None:
    """Put a key into a descending row, whose last one drops out."""
    for place in range(best.shape[1]):
        best[row, place], key = max(best[row, place], key), min(best[row, place], key)
