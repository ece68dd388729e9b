"""Refines the hypotheses of Tertius by one literal.

A hypothesis is a row of literals. Literal `i` puts item i in the body, and `items + i` puts it in
the head. `sets[literal]` has the rows that are left to contradict the rule: those that hold a
body item, and those known to lack a head item. A row starts with the lowest literal of the body
and the lowest of the head, and the others follow in ascending order, so each is made once.
"""

import math
from typing import NamedTuple

import numpy as np

from dmkit.kernels.bits import popcount
from dmkit.kernels.compiler import inlined, kernel


class Language(NamedTuple):
    """For each literal: its rows, its attribute, and whether it may be used."""

    sets: np.ndarray
    attributes: np.ndarray
    is_allowed: np.ndarray
    rows: int


@kernel
def refine(
    language: Language,
    parents: np.ndarray,
    least: float,
    is_last: bool,
    stop: np.ndarray,
    children: np.ndarray,
    scores: np.ndarray,
) -> int:
    """Write the refinements that reach `least`, or may lead to one that does. Returns how many.

    A row of `children` is the literals, then the rows that hold the body, that contradict the
    head, and both. A row of `scores` is the confirmation and the bound. Both have room for all.
    """
    sets, rows = language.sets, language.rows
    items, words, length = len(sets) // 2, sets.shape[1], parents.shape[1]
    sides, against = np.empty((2, words), np.uint64), np.empty(words, np.uint64)
    size = 0
    for parent in range(len(parents)):
        if stop[0]:
            break
        literals = parents[parent]
        body, head, counter = _rows_of(language, literals, sides, against)
        first = items if length == 1 else literals[length - 1] + 1 if length > 2 else 0
        for literal in range(first, 2 * items):
            side = literal // items
            if not language.is_allowed[literal] or (length > 1 and literal < literals[side]):
                continue
            if _repeats_attribute(language, literals, literal):
                continue
            narrowed = fewer = 0
            for word in range(words):
                narrowed += popcount(sides[side, word] & sets[literal, word])
                fewer += popcount(against[word] & sets[literal, word])
            # A literal that removes no counter-instance makes a rule that a shorter one subsumes.
            is_idle = fewer == counter and length > 1 and (head if side else body) < rows
            new_body, new_head = (body, narrowed) if side else (narrowed, head)
            if is_idle or narrowed == 0:
                continue
            value = confirmation(new_body * new_head, fewer, rows)
            bound = -math.inf if is_last else _bound(new_body, new_head, fewer, rows)
            if max(value, bound) < least:
                continue
            for position in range(length):
                children[size, position] = literals[position]
            children[size, length], children[size, length + 1] = literal, new_body
            children[size, length + 2], children[size, length + 3] = new_head, fewer
            scores[size, 0], scores[size, 1] = value, bound
            size += 1
    return size


@kernel
def confirm(products: np.ndarray, counters: np.ndarray, rows: int, values: np.ndarray) -> None:
    for i in range(len(values)):
        values[i] = confirmation(products[i], counters[i], rows)


@inlined
def confirmation(product: float, counter: int, rows: int) -> float:
    """(e − o) / (√e − e), where e is `product` / rows² and o is `counter` / rows."""
    if product == 0 or product == rows * rows:
        return 0.0
    return (product - counter * rows) / (rows * math.sqrt(product) - product)


@inlined
def _bound(body: int, head: int, counter: int, rows: int) -> float:
    """The confirmation if the counter-instances left the body or the head, whichever is best."""
    if counter <= body - head:
        product = float(head * (body - counter))
    elif counter <= head - body:
        product = float(body * (head - counter))
    else:
        product = (body + head - counter) ** 2 / 4
    return confirmation(product, 0, rows)


@inlined
def _rows_of(
    language: Language, literals: np.ndarray, sides: np.ndarray, against: np.ndarray
) -> tuple[int, int, int]:
    sets = language.sets
    body = head = counter = 0
    for word in range(len(against)):
        sides[0, word] = sides[1, word] = ~np.uint64(0)
        for literal in literals:
            sides[2 * literal // len(sets), word] &= sets[literal, word]
        against[word] = sides[0, word] & sides[1, word]
        body += popcount(sides[0, word])
        head += popcount(sides[1, word])
        counter += popcount(against[word])
    return body, head, counter


@inlined
def _repeats_attribute(language: Language, literals: np.ndarray, literal: int) -> bool:
    repeats = False
    for other in literals:
        repeats |= language.attributes[other] == language.attributes[literal]
    return repeats
