"""One level of Apriori: join, prune, count."""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.compiler import inlined, lean_kernel
from dmkit.kernels.itemset_tree import next_slot
from dmkit.kernels.lanes import intersect
from dmkit.kernels.ranked_rows import Rows
from dmkit.kernels.row_sets import deliver, open_branch
from dmkit.kernels.search_stack import CRAMPED, FULL, Stack, open_level


class Level(NamedTuple):
    """The frequent sets of one length, in the order of the trie.

    `subsets[n]` has the sets of the level before that lack each item of the path in turn, so the
    last is the parent. A set is a key if it is rarer than all of those. `paths` has the ranks of
    keys only, and `ranks` the last of each set.
    """

    subsets: np.ndarray
    paths: np.ndarray
    is_key: np.ndarray
    ranks: np.ndarray
    counts: np.ndarray


@inlined
def _scan(rows: Rows, stack: Stack, pairs: Level, starts: np.ndarray, first: int) -> bool:
    """Read the rows that hold an item, as bits for each item that it makes a frequent pair with.

    `places` then has where each rank's bits start, and must be cleared by `_forget`.
    """
    level, slot = stack.levels[2], stack.slots[0]
    if not open_branch(rows, stack, first) or starts[first + 1] - starts[first] >= len(stack.slots):
        return False
    open_level(stack.levels[1], slot, level, 0)
    for pair in range(starts[first], starts[first + 1]):
        stack.slots[level.end].rank = pairs.ranks[pair]
        level.end += 1
    if not deliver(rows.ranks, stack, slot, level, level.end > 0):
        return False
    for i in range(level.begin, level.end):
        stack.places[stack.slots[i].rank] = stack.slots[i].start
    return level.free + 2 * level.width <= len(stack.arena)


@inlined
def _forget(stack: Stack) -> None:
    for i in range(stack.levels[2].begin, stack.levels[2].end):
        stack.places[stack.slots[i].rank] = 0


@lean_kernel
def extend(
    rows: Rows,
    pairs: Level,
    pair_starts: np.ndarray,
    old: Level,
    starts: np.ndarray,
    min_count: int,
    first: int,
    last: int,
    stop: np.ndarray,
    stack: Stack,
    unseen: np.ndarray,
    new: Level,
) -> int:
    """Write the frequent children of the sets `first:last`. Returns their number, FULL or CRAMPED.

    `starts[p]:starts[p + 1]` are the sets in `old` with parent `p`, and `pair_starts` is the same
    for `pairs`. A set joins with each earlier sibling. A candidate with a subset that is no key
    has the least count of its subsets, and needs no counting.
    """
    length, size, scanned, bits = old.subsets.shape[1], 0, -1, stack.levels[2]
    arena, bits_of = stack.arena, stack.places
    bits.begin = bits.end = 0
    for node in range(first, last):
        if stop[0]:
            break
        for i in range(length - 1):
            without = old.subsets[node, i]
            unseen[i, 0], unseen[i, 1] = starts[without], starts[without + 1]
        own = -1
        for sibling in range(starts[old.subsets[node, length - 1]], node):
            rank, found = old.ranks[sibling], 0
            count = min(old.counts[node], old.counts[sibling])
            is_key = old.is_key[node] & old.is_key[sibling]
            while found < length - 1:
                subset = unseen[found, 0] = next_slot(
                    old.ranks, unseen[found, 0], unseen[found, 1], rank
                )
                if subset == unseen[found, 1] or old.ranks[subset] != rank:
                    break
                unseen[found, 0] += 1
                count, is_key = min(count, old.counts[subset]), is_key & old.is_key[subset]
                found += 1
            if found < length - 1:
                continue
            if is_key:
                if scanned != old.paths[node, 0]:
                    _forget(stack)
                    scanned = old.paths[node, 0]
                    if not _scan(rows, stack, pairs, pair_starts, scanned):
                        return CRAMPED
                if own < 0:
                    own = bits_of[old.paths[node, 1]]
                    for i in range(2, length):
                        intersect(arena, own, bits_of[old.paths[node, i]], bits.free, bits.width)
                        own = bits.free
                counted = intersect(arena, own, bits_of[rank], bits.free + bits.width, bits.width)
                count, is_key = counted, counted < count
            if count < min_count:
                continue
            if size == len(new.ranks):
                return FULL
            for i in range(length - 1):
                new.subsets[size, i] = unseen[i, 0] - 1
            new.subsets[size, length - 1], new.subsets[size, length] = sibling, node
            new.is_key[size], new.ranks[size], new.counts[size] = is_key, rank, count
            if is_key:
                for i in range(length):
                    new.paths[size, i] = old.paths[node, i]
                new.paths[size, length] = rank
            size += 1
    return size
