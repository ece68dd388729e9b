"""FP-growth's search.

A tree is a flat array in which a node goes by the position of its fields, and 0 is the root.
The commonest items are nearest the root. A slot is a line of the header table: its `start` is the
first node of its item, and its `size` the one that is a child of the root.
"""

from typing import Any, NamedTuple

import numpy as np

from dmkit.kernels.compiler import inlined, lean_kernel
from dmkit.kernels.ranked_rows import Rows
from dmkit.kernels.search_stack import (
    CRAMPED,
    FULL,
    Nodes,
    Stack,
    advance,
    fill_slots,
    open_root,
    tally,
)

# NEXT links the nodes of one item. The tree of all the data has only the first four fields.
RANK, PARENT, WEIGHT, NEXT, _CHILD, _SIBLING = (np.uint32(field) for field in range(6))
FIELDS, _CONDITIONAL_FIELDS = 4, 6


class Tree(NamedTuple):
    """The FP-tree of all the data, with each rank's first node and count."""

    nodes: np.ndarray
    heads: np.ndarray
    counts: np.ndarray


@lean_kernel
def plant(rows: Rows, reached: np.ndarray, tree: Tree) -> int:
    """Insert all rows, an item at a time, and return the end of the nodes.

    `reached` starts as zeros and has the node that each row has come to. As items come in order,
    a child that fits is its parent's newest, which NEXT holds until the tree is complete.
    """
    nodes, free = tree.nodes, FIELDS
    nodes[NEXT] = 0
    for rank in range(len(tree.heads)):
        tree.heads[rank] = free
        for position in range(rows.bounds[rank], rows.bounds[rank + 1]):
            parent = reached[rows.holders[position]]
            if nodes[parent + NEXT] < tree.heads[rank]:
                nodes[free + RANK], nodes[free + PARENT] = rank, parent
                nodes[free + WEIGHT] = nodes[free + NEXT] = 0
                nodes[parent + NEXT] = free
                free += FIELDS
            reached[rows.holders[position]] = node = nodes[parent + NEXT]
            nodes[node + WEIGHT] += 1
    for start in range(FIELDS, free, FIELDS):
        following = start + FIELDS
        is_last = following == free or nodes[following + RANK] != nodes[start + RANK]
        nodes[start + NEXT] = 0 if is_last else following
    return free


@inlined
def _count_paths(source: np.ndarray, stack: Stack, slot: Any, level: Any, min_count: int) -> bool:
    """Fill a level with the items that are frequent on the paths from a slot's nodes up."""
    floor, frequent, node = stack.tally[-1], np.int64(0), slot.start
    while node:
        weight, ancestor = source[node + WEIGHT], source[node + PARENT]
        while ancestor:
            rank, ancestor = source[ancestor + RANK], source[ancestor + PARENT]
            frequent = tally(stack, rank, weight, floor, min_count, frequent)
        node = source[node + NEXT]
    return fill_slots(stack, level, frequent, np.int64(slot.rank), min_count)


@inlined
def _insert(stack: Stack, level: Any, depth: int, weight: int) -> None:
    """Add to a level's tree the path of the slots in `ranks[:depth]`, from the last on."""
    arena, parent = stack.arena, np.uint32(0)
    for i in range(depth - 1, -1, -1):
        header = stack.slots[stack.ranks[i]]
        node = arena[parent + _CHILD] if parent else header.size
        while node and arena[node + RANK] != header.rank:
            node = arena[node + _SIBLING]
        if not node:
            node = np.uint32(level.free)
            level.free += _CONDITIONAL_FIELDS
            arena[node + RANK], arena[node + PARENT] = header.rank, parent
            arena[node + WEIGHT] = arena[node + _CHILD] = 0
            arena[node + NEXT], header.start = header.start, node
            if parent:
                arena[node + _SIBLING], arena[parent + _CHILD] = arena[parent + _CHILD], node
            else:
                header.size = node
        arena[node + WEIGHT] += weight
        parent = node


@inlined
def _grow(source: np.ndarray, stack: Stack, slot: Any, level: Any) -> bool:
    """Build a slot's conditional tree, from its paths without the items that are not frequent."""
    slot_of, node = stack.places, slot.start
    for i in range(level.begin, level.end):
        slot_of[stack.slots[i].rank], stack.slots[i].start = i, 0
    while node:
        depth, ancestor = 0, source[node + PARENT]
        while ancestor:
            header, ancestor = slot_of[source[ancestor + RANK]], source[ancestor + PARENT]
            stack.ranks[np.uint64(depth)] = header
            depth += header != 0
        if level.free + depth * _CONDITIONAL_FIELDS > len(stack.arena):
            return False
        _insert(stack, level, depth, source[node + WEIGHT])
        node = source[node + NEXT]
    for i in range(level.begin, level.end):
        slot_of[stack.slots[i].rank] = 0
    return True


@lean_kernel
def search(
    tree: Tree,
    min_count: int,
    max_length: int,
    first: int,
    last: int,
    stop: np.ndarray,
    stack: Stack,
    nodes: Nodes,
) -> np.int64 | int:
    """Write the branches of the ranks `first:last`. Returns their size, FULL or CRAMPED."""
    size = np.int64(0)
    for rank in range(first, last):
        open_root(stack, rank, tree.counts[rank])
        stack.slots[0].start, length = tree.heads[rank], np.int64(1)
        while not stop[0]:
            length, size = advance(stack, nodes, length, size, max_length)
            if not length:
                break
            source = tree.nodes if length == 1 else stack.arena
            slot, level = stack.slots[stack.levels[length].cursor - 1], stack.levels[length + 1]
            length += 1
            fits = _count_paths(source, stack, slot, level, min_count)
            if fits and length < max_length and level.end - level.begin > 1:
                fits = _grow(source, stack, slot, level)
            if not fits:
                return CRAMPED
        if size == FULL:
            break
    return size
