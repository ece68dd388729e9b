"""Reading a prefix tree of itemsets. `dmkit.algorithms.itemsets.tree` describes its layout."""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.compiler import inlined, kernel, lean_kernel
from dmkit.kernels.lanes import LANES, copy_lanes, insert_sorted

ROOT = -1
"""The node of the empty set."""

ABSENT = -2
"""In place of a node, for a set that is not frequent."""

DEEPEST = LANES
"""No tree within the largest budget is this deep: a set comes with all its subsets."""


class Lookup(NamedTuple):
    """The children of node `n` fill the slots `starts[n + 1]:starts[n + 2]`, by ascending rank."""

    rank_of: np.ndarray
    starts: np.ndarray
    ranks: np.ndarray
    nodes: np.ndarray


@inlined
def slot_of(ranks: np.ndarray, low: int, high: int, rank: int) -> int:
    """The first of the slots `low:high` that has at least this rank, or `high`."""
    while low < high:
        middle = (low + high) >> 1
        if ranks[middle] < rank:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def child(lookup: Lookup, node: int, rank: int) -> int:
    """The node's itemset with one more item, whose rank is below all of its own, or ABSENT."""
    end = np.int64(lookup.starts[node + 2])
    slot = slot_of(lookup.ranks, np.int64(lookup.starts[node + 1]), end, rank)
    return lookup.nodes[slot] if slot < end and lookup.ranks[slot] == rank else ABSENT


@inlined
def find(lookup: Lookup, codes: np.ndarray) -> np.int64:
    """The node of the itemset with these distinct codes, in any order, or ABSENT."""
    node, above = np.int64(ROOT), np.int64(len(lookup.rank_of) + 1)
    for _ in range(len(codes)):
        rank = np.int64(-1)
        for code in codes:
            if rank < lookup.rank_of[code] < above:
                rank = lookup.rank_of[code]
        node, above = child(lookup, node, rank), rank
        if node == ABSENT:
            break
    return node


@kernel
def find_all(lookup: Lookup, codes: np.ndarray, offsets: np.ndarray, nodes: np.ndarray) -> None:
    for i in range(len(nodes)):
        nodes[i] = find(lookup, codes[offsets[i] : offsets[i + 1]])


@kernel
def link(ranks: np.ndarray, lengths: np.ndarray, parents: np.ndarray, lookup: Lookup) -> None:
    """Fill in each node's parent and the lookup, whose `starts` come as zeros."""
    starts = lookup.starts
    path = np.empty(DEEPEST + 1, np.int32)
    path[0] = ROOT
    for node in range(len(ranks)):
        parent = path[lengths[node] - 1]
        path[lengths[node]], parents[node] = node, parent
        starts[parent + 1] += 1
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    for node in range(len(ranks) - 1, -1, -1):
        slot = starts[parents[node] + 1] - 1
        starts[parents[node] + 1], lookup.ranks[slot], lookup.nodes[slot] = slot, ranks[node], node


@lean_kernel
def spell(
    code_of: np.ndarray,
    ranks: np.ndarray,
    lengths: np.ndarray,
    path: np.ndarray,
    codes: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Write the codes of whole branches, each node's ascending: its parent's, with its own put in.

    `path` has LANES codes for each length, at first the greatest. `codes` has LANES to spare.
    """
    filled = offsets[0] = np.int64(0)
    for node in range(len(ranks)):
        length = np.int64(lengths[node])
        insert_sorted(path, (length - 1) * LANES, code_of[np.uint32(ranks[node])])
        copy_lanes(path, length * LANES, codes, filled)
        offsets[node + 1] = filled = filled + length


@lean_kernel
def take_lists(
    codes: np.ndarray,
    offsets: np.ndarray,
    nodes: np.ndarray,
    taken: np.ndarray,
    taken_offsets: np.ndarray,
) -> None:
    """Write the codes of some nodes one after another. Both arrays have LANES to spare."""
    filled = taken_offsets[0] = 0
    for i in range(len(nodes)):
        node = np.uint32(nodes[i])
        start, end = offsets[node], offsets[node + 1]
        copy_lanes(codes, start, taken, filled)
        taken_offsets[i + 1] = filled = filled + end - start


@lean_kernel
def take_counts(counts: np.ndarray, nodes: np.ndarray, taken: np.ndarray) -> None:
    """NumPy would first widen the nodes, which takes longer than this."""
    for i in range(len(nodes)):
        taken[i] = counts[np.uint32(nodes[i])]


@lean_kernel
def total_length(lengths: np.ndarray, nodes: np.ndarray) -> int:
    total = 0
    for node in nodes:
        total += lengths[np.uint32(node)]
    return total


@inlined
def next_slot(ranks: np.ndarray, low: int, high: int, rank: int) -> int:
    """`slot_of`, for ranks that are asked for in order, and so mostly stand in the very next."""
    if low < high and ranks[np.uint64(low)] < rank:
        return slot_of(ranks, low + 1, high, rank)
    return low


@lean_kernel
def find_subsets(
    lookup: Lookup,
    ranks: np.ndarray,
    lengths: np.ndarray,
    offsets: np.ndarray,
    first: int,
    last: int,
    unseen: np.ndarray,
    subsets: np.ndarray,
) -> None:
    """For the whole branches `first:last`, each node without each item of its path in turn.

    Without an earlier item, a set is a child of its parent without that item. `unseen[length, i]`
    has the range of that one's slots which the siblings so far have not passed.
    """
    for node in range(first, last):
        length, start, rank = np.int64(lengths[node]), offsets[node], np.int64(ranks[node])
        is_first_child = node > first and lengths[node - 1] < length
        if is_first_child:
            unseen[length, length - 1, 0] = node - 1
            for i in range(length - 1):
                without = subsets[offsets[node - 1] + i]
                unseen[length, i, 0] = lookup.starts[without + 1]
                unseen[length, i, 1] = lookup.starts[without + 2]
        for i in range(length - 1):
            slot = next_slot(lookup.ranks, unseen[length, i, 0], unseen[length, i, 1], rank)
            subsets[np.uint64(start + i)] = lookup.nodes[np.uint64(slot)]
            unseen[length, i, 0] = slot + 1
        subsets[start + length - 1] = unseen[length, length - 1, 0] if length > 1 else ROOT


@lean_kernel
def drop_covered(
    counts: np.ndarray, offsets: np.ndarray, subsets: np.ndarray, by_any: bool, kept: np.ndarray
) -> None:
    """Unmark each node that has a superset with the same count, or `by_any` superset."""
    for node in range(len(counts)):
        for position in range(offsets[node], offsets[node + 1]):
            subset = subsets[position]
            if subset != ROOT and (by_any or counts[subset] == counts[node]):
                kept[subset] = False
