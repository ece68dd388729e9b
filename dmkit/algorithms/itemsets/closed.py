"""Closed and maximal itemsets, found without the others."""

import numpy as np
import polars as pl

from dmkit.algorithms.itemsets.searching import Arrays, Search, stacks, trimmed, within_budget
from dmkit.kernels import closed_itemsets as kernels
from dmkit.kernels.search_stack import CRAMPED
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of


def closed_itemsets(search: Search, kind: str) -> Patterns | None:
    """The closed itemsets, or only the maximal ones among them. None past the budget."""
    context, items, stop = search.context, search.baskets.items, search.context.stop
    code_of = search.code_of.astype(items.code_type)
    given = search.rows, code_of, kind == "maximal", *search.thresholds

    def attempt(first: int, last: int, room: int) -> Arrays | None:
        itemset = np.empty(len(code_of), np.uint32)
        lengths, counts = np.empty(room, np.int32), np.empty(room, np.int32)
        for stack in stacks(len(code_of), len(code_of)):
            codes = np.empty(len(stack.arena) * 4 // code_of.itemsize, code_of.dtype)
            found = kernels.Found(codes, lengths, counts)
            if (
                size := kernels.search(*given, first, last, stop, stack, itemset, found)
            ) != CRAMPED:
                break
        if trimmed([lengths, counts], size) is None:
            return None
        trimmed([codes], int(lengths.sum()))
        return found

    if (arrays := within_budget(context, attempt, search.spans, context.max_patterns)) is None:
        return None
    codes, lengths, counts = arrays
    frame = pl.DataFrame({"items": items.column(codes, offsets_of(lengths)), "count": counts})
    return Patterns(items, frame, len(search.baskets), search.limits | {"kind": kind})
