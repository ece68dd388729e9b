"""FP-growth: the rows as one prefix tree, and a conditional tree for each frequent set.

An item that is in all the rows of a prefix gets no tree, which covers the paper's single path
where the counts along it are equal.
"""

from dataclasses import dataclass

import numpy as np

from dmkit.algorithms.itemsets.miner import Miner
from dmkit.algorithms.itemsets.searching import Search, addressable
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.kernels import fp_growth


@dataclass(frozen=True, kw_only=True)
class FpGrowth(Miner):
    def tree(self, search: Search, most: int) -> ItemsetTree | None:
        rows, counts = search.rows, search.counts[search.code_of]
        nodes = np.empty(addressable(len(rows.holders) * fp_growth.FIELDS), np.uint32)
        tree = fp_growth.Tree(nodes, np.empty(len(counts), np.uint32), counts)
        end = fp_growth.plant(rows, np.zeros(len(rows.ranks), np.uint32), tree)
        return search.depth_first(fp_growth.search, tree._replace(nodes=nodes[:end]), most)
