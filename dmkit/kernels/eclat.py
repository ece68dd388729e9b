"""Eclat's search, on bit sets over the rows of one first item at a time."""

import numpy as np

from dmkit.kernels.bits import popcount
from dmkit.kernels.compiler import kernel
from dmkit.kernels.itemset_tree import DEEPEST
from dmkit.kernels.ranked_rows import Rows


@kernel
def branch(
    rows: Rows,
    first: int,
    min_count: int,
    max_length: int,
    stop: np.ndarray,
    ranks: np.ndarray,
    lengths: np.ndarray,
    counts: np.ndarray,
    size: int,
) -> int:
    """Append the branch of an item to `size` nodes. Return the new size, or -1 without room."""
    holders = rows.holders[rows.bounds[first] : rows.bounds[first + 1]]
    if size == len(ranks):
        return -1
    ranks[size], lengths[size], counts[size] = first, 1, len(holders)
    size += 1
    if max_length == 1:
        return size
    tally = np.zeros(first + 1, np.int64)
    for row in holders:
        position = rows.offsets[row]
        while rows.ranks[position] < first:
            tally[rows.ranks[position]] += 1
            position += 1
    items = 0
    for rank in range(first):
        items += tally[rank] >= min_count
    width = (len(holders) + 63) >> 6
    slots = items * min(items, max_length) + 1
    slot_ranks, slot_counts = np.empty(slots, np.int64), np.empty(slots, np.int64)
    words = np.empty((slots, width), np.uint64)
    top = 0
    for rank in range(first):
        slot_ranks[top], slot_counts[top] = rank, tally[rank]
        is_frequent = tally[rank] >= min_count
        tally[rank] = top if is_frequent else items
        top += is_frequent
    words[:items] = 0
    for i in range(len(holders)):
        position = rows.offsets[holders[i]]
        while rows.ranks[position] < first:
            words[tally[rows.ranks[position]], i >> 6] |= np.uint64(1) << np.uint64(i & 63)
            position += 1
    ends, cursors = np.zeros(DEEPEST + 2, np.int64), np.zeros(DEEPEST + 2, np.int64)
    length = 2
    ends[2] = items
    while length > 1 and not stop[0]:
        slot = cursors[length]
        if slot == ends[length]:
            length -= 1
            continue
        cursors[length] += 1
        if size == len(ranks):
            return -1
        ranks[size], lengths[size], counts[size] = slot_ranks[slot], length, slot_counts[slot]
        size += 1
        if length < max_length:
            top = ends[length]
            for other in range(ends[length - 1], slot):
                count = 0
                for word in range(width):
                    both = words[slot, word] & words[other, word]
                    words[top, word] = both
                    count += popcount(both)
                slot_ranks[top], slot_counts[top] = slot_ranks[other], count
                top += count >= min_count
            length += 1
            cursors[length], ends[length] = ends[length - 1], top
    return size
