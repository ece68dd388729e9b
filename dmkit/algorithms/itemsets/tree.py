"""All the frequent itemsets of some data, as a prefix tree.

An item's rank is its place by descending count, ties in item order. A node is its parent's
itemset with one more item, of a lower rank than any before. Nodes are numbered in preorder with
children by ascending rank: {0}, {1}, {1, 0}, {2}, {2, 0}, {2, 1}, {2, 1, 0}. So every set comes
after all its subsets, and the order depends on nothing but the itemsets and their counts.
A node's number is its row in the frame.
"""

from collections.abc import Mapping
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from dmkit.kernels import itemset_tree as kernels
from dmkit.kernels.lanes import LANES
from dmkit.kernels.search_stack import Nodes
from dmkit.model.contract import Context
from dmkit.model.errors import TaskError
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten, list_column
from dmkit.model.threads import side_by_side

PIECE = 1 << 16  # About so many rows are expanded at a time, so their codes stay in the cache.


class ItemsetTree(Patterns):
    """`code_of` gives the code of each rank. `limits` has `min_count` and `max_length`."""

    def __init__(
        self,
        items: Items,
        rows: int,
        code_of: np.ndarray,
        nodes: Nodes,
        limits: Mapping[str, Any],
        threads: int = 1,
    ) -> None:
        # The total shows later whether a refinement has dropped or recounted any itemset.
        facts = {**limits, "kind": "all", "count_total": int(nodes.counts.sum())}
        super().__init__(items, None, rows, facts, len(nodes.ranks))
        self.code_of = code_of
        self.nodes = nodes
        self.threads = threads

    @cached_property
    def frame(self) -> pl.DataFrame:
        def column(piece: tuple[int, int]) -> pl.Series:
            codes, offsets = self._spelled(piece)
            return self.items.column(codes[:-LANES], offsets)

        items = pl.concat(side_by_side(column, self._pieces, self.threads))
        return pl.DataFrame({"items": items, "count": self.nodes.counts})

    @property
    def min_count(self) -> int:
        return self.facts["min_count"]

    @property
    def max_length(self) -> int | None:
        return self.facts["max_length"]

    @cached_property
    def branches(self) -> np.ndarray:
        """The node of each rank's single item, at which its branch starts, and then the size."""
        return np.append(np.flatnonzero(self.nodes.lengths == 1), len(self))

    @property
    def offsets(self) -> np.ndarray:
        """Where each node's entries start in `codes` and in `subsets`."""
        return self._lists[1]

    @property
    def codes(self) -> np.ndarray:
        """Each node's codes in ascending order, in the dictionary's narrow `code_type`."""
        return self._lists[0][:-LANES]

    @property
    def parents(self) -> np.ndarray:
        """Each node's parent, which is ROOT for a single item."""
        return self._links[0]

    @property
    def lookup(self) -> kernels.Lookup:
        """What a kernel passes to `find` and `child` of `dmkit.kernels.itemset_tree`."""
        return self._links[1]

    @cached_property
    def subsets(self) -> np.ndarray:
        """For each node, the nodes that lack one of its items, from its rarest item on."""
        subsets = np.empty(self.offsets[-1], np.int32)
        given = self.lookup, self.nodes.ranks, self.nodes.lengths, self.offsets

        def fill(piece: tuple[int, int]) -> None:
            unseen = np.empty((kernels.DEEPEST + 1, kernels.DEEPEST, 2), np.int64)
            kernels.find_subsets(*given, *piece, unseen, subsets)

        side_by_side(fill, self._pieces, self.threads)
        return subsets

    def find(self, codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The node of each of some itemsets; negative where one is empty or not frequent."""
        nodes = np.empty(len(offsets) - 1, np.int32)
        kernels.find_all(self.lookup, codes.astype(np.int32), offsets.astype(np.int64), nodes)
        return nodes

    def column(self, nodes: np.ndarray, *outer: np.ndarray) -> pl.Series:
        """The itemsets of some nodes, as a column of item lists, nested by any `outer` offsets."""
        nodes = np.ascontiguousarray(nodes, np.int32)
        codes, offsets = self._room_for(len(nodes), kernels.total_length(self.nodes.lengths, nodes))
        kernels.take_lists(*self._lists, nodes, codes, offsets)
        if len(codes) - LANES == len(nodes) <= PIECE:
            offsets = _singles()[: len(offsets)]
        return self.items.column(codes[:-LANES], offsets, *outer)

    def rows_of(self, nodes: np.ndarray) -> pl.DataFrame:
        """Some rows of the frame, without expanding the others."""
        return pl.DataFrame({"items": self.column(nodes), "count": self.nodes.counts[nodes]})

    def forget_links(self) -> None:
        """Free what only a search of the tree needs. It is made again on demand."""
        for name in ("_links", "subsets"):
            vars(self).pop(name, None)

    def within(self, min_count: int | None, max_length: int | None) -> "ItemsetTree":
        """The itemsets that meet stricter limits. None keeps a limit as it is."""
        min_count, max_length = min_count or self.min_count, max_length or self.max_length
        if (min_count, max_length) == (self.min_count, self.max_length):
            return self
        if min_count < self.min_count:
            raise TaskError(
                f"The itemsets were mined at a count of {self.min_count:,}, so those down to "
                f"{min_count:,} are missing. Raise min_support or min_count, or mine the data."
            )
        if max_length and max_length > (self.max_length or max_length):
            raise TaskError(
                f"The itemsets were mined with max_length {self.max_length}, so those of up to "
                f"{max_length} items are missing. Lower max_length, or mine the data."
            )
        ranks, lengths, counts = self.nodes
        kept = (counts >= min_count) & (lengths <= (max_length or kernels.DEEPEST))
        nodes = Nodes(ranks[kept], lengths[kept], counts[kept])
        code_of = self.code_of[: np.count_nonzero(nodes.lengths == 1)]
        limits = self.facts | {"min_count": min_count, "max_length": max_length}
        return ItemsetTree(self.items, self.rows, code_of, nodes, limits, self.threads)

    @cached_property
    def _links(self) -> tuple[np.ndarray, kernels.Lookup]:
        parents, ranks, nodes = (np.empty(len(self), np.int32) for _ in range(3))
        rank_of = ranks_by_code(self.code_of, len(self.items))
        lookup = kernels.Lookup(rank_of, np.zeros(len(self) + 2, np.int32), ranks, nodes)
        kernels.link(self.nodes.ranks, self.nodes.lengths, parents, lookup)
        return parents, lookup

    @cached_property
    def _lists(self) -> tuple[np.ndarray, np.ndarray]:
        return self._spelled((0, len(self)))

    @cached_property
    def _pieces(self) -> list[tuple[int, int]]:
        """Ranges of nodes that are whole branches."""
        cuts = self.branches[np.searchsorted(self.branches, np.arange(0, len(self), PIECE))]
        return list(pairwise(sorted({*cuts.tolist(), len(self)}))) or [(0, 0)]

    def _room_for(self, sets: int, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Empty codes and offsets. The codes have LANES to spare, for kernels to run over."""
        codes = np.empty(length + LANES, self.items.code_type)
        return codes, np.empty(sets + 1, np.int64)

    def _spelled(self, piece: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        ranks, lengths, _ = (each[slice(*piece)] for each in self.nodes)
        codes, offsets = self._room_for(len(lengths), int(lengths.sum()))
        path = np.full((kernels.DEEPEST + 1) * LANES, np.iinfo(codes.dtype).max, codes.dtype)
        kernels.spell(self.code_of.astype(codes.dtype), ranks, lengths, path, codes, offsets)
        return codes, offsets


@cache
def _singles() -> np.ndarray:
    """The offsets of lists of one item, which all pieces of all such columns share."""
    return np.arange(PIECE + 1)


def ranked(counts: np.ndarray, min_count: int) -> np.ndarray:
    """The code of each rank, from the count of each code."""
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(-counts[frequent], kind="stable")].astype(np.int32)


def ranks_by_code(code_of: np.ndarray, items: int) -> np.ndarray:
    """The rank of each code. Items that are not frequent share the rank after the last."""
    rank_of = np.full(items, len(code_of), np.int32)
    rank_of[code_of] = np.arange(len(code_of))
    return rank_of


def tree_of(itemsets: Patterns, threads: int = 1) -> ItemsetTree:
    """The tree of any itemset patterns, such as a stored run's, that are all the frequent ones."""
    if isinstance(itemsets, ItemsetTree):
        return itemsets
    facts = itemsets.facts
    if facts.get("kind", "all") != "all":
        raise TaskError(
            f"This step needs all frequent itemsets, and these are only the {facts['kind']} ones. "
            "Mine them with kind all."
        )
    counts = itemsets.frame["count"].to_numpy().astype(np.int32)
    if facts.get("count_total") != counts.sum():
        raise TaskError(
            "This step needs all frequent itemsets, and these have been selected or recounted. "
            "Use the run that found them, or mine the data."
        )
    codes, offsets = flatten(itemsets.frame["items"])
    lengths = np.diff(offsets).astype(np.uint8)
    item_counts = np.zeros(len(itemsets.items), np.int64)
    item_counts[codes[offsets[:-1][lengths == 1]]] = counts[lengths == 1]
    code_of = ranked(item_counts, 1)
    # Sorting by set and then by descending rank gives each set's path.
    sets = np.repeat(np.arange(len(lengths), dtype=np.int64) << 32, lengths)
    ranks = (sets - np.sort(sets - ranks_by_code(code_of, len(item_counts))[codes])).astype(
        np.int32
    )
    order = list_column(ranks, offsets).arg_sort().to_numpy()
    nodes = Nodes(ranks[offsets[1:] - 1][order], lengths[order], counts[order])
    return ItemsetTree(itemsets.items, itemsets.rows, code_of, nodes, facts, threads)


def tree_within(
    context: Context, itemsets: Patterns, min_count: int | None, max_length: int | None
) -> ItemsetTree:
    """The tree for a step that has limits of its own, which an earlier run may not have had."""
    tree = tree_of(itemsets, context.workers).within(min_count, max_length)
    if tree.max_length != max_length:
        context.choose("max_length", tree.max_length)
    return tree
