"""Takes the itemsets that hold an item beside its own group out of a tree."""

import numpy as np

from dmkit.kernels.compiler import lean_kernel
from dmkit.kernels.search_stack import Nodes


@lean_kernel
def drop_nested(
    nodes: Nodes, size: int, partners: np.ndarray, starts: np.ndarray, path: np.ndarray
) -> int:
    """Close up the first `size` nodes, and return how many are left.

    `partners[starts[r]:starts[r + 1]]` are the ranks that may not follow `r` on a path. A node
    goes with all that is beneath it, so what is left is still a tree.
    """
    kept, longest = 0, np.int64(1)
    for node in range(size):
        rank, length = nodes.ranks[node], np.int64(nodes.lengths[node])
        if length > longest:
            continue
        is_nested = False
        for earlier in range(1, length):
            for place in range(starts[path[earlier]], starts[path[earlier] + 1]):
                is_nested |= partners[place] == rank
        path[length], longest = rank, length + (not is_nested)
        nodes.ranks[kept], nodes.lengths[kept] = rank, length
        nodes.counts[kept] = nodes.counts[node]
        kept += not is_nested
    return kept
