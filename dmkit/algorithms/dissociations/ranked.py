"""Baskets with their items renumbered by rank, commonest first."""

from functools import cached_property

import numpy as np

from dmkit.algorithms.counting import Ragged, transposed
from dmkit.algorithms.itemsets.tree import ranks_by_code
from dmkit.model.datasets import Baskets


class RankedBaskets:
    """`code_of` gives the code of each rank. Other items are left out."""

    def __init__(self, baskets: Baskets, code_of: np.ndarray) -> None:
        self.baskets, self.code_of = baskets, code_of
        self.rank_of = ranks_by_code(code_of, len(baskets.items))
        self.counts = baskets.counts[code_of]

    @cached_property
    def holders(self) -> Ragged:
        """The rows of each rank, ascending."""
        codes, offsets = self.baskets.arrays
        rows, bounds = transposed(self.rank_of[codes], offsets, len(self.code_of) + 1)
        return rows[: bounds[-2]], bounds[:-1]

    @cached_property
    def rows(self) -> Ragged:
        """The ranks of each row, ascending."""
        return transposed(*self.holders, len(self.baskets))

    @cached_property
    def groups(self) -> np.ndarray:
        """The `Items.groups` of the ranks, numbered from 0."""
        groups = self.baskets.items.groups[self.code_of]
        return np.unique(groups, return_inverse=True)[1]
