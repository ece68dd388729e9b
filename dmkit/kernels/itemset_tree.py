"""Reading a prefix tree of itemsets. `dmkit.algorithms.itemsets.tree` describes its layout."""

from typing import NamedTuple

import numpy as np

from dmkit.kernels.compiler import inlined, kernel

ROOT = -1
"""The node of the empty set."""

ABSENT = -2
"""In place of a node, for a set that is not frequent."""

DEEPEST = 33
"""No tree within the largest budget is this deep: a set comes with all its subsets."""


class Lookup(NamedTuple):
    """The children of node `n` fill the slots `starts[n + 1]:starts[n + 2]`, by ascending rank."""

    rank_of: np.ndarray
    starts: np.ndarray
    ranks: np.ndarray
    nodes: np.ndarray


@inlined
def _slot(ranks: np.ndarray, low: int, high: int, rank: int) -> int:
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
    slot = _slot(lookup.ranks, np.int64(lookup.starts[node + 1]), end, rank)
    return lookup.nodes[slot] if slot < end and lookup.ranks[slot] == rank else ABSENT


@inlined
def find(lookup: Lookup, codes: np.ndarray) -> int:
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


@kernel
def spell(
    code_of: np.ndarray,
    ranks: np.ndarray,
    lengths: np.ndarray,
    offsets: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Write each node's codes in ascending order: its parent's, with its own put in."""
    path = np.zeros(DEEPEST + 1, np.int64)
    for node in range(len(ranks)):
        length, start, carried = lengths[node], offsets[node], code_of[ranks[node]]
        path[length], source = start, path[length - 1]
        for i in range(length - 1):
            code = codes[source + i]
            codes[start + i], carried = min(code, carried), max(code, carried)
        codes[start + length - 1] = carried


@kernel
def find_subsets(
    lookup: Lookup,
    ranks: np.ndarray,
    lengths: np.ndarray,
    offsets: np.ndarray,
    subsets: np.ndarray,
    first: int,
    last: int,
) -> None:
    """For the nodes `first:last`, the node of the set without each item of its path in turn.

    Without an earlier item, a set is a child of its parent without that item.
    """
    path = np.empty(DEEPEST + 1, np.int32)
    path[0] = ROOT
    for node in range(first, last):
        length, start = lengths[node], offsets[node]
        path[length], parent = node, path[length - 1]
        for i in range(length - 1):
            subsets[start + i] = child(lookup, subsets[offsets[parent] + i], ranks[node])
        subsets[start + length - 1] = parent
