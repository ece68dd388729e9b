"""Dissociation rules, after Morzy's DI-Apriori.

The paper stores the negative border, splits it, and extends the sides level by level. Here the
sides are extended depth first through the tree of frequent itemsets: each union is reached once,
and nothing is kept of those that are not rare.
"""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.dissociations.batches import in_batches
from dmkit.algorithms.dissociations.frequent import in_order
from dmkit.algorithms.dissociations.ranked import RankedBaskets
from dmkit.algorithms.dissociations.rarity import OnRarePairs, by_surprise, chance
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.kernels.dissociations import Sides, find_ends, join_sides, merge_lists
from dmkit.kernels.itemset_tree import DEEPEST, ROOT
from dmkit.model.contract import Context
from dmkit.model.hierarchy import has_groups, mixes_levels
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of

_REMEDY = "Raise min_support or min_count, or lower epsilon or max_length."


@dataclass(frozen=True, kw_only=True)
class DiApriori(OnRarePairs):
    min_confidence: Decimal
    minimal: bool

    most_itemsets = 500

    def run(self, context: Context, data: Patterns) -> Patterns:
        tree, baskets = self.inputs(context, data)
        ranked, span = RankedBaskets(baskets, tree.code_of), self.span(context, baskets)
        pairs = self._rare_pairs(context, tree, ranked)
        if has_groups(tree.items):
            pairs = pairs[~mixes_levels(tree.items, *map(tree.column, pairs.T[:2]))]
        # From here on a side is a place in `nodes`, and each pair starts with its earlier one.
        nodes, places = in_order(tree, pairs[:, :2])
        pairs[:, 0], pairs[:, 1] = np.minimum(*places.T), np.maximum(*places.T)
        kept = self._confident(context, tree.nodes.counts[nodes], pairs)
        context.check_budget(int(np.count_nonzero(kept)), _REMEDY)

        side_lengths = tree.nodes.lengths[nodes].astype(np.int64)
        lengths = side_lengths.take(pairs[:, 0]) + side_lengths.take(pairs[:, 1])
        candidates = _pairs_by_length(tree)
        frame = by_surprise(
            context,
            lambda some, tests: _rules(tree, nodes, pairs.take(some, 0), kept.take(some, 0), tests),
            chance(context, tree, ranked, nodes, pairs, span),
            candidates.take(lengths),
            int(np.count_nonzero(candidates)),
            (lengths * len(nodes) + pairs[:, 0]) * len(nodes) + pairs[:, 1],
        )
        self.summarise(context, frame, "Dissociations", span)
        if len(tree) and not len(frame):
            context.note(
                f"No two frequent itemsets are together in fewer than "
                f"{self.rare_below(tree.rows):,} of the {tree.rows:,} rows and meet the other "
                "settings. Raise epsilon, or lower min_support or min_count."
            )
        return Patterns(tree.items, frame, tree.rows)

    def _rare_pairs(self, context: Context, tree: ItemsetTree, ranked: RankedBaskets) -> np.ndarray:
        """Rows of (node, earlier node, count together), in ascending order."""
        rare_below, stop = self.rare_below(tree.rows), context.stop
        if 2 * tree.min_count - tree.rows >= rare_below or not len(tree):
            return np.empty((0, 3), np.int32)  # Any two sides share that many rows.
        nodes = _needing_all_items(tree, rare_below) if self.minimal else np.arange(len(tree))
        sides = _sides(tree, nodes)
        starts = np.flatnonzero(sides.lengths == 1)
        limits = rare_below, tree.min_count, min(tree.max_length or 2 * DEEPEST, 2 * DEEPEST)
        arguments = sides, ranked.rows, ranked.holders, ranked.groups, *limits, self.minimal

        def search(first: int, last: int, room: int) -> tuple[np.ndarray] | None:
            found, size = np.empty((room, 3), np.int32), 0
            for start in starts[first:last]:
                if stop[0] or (size := join_sides(*arguments, start, stop, found, size)) < 0:
                    return None
            return (found[:size].copy(),)

        (pairs,) = in_batches(context, search, starts * (sides.ends[starts] - starts), _REMEDY)
        pairs[:, :2] = nodes.take(pairs[:, :2])
        return pairs.compress(~_rare_without_rarest(tree, pairs), 0) if self.minimal else pairs

    def _confident(self, context: Context, counts: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Which of each pair's two rules reach `min_confidence`, given the `counts` of sides."""
        if not self.min_confidence:
            return np.ones((len(pairs), 2), bool)
        rules = {"count": pairs[:, 2].repeat(2), "antecedent_count": counts[pairs[:, :2].ravel()]}
        measure = context.measure("dissociation_confidence")
        return measure.reaches(self.min_confidence, rules).reshape(-1, 2)


def _needing_all_items(tree: ItemsetTree, rare_below: int) -> np.ndarray:
    """The nodes that can be a side of a minimal union: not rare, and rarer than each subset."""
    counts = tree.nodes.counts
    subset_counts = np.append(counts, tree.rows)[tree.subsets]
    is_free = np.minimum.reduceat(subset_counts, tree.offsets[:-1]) > counts
    return np.flatnonzero(is_free & (counts >= rare_below))


def _sides(tree: ItemsetTree, nodes: np.ndarray) -> Sides:
    """Some nodes, which come with all their subsets, as a tree of their own."""
    renumbered = np.full(len(tree) + 1, ROOT, np.int32)
    renumbered[nodes] = np.arange(len(nodes))
    ranks, lengths, counts = (each[nodes] for each in tree.nodes)
    subsets = renumbered[tree.subsets[np.repeat(renumbered[:-1] != ROOT, tree.nodes.lengths)]]
    ends = np.empty(len(nodes), np.int64)
    find_ends(lengths, ends)
    return Sides(ranks, lengths, counts, ends, offsets_of(lengths), subsets)


def _rare_without_rarest(tree: ItemsetTree, pairs: np.ndarray) -> np.ndarray:
    """Which unions are still rare without their rarest item, the one case that the search leaves.

    Every other item is needed, so such a rest is minimal itself, and among the pairs.
    """
    lefts, rights = pairs[:, 0].astype(np.int64), pairs[:, 1]
    rests = tree.subsets[tree.offsets[lefts]].astype(np.int64)
    keys = lefts << 32 | rights
    wanted = np.maximum(rests, rights) << 32 | np.minimum(rests, rights)
    return keys[np.searchsorted(keys, wanted)] == wanted


def _pairs_by_length(tree: ItemsetTree) -> np.ndarray:
    """For each length, the pairs of frequent itemsets that have so many items between them."""
    sets = np.bincount(tree.nodes.lengths, minlength=1).astype(np.float64)
    ordered = np.convolve(sets, sets)
    ordered[::2] -= sets
    return (ordered / 2)[: tree.max_length and tree.max_length + 1]


def _rules(
    tree: ItemsetTree,
    nodes: np.ndarray,
    pairs: np.ndarray,
    kept: np.ndarray,
    tests: dict[str, np.ndarray],
) -> pl.DataFrame:
    """The rules that are `kept` of each pair, from its first side and from its second."""
    rules = np.flatnonzero(kept)
    sides, pair = nodes.take(pairs[:, :2]).ravel(), rules >> 1
    antecedents, consequents = sides[rules], sides[rules ^ 1]
    offsets = offsets_of(
        tree.nodes.lengths.take(antecedents) + tree.nodes.lengths.take(consequents)
    )
    unions = np.empty(offsets[-1], tree.codes.dtype)
    merge_lists(tree.codes, tree.offsets, antecedents, consequents, unions)
    return pl.DataFrame(
        {
            "antecedent": tree.column(antecedents),
            "consequent": tree.column(consequents),
            "count": pairs[:, 2][pair],
            "antecedent_count": tree.nodes.counts.take(antecedents),
            "consequent_count": tree.nodes.counts.take(consequents),
            **{name: values[pair] for name, values in tests.items()},
            "itemset": tree.items.column(unions, offsets).to_frame("items").to_struct(),
        }
    )
