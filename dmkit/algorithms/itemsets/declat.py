"""dEclat: Eclat on diffsets, the rows that a set loses with its last item.

As Zaki and Gouda advise, a prefix keeps plain lists of rows until its extensions are dense.
"""

from dataclasses import dataclass

from dmkit.algorithms.itemsets.miner import Miner
from dmkit.algorithms.itemsets.searching import Search
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.kernels import declat


@dataclass(frozen=True, kw_only=True)
class Declat(Miner):
    def tree(self, search: Search, most: int) -> ItemsetTree | None:
        return search.depth_first(declat.search, search.rows, most)
