"""Substitutive itemsets, after Morzy, Ławrynowicz and Zozuliński.

Covering sets are never intersected pair by pair. Each context of an item is followed to the other
items that have it, which also reaches the pairs that never occur together.
"""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.counting import transposed
from dmkit.algorithms.dissociations.batches import in_batches
from dmkit.algorithms.dissociations.frequent import in_order
from dmkit.algorithms.dissociations.ranked import RankedBaskets
from dmkit.algorithms.dissociations.rarity import OnRarePairs, by_surprise, chance
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.kernels.itemset_tree import ROOT
from dmkit.kernels.substitutes import LOW, Covers, find_contexts, find_pairs
from dmkit.model.contract import Context
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of
from dmkit.model.thresholds import least_counts
from dmkit.model.wording import counted

_REMEDY = "Raise min_common, min_support or min_count, or lower epsilon."
_NEAREST = 3


@dataclass(frozen=True, kw_only=True)
class SubstitutiveItemsets(OnRarePairs):
    min_common: Decimal
    max_contexts: int

    def lowest_count(self, rows: int) -> int:
        """Two items in fewer rows than the square root are not expected to meet even once."""
        return max(super().lowest_count(rows), math.isqrt(rows))

    def run(self, context: Context, data: Patterns) -> Patterns:
        tree, baskets = self.inputs(context, data)
        ranked, span = RankedBaskets(baskets, tree.code_of), self.span(context, baskets)
        covers, contexts = _covers(tree, ranked)
        misses, strongest, found = self._search(context, ranked, covers, contexts)
        singles = np.flatnonzero(tree.nodes.lengths == 1)
        first, second = tree.code_of.take(found[:, 0]), tree.code_of.take(found[:, 1])
        codes = np.column_stack([np.minimum(first, second), np.maximum(first, second)])

        def describe(pairs: np.ndarray, tests: dict[str, np.ndarray]) -> pl.DataFrame:
            rows, items, nodes = (each.take(pairs, 0) for each in (found, codes, strongest))
            listed = offsets_of(np.minimum(rows[:, 3], self.max_contexts))
            columns = {
                "items": tree.items.column(items.ravel(), np.arange(0, items.size + 1, 2)),
                "count": rows[:, 2],
                "similarity": _similarity(covers, rows),
                "shared_contexts": rows[:, 3],
                "contexts": tree.column(nodes[nodes != ROOT], listed),
            }
            return pl.DataFrame(columns | tests)

        tested = chance(context, tree, ranked, singles, found, span)
        candidates = np.full(len(found), math.comb(len(singles), 2), np.float64)
        ties = codes[:, 0].astype(np.int64) << 32 | codes[:, 1]
        frame = by_surprise(context, describe, tested, candidates, 1, ties)
        if not self.summarise(context, frame, "Substitutes", span):
            self._hint(context, tree, covers, misses)
        return Patterns(tree.items, frame, tree.rows)

    def _search(
        self, context: Context, ranked: RankedBaskets, covers: Covers, contexts: np.ndarray
    ) -> list[np.ndarray]:
        """The misses of `find_pairs`, its pairs' strongest contexts padded with ROOT, its pairs."""
        sizes, stop = np.diff(covers.bounds), context.stop
        least = least_counts(self.min_common, int(sizes.max(initial=0)))
        rare_below = self.rare_below(len(ranked.baskets))
        nodes = np.append(contexts, np.int32(ROOT))  # A key of 0 lies past the last entry.
        arguments = covers, ranked.rows, ranked.holders, ranked.groups, rare_below, least

        def search(first: int, last: int, room: int) -> tuple[np.ndarray, ...] | None:
            misses = np.zeros((last - first, _NEAREST, 5), np.int32)
            found = np.empty((room, 4), np.int32)
            if (size := find_pairs(*arguments, first, stop, misses, found)) < 0:
                return None
            keys = np.zeros((size, self.max_contexts), np.int64)
            find_contexts(covers, found[:size], stop, keys)
            strongest = nodes.take(LOW - (keys & LOW), mode="clip")
            return misses.reshape(-1, 5), strongest, found[:size].copy()

        return in_batches(context, search, np.arange(len(sizes)) * (sizes > 0), _REMEDY)

    def _hint(
        self, context: Context, tree: ItemsetTree, covers: Covers, misses: np.ndarray
    ) -> None:
        nearest = misses[np.argsort(-misses[:, -1], kind="stable")[:_NEAREST]]
        nearest = nearest[nearest[:, -1] > 0]
        if len(nearest):
            context.note(
                f"The nearest pairs that miss a similarity of {self.min_common} (min_common) or "
                f"a count below {self.rare_below(tree.rows):,} (epsilon):"
            )
        elif len(tree):
            context.note("No further pair shares a context. Lower min_support or min_count.")
        for row, similarity in zip(nearest, _similarity(covers, nearest), strict=True):
            items = (tree.items[code] for code in np.sort(tree.code_of[row[:2]]))
            names = " | ".join(item.label or item.text for item in items)
            shared = counted(row[3], "shared contexts")
            context.note(f"{names}: similarity {similarity:.2f} on {shared}, count {row[2]:,}")


def _similarity(covers: Covers, found: np.ndarray) -> np.ndarray:
    sizes = np.diff(covers.bounds)
    return found[:, 3] / np.maximum(sizes.take(found[:, 0]), sizes.take(found[:, 1]))


def _covers(tree: ItemsetTree, ranked: RankedBaskets) -> tuple[Covers, np.ndarray]:
    """The covering sets, and each entry's context. Contexts go by fewer items, then item order."""
    ranks, lengths, counts = tree.nodes
    # A node's subsets lack its items by descending rank: first those of its parent, then its own.
    lacked = np.empty(len(tree.subsets), np.int32)
    for length in range(1, int(lengths.max(initial=0)) + 1):
        nodes = np.flatnonzero(lengths == length)
        starts, inherited = tree.offsets[nodes], tree.offsets[tree.parents[nodes]]
        for position in range(length - 1):
            lacked[starts + position] = lacked[inherited + position]
        lacked[starts + length - 1] = ranks[nodes]
    entries = np.flatnonzero(tree.subsets != ROOT)
    contexts = tree.subsets[entries]
    _, places = in_order(tree, contexts)
    keys = pl.Series(places.astype(np.int64) << 32 | lacked[entries])
    order = keys.arg_sort().to_numpy()
    entries, places = entries[order], places[order]
    context_starts = offsets_of(np.bincount(places))[places]
    by_rank = transposed(lacked[entries], np.arange(len(entries) + 1), len(ranked.code_of))
    covers = Covers(lacked[entries], counts.repeat(lengths)[entries], context_starts, *by_rank)
    return covers, contexts[order]
