"""Splits the itemsets of a prefix tree into rules."""

from typing import Any

import numpy as np

from dmkit.kernels.compiler import kernel
from dmkit.kernels.itemset_tree import DEEPEST, ROOT, Lookup, child
from dmkit.kernels.search_stack import FULL

LEFT, RIGHT = 1, 2


@kernel
def split(
    lookup: Lookup,
    ranks: np.ndarray,
    lengths: np.ndarray,
    counts: np.ndarray,
    offsets: np.ndarray,
    subsets: np.ndarray,
    sides: np.ndarray,
    least: np.ndarray,
    max_consequent: int,
    first: int,
    last: int,
    stop: np.ndarray,
    wholes: np.ndarray,
    antecedents: np.ndarray,
    consequents: np.ndarray,
) -> int:
    """Write the rules of the whole branches `first:last`, each as three nodes.

    `sides` says where each rank may stand, and `least[n]` is the count that an antecedent of
    count `n` needs. Items move to the right in the order of the path; a move never raises the
    confidence, so a failed one ends its line. Returns the number of rules, or FULL.
    """
    path = np.empty(DEEPEST, np.int32)
    lefts, rights = np.empty(DEEPEST, np.int32), np.empty(DEEPEST, np.int32)
    positions = np.empty(DEEPEST, np.int64)
    size = 0
    for node in range(first, last):
        length: Any = np.int64(lengths[node])
        path[length - 1] = ranks[node]
        if stop[0]:
            break
        must_move = -1
        for position in range(length):
            if not sides[path[position]] & LEFT:
                must_move = position
        most = min(max_consequent, length - 1)
        moved = 0 if most else -1
        lefts[0], rights[0], positions[0] = node, ROOT, 0
        while moved >= 0:
            position = positions[moved]
            if position == length:
                moved -= 1
                continue
            rank = path[position]
            positions[moved] = position + 1 if sides[rank] & LEFT else length
            left = subsets[offsets[lefts[moved]] + position - moved]
            if not sides[rank] & RIGHT or counts[node] < least[counts[left]]:
                continue
            right = child(lookup, rights[moved], rank) if moved else lookup.nodes[rank]
            if position >= must_move:
                if size == len(wholes):
                    return FULL
                wholes[size], antecedents[size], consequents[size] = node, left, right
                size += 1
            if moved + 1 < most:
                moved += 1
                lefts[moved], rights[moved], positions[moved] = left, right, position + 1
    return size
