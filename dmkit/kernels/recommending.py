"""Finds the rules that fire on baskets."""

import numpy as np

from dmkit.kernels.compiler import kernel
from dmkit.kernels.pairs import Ragged


@kernel
def fire(
    antecedents: Ragged,
    consequents: Ragged,
    triggered: Ragged,
    groups: np.ndarray,
    baskets: Ragged,
    first: int,
    last: int,
    found: np.ndarray,
) -> int:
    """Write a row (basket, item, first rule that suggests it), and return their number.

    Each rule is `triggered` by one item of its antecedent, or by the last list if it has none.
    `antecedents` are in that order, so that they are read one after another.
    A basket that holds an item of a group gets no item of that group.
    """
    (needed, needed_offsets), (offered, offered_offsets) = antecedents, consequents
    (rules, rule_offsets), (codes, offsets) = triggered, baskets
    held_by, group_held_by = np.zeros(len(groups), np.int64), np.zeros(len(groups), np.int64)
    row_of = np.zeros(len(groups), np.int64)
    size = 0
    for basket in range(first, last):
        start, end = size, offsets[basket + 1]
        for position in range(offsets[basket], end):
            held_by[codes[position]] = group_held_by[groups[codes[position]]] = basket + 1
        for position in range(offsets[basket], end + 1):
            trigger = codes[position] if position < end else len(groups)
            for place in range(rule_offsets[trigger], rule_offsets[trigger + 1]):
                rule, at = rules[place], needed_offsets[place]
                while at < needed_offsets[place + 1] and held_by[needed[at]] == basket + 1:
                    at += 1
                if at < needed_offsets[place + 1]:
                    continue
                for at in range(offered_offsets[rule], offered_offsets[rule + 1]):
                    item = offered[at]
                    if row_of[item] > start:
                        found[row_of[item] - 1, 2] = min(found[row_of[item] - 1, 2], rule)
                    elif group_held_by[groups[item]] != basket + 1:
                        found[size, 0], found[size, 1], found[size, 2] = basket, item, rule
                        row_of[item] = size = size + 1
    return size
