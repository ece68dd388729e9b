"""The state of a depth-first search for itemsets, and the walk that all such searches share.

Level `n` of the stack stands for a prefix of `n - 1` items, and has a slot for each item that
extends it to a frequent set, by ascending rank. What a miner knows of a slot's rows lies in the
arena. Both slots and arena are taken level after level, so going back frees them.
"""

from typing import Any, NamedTuple

import numpy as np

from dmkit.kernels.compiler import inlined
from dmkit.kernels.lanes import BLOCK

FULL = -1
"""In place of a size: the output needs more room."""

CRAMPED = -2
"""In place of a size: the stack needs more room."""

SLOT = np.dtype([(name, np.uint32) for name in ("rank", "count", "start", "size")])

# The slots are begin:end, and cursor is the next to take. The arena is free from `free` on.
# `count` is the prefix's, and `mark` the size of the output when the level was opened.
# Only the slots before `tail` may be added to the prefix.
# `width` is non-zero once a miner has changed from lists of rows to its own form.
_LEVEL_FIELDS = "begin", "cursor", "end", "free", "count", "mark", "width", "tail"
LEVEL = np.dtype([(name, np.int64) for name in _LEVEL_FIELDS])


class Stack(NamedTuple):
    """The last three have room for each rank, and one entry more.

    The tally is never cleared: each count starts from a floor, its last entry, which lies above
    all earlier counts. `places` is all zeros between uses, and `ranks` is a list of any kind.
    """

    levels: np.ndarray
    slots: np.ndarray
    arena: np.ndarray
    tally: np.ndarray
    places: np.ndarray
    ranks: np.ndarray


class Nodes(NamedTuple):
    """For each node the int32 rank of its last item, its uint8 length and its int32 count."""

    ranks: np.ndarray
    lengths: np.ndarray
    counts: np.ndarray


@inlined
def open_root(stack: Stack, rank: int, count: int) -> None:
    """Start the branch of one item. The arena's first block is for writes that do not matter."""
    level, slot = stack.levels[1], stack.slots[0]
    level.begin, level.cursor, level.end, level.free = 0, 0, 1, BLOCK
    level.count, level.mark, level.width = -1, 0, 0
    slot.rank, slot.count, slot.start, slot.size = rank, count, BLOCK, 0


@inlined
def open_level(above: Any, slot: Any, level: Any, mark: int) -> None:
    level.begin = level.cursor = level.end = above.end
    level.free, level.width, level.count, level.mark = above.free, above.width, slot.count, mark


@inlined
def advance(stack: Stack, nodes: Nodes, length: int, size: int, max_length: int) -> tuple[int, int]:
    """Write nodes up to the next one that must be extended, and open a level for it.

    Returns that node's length, which is 0 at the end of the branch or without room, and the size
    of the output. The node's slot is the one before its level's cursor.
    """
    while length:
        level = stack.levels[length]
        if level.cursor == level.end:
            length -= 1
            continue
        if size == len(nodes.ranks):
            return 0, FULL
        slot = stack.slots[level.cursor]
        nodes.ranks[size], nodes.lengths[size], nodes.counts[size] = slot.rank, length, slot.count
        size += 1
        level.cursor += 1
        if length == max_length or (length > 1 and level.cursor == level.begin + 1):
            continue
        if slot.count != level.count:
            open_level(level, slot, stack.levels[length + 1], size)
            return length, size
        # A perfect extension is in all the prefix's rows, so beneath it the level so far repeats.
        for node in range(np.uint64(level.mark), np.uint64(size - 1)):
            if nodes.lengths[node] < max_length:
                if size == len(nodes.ranks):
                    return 0, FULL
                nodes.ranks[size], nodes.counts[size] = nodes.ranks[node], nodes.counts[node]
                nodes.lengths[size] = nodes.lengths[node] + 1
                size += 1
    return 0, size


@inlined
def tally(stack: Stack, rank: int, weight: int, floor: int, min_count: int, frequent: int) -> int:
    """Count a rank, and list it as it turns frequent. Returns the length of that list."""
    before = max(stack.tally[rank], floor)
    stack.tally[rank] = before + weight
    if np.uint64(floor + min_count - 1 - before) < np.uint64(weight):
        stack.ranks[frequent] = rank
        return frequent + 1
    return frequent


@inlined
def fill_slots(stack: Stack, level: Any, frequent: int, limit: int, min_count: int) -> bool:
    """Give a slot to each rank that the tally has listed, all below `limit`. False without room."""
    ranks, floor = stack.ranks, stack.tally[-1]
    stack.tally[-1] += level.count
    if frequent * frequent > 2 * limit:
        frequent = 0
        for each in range(limit):
            ranks[np.uint64(frequent)] = each
            frequent += stack.tally[each] >= floor + min_count
    else:
        sort(ranks[:frequent])
    if level.begin + frequent > len(stack.slots):
        return False
    for i in range(frequent):
        slot = stack.slots[level.begin + i]
        slot.rank, slot.count, slot.size = ranks[i], stack.tally[ranks[i]] - floor, 0
    level.end = level.tail = level.begin + frequent
    return True


@inlined
def sort(few: np.ndarray) -> None:
    for i in range(1, len(few)):
        value, place = few[i], i
        while place > 0 and few[place - 1] > value:
            few[place] = few[place - 1]
            place -= 1
        few[place] = value
