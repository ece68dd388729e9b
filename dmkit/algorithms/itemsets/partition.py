"""Partition: the frequent itemsets of baskets that no one process holds, in two passes.

An itemset that is frequent in all the rows is frequent, at the same support, in at least one
share of them. So the first pass mines each share, and the second counts all that any has found.

The paper mines the partitions as they are. Here they are cut and joined into equal shares, since
in a tiny partition every subset of every basket is frequent.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.itemsets.eclat import itemsets_up_to
from dmkit.algorithms.itemsets.miner import Miner
from dmkit.algorithms.itemsets.searching import Search
from dmkit.algorithms.itemsets.tree import ItemsetTree, tree_of
from dmkit.model.contract import Context
from dmkit.model.errors import BudgetError
from dmkit.model.partitions import ENTRIES_A_JOB, Coding, PartitionedBaskets, Piece
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten
from dmkit.model.thresholds import least_count

_USUAL_CANDIDATES = 2_000_000
_JOBS_PER_WORKER = 8

Share = list[Piece]


@dataclass(frozen=True, kw_only=True)
class Partition(Miner):
    share_rows: int | None

    def tree(self, search: Search, most: int) -> ItemsetTree | None:
        context, data = search.context, search.baskets
        assert isinstance(data, PartitionedBaskets)
        rows = self.share_rows or ENTRIES_A_JOB * len(data) // max(data.counts.sum(), len(data)) + 1
        if self.share_rows is None:
            context.choose("share_rows", int(rows))
        number = math.ceil(len(data) / rows)
        shares, room = data.shares(number), max(most, _USUAL_CANDIDATES)
        candidates = _candidates(search, data, shares, _USUAL_CANDIDATES if number > 1 else most)
        if candidates is None and number == 1:
            return None
        if candidates is None:
            context.note(
                "One stretch of rows has very many itemsets, so the shares were interleaved."
            )
            candidates = _candidates(search, data, data.shares(number, interleaved=True), room)
        if candidates is None:
            raise BudgetError(
                f"partition stopped: its {number:,} shares give more than {room:,} candidates "
                "(max_patterns). Raise min_support, min_count or share_rows, or set max_length."
            )
        counts = np.zeros(len(candidates), np.int64)
        for wave in _waves(context, shares if len(candidates) else []):
            counts += sum(context.map(partial(_counts, data.coding, candidates), wave, "pass 2"))
        frame = pl.DataFrame({"items": data.items.column(*flatten(candidates)), "count": counts})
        frame = frame.filter(pl.col("count") >= search.min_count)
        facts = search.limits | {"kind": "all", "count_total": int(frame["count"].sum())}
        return None if len(frame) > most else tree_of(Patterns(data.items, frame, len(data), facts))


def _candidates(
    search: Search, data: PartitionedBaskets, shares: list[Share], most: int
) -> pl.Series | None:
    """The codes of each itemset that is frequent in some share, or None past `most`."""
    context, coding, max_length = search.context, data.coding, search.max_length
    support, codes = Fraction(search.min_count, len(data)), search.code_of

    def frequent(share: Share) -> pl.Series | None:
        baskets = coding.loaded(share)
        min_count = least_count(support, len(baskets))
        tree = itemsets_up_to(context, baskets, most, min_count, max_length, codes)
        return None if tree is None else tree.frame["items"].to_physical()

    found: list[pl.Series] = []
    for wave in _waves(context, shares):
        results = context.map(frequent, wave, "pass 1")
        if any(each is None for each in results):
            return None
        found = [pl.concat([*found, *(each for each in results if each is not None)]).unique()]
        if len(found[0]) > most:
            return None
    return found[0]


def _counts(coding: Coding, candidates: pl.Series, share: Share) -> np.ndarray:
    return ItemRows.of(coding.loaded(share), coding.items, candidates).counts(candidates)


def _waves(context: Context, shares: list[Share]) -> list[list[Share]]:
    """So that the results that wait to be merged do not grow with the data."""
    size = context.workers * _JOBS_PER_WORKER
    return [shares[start : start + size] for start in range(0, len(shares), size)]
