"""Class association rules and CBA's pass over them, in the layout of `covers`.

Class `c` has the words from `starts[c]` to `starts[c + 1]`.
"""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.covers import count_common, intersect


@kernel
def find_class_rules(
    sets: np.ndarray,
    starts: np.ndarray,
    longest: int,
    min_count: int,
    confident_counts: np.ndarray,
    budget: int,
    stop: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, int]:
    """The frequent, confident rules in item order, each for its antecedent's commonest class.

    A rule is left out if a prefix of it has its class and at least its confidence: the prefix
    comes first in CBA's order, and leaves it no row to classify correctly. Returns the conditions;
    the length, class, count and antecedent count of each rule; and how many were frequent.
    """
    classes, everything = len(starts) - 1, len(sets) - 1
    codes, rules, frequent = [0], [0], 0
    # Level d lists the frequent ways to add a condition to covers[d], which has d − 1 of them.
    lists = np.zeros((longest + 2, len(sets), 4), np.int64)
    ends, cursors = np.zeros(longest + 2, np.int64), np.zeros(longest + 2, np.int64)
    covers = np.empty((longest + 2, sets.shape[1]), np.uint64)
    confidences = np.zeros((longest + 1, classes))
    for condition in range(len(sets)):
        lists[0, condition, 0] = condition - 1
    ends[0] = len(sets)
    intersect(sets, everything, sets, everything, covers, 1)
    ends[1] = _extend(sets, starts, min_count, covers, lists, ends, cursors, 1)
    depth = 1
    while depth and frequent <= budget and not stop[0]:
        place = cursors[depth]
        if place == ends[depth]:
            depth -= 1
            cursors[depth] += 1
            continue
        frequent += 1
        condition, label = lists[depth, place, 0], lists[depth, place, 1]
        count, size = lists[depth, place, 2], lists[depth, place, 3]
        for each in range(classes):
            confidences[depth, each] = confidences[depth - 1, each]
        if count >= confident_counts[size] and count / size > confidences[depth, label]:
            confidences[depth, label] = count / size
            for level in range(1, depth + 1):
                codes.append(lists[level, cursors[level], 0])
            for value in (depth, label, count, size):
                rules.append(value)
        if depth == longest or count == size:
            cursors[depth] += 1
            continue
        intersect(covers, depth, sets, condition, covers, depth + 1)
        depth += 1
        cursors[depth] = 0
        ends[depth] = _extend(sets, starts, min_count, covers, lists, ends, cursors, depth)
    return np.array(codes)[1:], np.array(rules)[1:], frequent


@inlined
def _extend(
    sets: np.ndarray,
    starts: np.ndarray,
    min_count: int,
    covers: np.ndarray,
    lists: np.ndarray,
    ends: np.ndarray,
    cursors: np.ndarray,
    depth: int,
) -> int:
    """List the later siblings of the last condition that narrow its cover and stay frequent."""
    above, place, end = depth - 1, cursors[depth - 1], 0
    for sibling in range(place + 1, ends[above]):
        condition, label, count, size = lists[above, sibling, 0], 0, 0, 0
        for each in range(len(starts) - 1):
            found = count_common(covers, depth, sets, condition, starts[each], starts[each + 1])
            size += found
            if found > count:
                label, count = each, found
        if (
            count >= min_count
            and size != lists[above, place, 3]
            and size != lists[above, sibling, 3]
        ):
            lists[depth, end, 0], lists[depth, end, 1] = condition, label
            lists[depth, end, 2], lists[depth, end, 3] = count, size
            end += 1
    return end


@kernel
def cover_rows(
    sets: np.ndarray,
    starts: np.ndarray,
    antecedents: tuple[np.ndarray, np.ndarray],
    labels: np.ndarray,
    order: np.ndarray,
    stop: np.ndarray,
) -> np.ndarray:
    """In `order`, keep each rule that classifies a remaining row correctly, and remove its rows.

    Returns for each kept rule its number, then for each class the rows that it covers and the
    remaining rows that it covers.
    """
    codes, offsets = antecedents
    everything, kept = len(sets) - 1, [0]
    remaining, cover = (
        np.empty((1, sets.shape[1]), np.uint64),
        np.empty((1, sets.shape[1]), np.uint64),
    )
    intersect(sets, everything, sets, everything, remaining, 0)
    for rule in order:
        if stop[0]:
            break
        first, last = offsets[rule], offsets[rule + 1] - 1
        intersect(sets, codes[first], sets, codes[last], cover, 0)
        for position in range(first + 1, last):
            intersect(cover, 0, sets, codes[position], cover, 0)
        if not count_common(cover, 0, remaining, 0, starts[labels[rule]], starts[labels[rule] + 1]):
            continue
        kept.append(rule)
        for each in range(len(starts) - 1):
            kept.append(count_common(cover, 0, cover, 0, starts[each], starts[each + 1]))
            kept.append(count_common(cover, 0, remaining, 0, starts[each], starts[each + 1]))
        for word in range(sets.shape[1]):
            remaining[0, word] &= ~cover[0, word]
    return np.array(kept)[1:]
