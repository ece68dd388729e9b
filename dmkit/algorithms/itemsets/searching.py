"""Shares a search among the workers, branch by branch, within a budget."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import Any

import numpy as np

from dmkit.algorithms.itemsets.tree import ItemsetTree, ranked, ranks_by_code
from dmkit.kernels.itemset_tree import DEEPEST
from dmkit.kernels.lanes import BLOCK
from dmkit.kernels.nested_items import drop_nested
from dmkit.kernels.ranked_rows import Rows, rank_rows
from dmkit.kernels.search_stack import CRAMPED, FULL, LEVEL, SLOT, Nodes, Stack
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import DataError
from dmkit.model.hierarchy import has_groups, nested_pairs
from dmkit.model.ragged import offsets_of
from dmkit.model.threads import side_by_side

Arrays = Sequence[np.ndarray]

# Pages that nothing writes to cost nothing, so a first guess is generous. It stays just short of
# the 4 MB at which NumPy asks for huge pages.
_ROOM = 1_000_000
_GROWTH = 4
_JOBS_PER_WORKER = 6
_MOST_JOBS = 256
_ENTRIES_PER_JOB = 200_000
_ROWS_AT_A_TIME = 1 << 14
_MOST_ENTRIES = 2**32 - 1


def within_budget(
    context: Context,
    attempt: Callable[[int, int, int], Arrays | None],
    spans: Sequence[tuple[int, int]],
    most: int,
    entries: int = 1,
) -> list[np.ndarray] | None:
    """Join what `attempt(first, last, room)` finds in each span, or None if that is past `most`.

    An attempt gives arrays, the last with an entry for each pattern, or None if they need more
    room, and is then made again. `entries` is the most that a pattern takes in one array.
    Threads see each other's progress and give up together. Other processes only stop later.
    """
    least = np.zeros(len(spans), np.int64)

    def search(job: int) -> Arrays | None:
        room = _ROOM // entries
        while (left := most - int(least.sum() - least[job])) >= least[job]:
            room = min(room, left)
            if (found := attempt(*spans[job], room)) is not None:
                least[job] = len(found[-1])
                return found
            least[job] = room + 1
            room *= _GROWTH
        return None

    results = context.map(search, range(len(spans)))
    parts = [each for each in results if each is not None]
    if len(parts) < len(spans) or sum(len(part[-1]) for part in parts) > most:
        return None
    return side_by_side(np.concatenate, list(zip(*parts, strict=True)), context.workers)


def trimmed(arrays: Arrays, size: int) -> Arrays | None:
    """Shrink a kernel's outputs in place to the part that it has filled. None if it was FULL."""
    if size == FULL:
        return None
    for array in arrays:
        array.resize((size, *array.shape[1:]), refcheck=False)
    return arrays


def even_spans(context: Context, bounds: np.ndarray) -> list[tuple[int, int]]:
    """Cut the branches into jobs. Branch `k` weighs `bounds[k + 1] - bounds[k]`."""
    total = int(bounds[-1])
    jobs = max(context.workers * _JOBS_PER_WORKER, min(total // _ENTRIES_PER_JOB, _MOST_JOBS))
    cuts = np.searchsorted(bounds, np.arange(jobs + 1) * total // jobs)
    return list(pairwise(sorted(set(cuts.tolist())))) or [(0, 0)]


@dataclass(frozen=True, eq=False)
class Search:
    """What to mine: the itemsets of some baskets, perhaps only of the items with some `codes`."""

    context: Context
    baskets: Baskets
    min_count: int
    max_length: int | None = None
    codes: np.ndarray | None = None

    @cached_property
    def counts(self) -> np.ndarray:
        """How many baskets hold each item, and 0 for an item that is left out."""
        counts = self.baskets.counts
        return counts if self.codes is None else counts * np.isin(range(len(counts)), self.codes)

    @cached_property
    def code_of(self) -> np.ndarray:
        return ranked(self.counts, self.min_count)

    @cached_property
    def rows(self) -> Rows:
        bounds = offsets_of(self.counts[self.code_of])
        ranks = np.empty(addressable(bounds[-1] + len(self.baskets)), np.uint32)
        rows = Rows(ranks, np.empty(bounds[-1] + 1, np.uint32), bounds.astype(np.uint32))
        rank_of = ranks_by_code(self.code_of, len(self.baskets.items))
        spans = np.empty((max(_ROWS_AT_A_TIME, len(self.code_of)), 2), np.uint32)
        rank_rows(*self.baskets.narrow_arrays, rank_of, np.tile(rows.bounds, (2, 1)), spans, rows)
        return rows

    @property
    def spans(self) -> list[tuple[int, int]]:
        return even_spans(self.context, self.rows.bounds)

    @property
    def thresholds(self) -> tuple[int, int]:
        """`min_count` and `max_length` as a kernel takes them."""
        longest = len(self.code_of) + 1
        return min(self.min_count, len(self.baskets) + 1), min(self.max_length or longest, longest)

    @property
    def limits(self) -> dict[str, Any]:
        return {"min_count": self.min_count, "max_length": self.max_length}

    @cached_property
    def nested(self) -> tuple[np.ndarray, np.ndarray]:
        """For each rank, the lower ranks that it is inside or that are inside it, and offsets."""
        items, ranks = self.baskets.items, len(self.code_of)
        first, second = ranks_by_code(self.code_of, len(items))[nested_pairs(items)]
        pairs = np.flatnonzero((second < first) & (first < ranks))
        pairs = pairs[np.argsort(first[pairs])]
        return second[pairs], offsets_of(np.bincount(first[pairs], minlength=ranks))

    def tree(self, nodes: Arrays) -> ItemsetTree:
        items, rows, threads = self.baskets.items, len(self.baskets), self.context.workers
        return ItemsetTree(items, rows, self.code_of, Nodes(*nodes), self.limits, threads)

    def depth_first(self, kernel: Any, data: Any, most: int) -> ItemsetTree | None:
        """The tree that a miner's kernel finds in its `data`, or None past `most` itemsets."""
        thresholds, stop, items = self.thresholds, self.context.stop, len(self.code_of)
        nested = self.nested if has_groups(self.baskets.items) else None

        def attempt(first: int, last: int, room: int) -> Arrays | None:
            nodes = Nodes(*(np.empty(room, kind) for kind in (np.int32, np.uint8, np.int32)))
            for stack in stacks(items, DEEPEST):
                if (size := kernel(data, *thresholds, first, last, stop, stack, nodes)) != CRAMPED:
                    break
            if nested and size != FULL:
                size = drop_nested(nodes, size, *nested, np.empty(DEEPEST + 2, np.int32))
            return trimmed(nodes, size)

        nodes = within_budget(self.context, attempt, self.spans, most)
        return None if nodes is None else self.tree(nodes)


def stacks(items: int, depth: int) -> Iterable[Stack]:
    """Ever larger stacks, for a kernel to try until one is not CRAMPED."""
    for step in count():
        room = addressable(_ROOM * _GROWTH**step)
        arena = np.empty(room, np.uint32)
        to_cache_line = -arena.ctypes.data // arena.itemsize % BLOCK
        yield Stack(
            np.empty(depth + 2, LEVEL),
            np.empty(room // BLOCK, SLOT),
            arena[to_cache_line:],
            np.zeros(items + 1, np.int64),
            np.zeros(items + 1, np.uint32),
            np.empty(items + 1, np.uint32),
        )


def addressable(entries: int) -> int:
    if entries > _MOST_ENTRIES:
        raise DataError("The search needs an array of over 4 billion entries. Raise the support.")
    return entries
