"""All the frequent itemsets of some data, as a prefix tree.

An item's rank is its place by descending count, ties in item order. A node is its parent's
itemset with one more item, of a lower rank than any before. Nodes are numbered in preorder with
children by ascending rank: {0}, {1}, {1, 0}, {2}, {2, 0}, {2, 1}, {2, 1, 0}. So every set comes
after all its subsets, and the order depends on nothing but the itemsets and their counts.
A node's number is its row in the frame.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dmkit.kernels import itemset_tree as kernels
from dmkit.kernels.association_rules import take_lists
from dmkit.model.contract import Context
from dmkit.model.errors import TaskError
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten, list_column, offsets_of


class Nodes(NamedTuple):
    """For each node the int32 rank of its last item, its uint8 length and its int32 count."""

    ranks: np.ndarray
    lengths: np.ndarray
    counts: np.ndarray


class ItemsetTree(Patterns):
    """`code_of` gives the code of each rank. `limits` has `min_count` and `max_length`."""

    def __init__(
        self, items: Items, rows: int, code_of: np.ndarray, nodes: Nodes, limits: Mapping[str, Any]
    ) -> None:
        # The total shows later whether a refinement has dropped or recounted any itemset.
        facts = {**limits, "kind": "all", "count_total": int(nodes.counts.sum())}
        super().__init__(items, self._expanded, rows, facts, len(nodes.ranks))
        self.code_of = code_of
        self.nodes = nodes

    @property
    def min_count(self) -> int:
        return self.facts["min_count"]

    @property
    def max_length(self) -> int | None:
        return self.facts["max_length"]

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each node's entries start in `codes` and in `subsets`."""
        return offsets_of(self.nodes.lengths)

    @cached_property
    def codes(self) -> np.ndarray:
        """Each node's codes in ascending order, in the dictionary's narrow `code_type`."""
        codes = np.empty(self.offsets[-1], self.items.code_type)
        code_of = self.code_of.astype(codes.dtype)
        kernels.spell(code_of, self.nodes.ranks, self.nodes.lengths, self.offsets, codes)
        return codes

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
        ranks, lengths, _ = self.nodes
        kernels.find_subsets(self.lookup, ranks, lengths, self.offsets, subsets, 0, len(self))
        return subsets

    def find(self, codes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """The node of each of some itemsets; negative where one is empty or not frequent."""
        nodes = np.empty(len(offsets) - 1, np.int32)
        kernels.find_all(self.lookup, codes.astype(np.int32), offsets.astype(np.int64), nodes)
        return nodes

    def column(self, nodes: np.ndarray) -> pl.Series:
        """The itemsets of some nodes, as a column of item lists."""
        offsets = offsets_of(self.nodes.lengths[nodes])
        codes = np.empty(offsets[-1], self.codes.dtype)
        take_lists(self.codes, self.offsets, np.ascontiguousarray(nodes, np.int32), codes)
        return self.items.column(codes, offsets)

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
        return ItemsetTree(self.items, self.rows, code_of, nodes, limits)

    @cached_property
    def _links(self) -> tuple[np.ndarray, kernels.Lookup]:
        parents, ranks, nodes = (np.empty(len(self), np.int32) for _ in range(3))
        rank_of = ranks_by_code(self.code_of, len(self.items))
        lookup = kernels.Lookup(rank_of, np.zeros(len(self) + 2, np.int32), ranks, nodes)
        kernels.link(self.nodes.ranks, self.nodes.lengths, parents, lookup)
        return parents, lookup

    def _expanded(self) -> pl.DataFrame:
        items = self.items.column(self.codes, self.offsets)
        return pl.DataFrame({"items": items, "count": self.nodes.counts})


def ranked(counts: np.ndarray, min_count: int) -> np.ndarray:
    """The code of each rank, from the count of each code."""
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(-counts[frequent], kind="stable")].astype(np.int32)


def ranks_by_code(code_of: np.ndarray, items: int) -> np.ndarray:
    """The rank of each code. Items that are not frequent share the rank after the last."""
    rank_of = np.full(items, len(code_of), np.int32)
    rank_of[code_of] = np.arange(len(code_of))
    return rank_of


def tree_of(itemsets: Patterns) -> ItemsetTree:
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
    paths = list_column(ranks_by_code(code_of, len(item_counts))[codes], offsets)
    paths = paths.list.sort(descending=True)
    order = paths.arg_sort().to_numpy()
    nodes = Nodes(paths.list.last().to_numpy()[order], lengths[order], counts[order])
    return ItemsetTree(itemsets.items, itemsets.rows, code_of, nodes, facts)


def tree_within(
    context: Context, itemsets: Patterns, min_count: int | None, max_length: int | None
) -> ItemsetTree:
    """The tree for a step that has limits of its own, which an earlier run may not have had."""
    tree = tree_of(itemsets).within(min_count, max_length)
    if tree.max_length != max_length:
        context.choose("max_length", tree.max_length)
    return tree
