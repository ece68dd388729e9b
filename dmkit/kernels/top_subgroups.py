"""Branch and bound over conjunctions, in the layout of `covers`, positives first."""

import heapq

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.covers import count_common, fingerprint, intersect, rounded
from dmkit.kernels.formulas import score

_CONDITION, _HITS, _SIZE = 0, 1, 2


@kernel
def search_length(
    sets: np.ndarray,
    problem: tuple[int, int, int, int],
    formulas: tuple[int, int],
    length: int,
    share: tuple[int, int],
    leaders: tuple[np.ndarray, np.ndarray],
    limits: tuple[int, int, float],
    stop: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The conjunctions of `length` conditions that enter the best so far, visited in item order.

    `problem` is the words of positives, the positives, the rows and the least count; `formulas`
    the quality and its bound; `share` the start and stride of the first conditions to follow;
    `leaders` the merits and fingerprints of the best shorter ones; `limits` how many are wanted,
    how many distinct ones end the search, and a merit to exceed.

    Whatever was seen before wins a tie, so a candidate must be strictly better than the worst
    leader, and a cover that was seen before is never described better. Returns the merits; a row
    of fingerprint, positives, size and conditions for each; and whether longer ones could enter.
    """
    _, positives, rows, _ = problem
    top, budget, worst = limits
    heap, seen = list(leaders[0][::-1]), set(leaders[1])  # An ascending list is a heap.
    worst = heap[0] if len(heap) == top else worst
    merits, entries = [0.0], [0]

    # Level d lists the conditions that are worth adding to covers[d], which has d − 1 of them.
    lists = np.zeros((length + 1, len(sets), 3), np.int64)
    ends, cursors = np.zeros(length + 1, np.int64), np.zeros(length + 1, np.int64)
    covers = np.empty((length + 1, sets.shape[1]), np.uint64)
    for condition in range(len(sets)):
        lists[0, condition, _CONDITION] = condition - 1
    lists[0, 0, _HITS], lists[0, 0, _SIZE], ends[0] = positives, rows, len(sets)
    intersect(sets, len(sets) - 1, sets, len(sets) - 1, covers, 1)
    depth, is_new, is_open = 1, True, False
    while depth and len(heap) < budget and not stop[0]:
        if is_new:
            ends[depth] = _extend(
                sets, problem, formulas[1], worst, covers, lists, ends, cursors, depth
            )
            cursors[depth] = share[0] if depth == 1 else 0
        place, is_new = cursors[depth], False
        if place >= ends[depth]:
            depth -= 1
        else:
            condition = lists[depth, place, _CONDITION]
            hits, size = lists[depth, place, _HITS], lists[depth, place, _SIZE]
            if depth < length:
                if rounded(score(formulas[1], hits, size, positives, rows)) <= worst:
                    cursors[depth] += share[1] if depth == 1 else 1
                    continue
                intersect(covers, depth, sets, condition, covers, depth + 1)
                depth, is_new = depth + 1, True
                continue
            is_open = True
            if hits * rows > size * positives:
                merit = rounded(score(formulas[0], hits, size, positives, rows))
                if merit > worst:
                    mark = fingerprint(covers, depth, sets, condition)
                    if mark not in seen:
                        seen.add(mark)
                        heapq.heappush(heap, merit)
                        if len(heap) > top:
                            heapq.heappop(heap)
                        worst = heap[0] if len(heap) == top else worst
                        merits.append(merit)
                        entries.append(mark)
                        entries.append(hits)
                        entries.append(size)
                        for level in range(1, length + 1):
                            entries.append(lists[level, cursors[level], _CONDITION])
        cursors[depth] += share[1] if depth == 1 else 1
    return np.array(merits)[1:], np.array(entries)[1:], is_open


@inlined
def _extend(
    sets: np.ndarray,
    problem: tuple[int, int, int, int],
    bound: int,
    worst: float,
    covers: np.ndarray,
    lists: np.ndarray,
    ends: np.ndarray,
    cursors: np.ndarray,
    depth: int,
) -> int:
    """List the later siblings of the last condition that are still worth adding after it."""
    positive_words, positives, rows, min_count = problem
    above, place = depth - 1, cursors[depth - 1]
    parent_size = lists[above, place, _SIZE]
    parent_misses = parent_size - lists[above, place, _HITS]
    end = 0
    for sibling in range(place + 1, ends[above]):
        condition = lists[above, sibling, _CONDITION]
        hits = count_common(covers, depth, sets, condition, 0, positive_words)
        # The bound of a rule with all the parent's negatives holds before any is counted.
        if (
            hits < min_count
            or rounded(score(bound, hits, hits + parent_misses, positives, rows)) <= worst
        ):
            continue
        size = hits + count_common(covers, depth, sets, condition, positive_words, sets.shape[1])
        # With a size that has not fallen, one of the two conditions is implied, and stays so.
        if size != parent_size and size != lists[above, sibling, _SIZE]:
            lists[depth, end, _CONDITION] = condition
            lists[depth, end, _HITS], lists[depth, end, _SIZE] = hits, size
            end += 1
    return end
