"""Finds, for some rules, the most similar rules of another period."""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel


@kernel
def match_rules(
    rules: np.ndarray,
    codes: np.ndarray,
    offsets: np.ndarray,
    consequents: np.ndarray,
    groups: np.ndarray,
    holders: np.ndarray,
    holder_offsets: np.ndarray,
    is_shared: np.ndarray,
    threshold: float,
    stop: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each of `rules`, its greatest similarity, and its partner in a change or −1.

    `codes` and `offsets` are the antecedents of all rules. `holders` lists, item by item, the
    other period's rules with that condition, by ascending group. A rule is compared only with
    those of its own group. A rule that both periods have is no partner.
    """
    similarities, partners = np.zeros(len(rules)), np.full(len(rules), -1, np.int64)
    equal, touched = np.zeros(len(is_shared), np.int64), np.empty(len(is_shared) + 1, np.int64)
    for row in range(len(rules)):
        if stop[0]:
            break
        rule, size, best = rules[row], 0, 0.0
        for place in range(offsets[rule], offsets[rule + 1]):
            start, end = holder_offsets[codes[place]], holder_offsets[codes[place] + 1]
            start = _first_from(holders, start, end, groups, groups[rule])
            for holder in range(start, _first_from(holders, start, end, groups, groups[rule] + 1)):
                other = touched[size] = holders[holder]
                size += equal[other] == 0
                equal[other] += 1
        for other in touched[:size]:
            longer = max(offsets[rule + 1] - offsets[rule], offsets[other + 1] - offsets[other])
            common, equal[other] = equal[other], 0
            if consequents[rule] == consequents[other]:
                similarities[row] = max(similarities[row], common / longer)
                fits, merit = (longer - common) / longer >= threshold, common / longer
            else:
                # Adding 1 puts any other consequent before any other condition.
                fits, merit = common / longer >= threshold, 1 + common / longer
            is_better = merit > best or (merit == best and other < partners[row])
            if fits and is_better and not is_shared[other]:
                partners[row], best = other, merit
    return similarities, partners


@inlined
def _first_from(holders: np.ndarray, low: int, high: int, groups: np.ndarray, group: int) -> int:
    """The first of the places `low:high` whose rule is in this group or a later one."""
    while low < high:
        middle = (low + high) // 2
        if groups[holders[middle]] < group:
            low = middle + 1
        else:
            high = middle
    return low
