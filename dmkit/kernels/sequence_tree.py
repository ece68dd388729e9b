"""Sequential patterns as a tree, in which each pattern is its parent and one more step.

A step is twice an item's code, plus 1 if the item opens a new event. A tree is an int32 array
with a row for each pattern. A pattern of one item has the parent −1.
"""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel

PARENT, STEP, COUNT, LENGTH = range(4)


@inlined
def with_room(array: np.ndarray, rows: int) -> np.ndarray:
    """A copy of a two-dimensional array that has room for twice `rows` rows."""
    larger = np.empty((2 * rows, array.shape[1]), array.dtype)
    for row in range(len(array)):
        for column in range(array.shape[1]):
            larger[row, column] = array[row, column]
    return larger


@inlined
def must_end(tally: np.ndarray, job: int, found: int, budget: int, stop: np.ndarray) -> bool:
    """Whether the user has stopped the search, or its jobs together are past the budget."""
    tally[job] = found
    total = 0
    for each in tally:
        total += each
    return total > budget or stop[0] != 0


@kernel
def spell_steps(tree: np.ndarray, offsets: np.ndarray, steps: np.ndarray) -> None:
    """Write all the steps of each pattern. Parents come before their children."""
    for pattern in range(len(tree)):
        start, last = offsets[pattern], offsets[pattern + 1] - 1
        inherited = offsets[tree[pattern, PARENT]]
        for place in range(last - start):
            steps[start + place] = steps[inherited + place]
        steps[last] = tree[pattern, STEP]
