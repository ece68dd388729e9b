"""Apriori: level by level, with candidates joined and pruned in a trie.

Pairs are tallied straight from the rows. Each later level reads the rows once more, and counts a
candidate on many rows at a time, as bits. A count that follows from those of the subsets is
inferred, as in Pascal (Bastide and others).
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from dmkit.algorithms.itemsets.miner import Miner
from dmkit.algorithms.itemsets.searching import (
    Arrays,
    Search,
    even_spans,
    stacks,
    trimmed,
    within_budget,
)
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.kernels import eclat
from dmkit.kernels.apriori import Level, extend
from dmkit.kernels.search_stack import CRAMPED, Nodes
from dmkit.model.ragged import offsets_of


@dataclass(frozen=True, kw_only=True)
class Apriori(Miner):
    def tree(self, search: Search, most: int) -> ItemsetTree | None:
        _, max_length = search.thresholds
        short = replace(search, max_length=min(max_length, 2))
        if (tree := short.depth_first(eclat.search, search.rows, most)) is None:
            return None
        singles = Nodes(*(each[tree.branches[:-1]] for each in tree.nodes))
        level = pairs = _pairs(tree)
        # For each level, its ranks and counts, and where each one's children start in the next.
        levels, starts = [(singles.ranks, singles.counts)], []
        while len(level.ranks):
            children = np.bincount(level.subsets[:, -1], minlength=len(levels[-1][0]))
            starts.append(offsets_of(children))
            levels.append((level.ranks, level.counts))
            if len(levels) == max_length:
                break
            left = most - sum(len(ranks) for ranks, _ in levels)
            if (longer := _next_level(search, pairs, level, starts, left)) is None:
                return None
            level = longer
        return search.tree(_in_preorder(levels, starts))


def _pairs(tree: ItemsetTree) -> Level:
    is_pair = tree.nodes.lengths == 2
    ranks, counts = tree.nodes.ranks[is_pair], tree.nodes.counts[is_pair]
    firsts = (np.cumsum(~is_pair)[is_pair] - 1).astype(np.int32)
    is_key = counts < tree.nodes.counts[tree.branches[firsts]]
    return Level(np.stack([ranks, firsts], 1), np.stack([firsts, ranks], 1), is_key, ranks, counts)


def _next_level(
    search: Search, pairs: Level, old: Level, starts: list[np.ndarray], most: int
) -> Level | None:
    length, items, stop = len(starts) + 2, len(search.code_of), search.context.stop
    given = search.rows, pairs, starts[0], old, starts[-1], search.thresholds[0]

    def attempt(first: int, last: int, room: int) -> Arrays | None:
        subsets, paths = (np.empty((room, length), np.int32) for _ in range(2))
        ranks, counts = (np.empty(room, np.int32) for _ in range(2))
        new = Level(subsets, paths, np.empty(room, bool), ranks, counts)
        for stack in stacks(items, 2):
            unseen = np.empty((length, 2), np.int64)
            if (size := extend(*given, first, last, stop, stack, unseen, new)) != CRAMPED:
                break
        return trimmed(new, size)

    branches = starts[0]
    for each in starts[1:]:
        branches = each[branches]
    spans = [(int(branches[a]), int(branches[b])) for a, b in even_spans(search.context, branches)]
    found = within_budget(search.context, attempt, spans, most, 2 * length)
    return None if found is None else Level(*found)


def _in_preorder(levels: list[tuple[np.ndarray, np.ndarray]], starts: list[np.ndarray]) -> Nodes:
    """The levels of a trie as one tree."""
    # For each node, the nodes in the subtrees of those before it in its level.
    before = [np.arange(len(levels[-1][0]) + 1)]
    for children in reversed(starts):
        before.insert(0, np.arange(len(children)) + before[0][children])
    nodes = Nodes(*(np.empty(before[0][-1], kind) for kind in (np.int32, np.uint8, np.int32)))
    places = [before[0][:-1]]
    for children, (_, below) in zip(starts, pairwise(before), strict=True):
        shifts = places[-1] + 1 - below[children[:-1]]
        places.append(below[:-1] + np.repeat(shifts, np.diff(children)))
    for length, (place, (ranks, counts)) in enumerate(zip(places, levels, strict=True), 1):
        nodes.ranks[place], nodes.lengths[place], nodes.counts[place] = ranks, length, counts
    return nodes
