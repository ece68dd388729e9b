"""CBA, its cuts, and voting, with sets and fractions. Tables are as in `subgroups`."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise

from tests.oracles.subgroups import cover, holds


def majority(labels):
    counts = Counter(labels)
    return min(counts, key=lambda label: (-counts[label], label))


def entropy(pairs):
    shares = [count / len(pairs) for count in Counter(label for _, label in pairs).values()]
    return -sum(share * math.log2(share) for share in shares)


def mdl_cuts(pairs):
    """The cuts of (number, class) pairs."""
    splits = [
        (cut, [p for p in pairs if p[0] <= cut], [p for p in pairs if p[0] > cut])
        for cut in sorted({number for number, _ in pairs})[:-1]
    ]
    if not splits:
        return []

    def cost(split):
        return sum(len(part) * entropy(part) for part in split[1:])

    cut, low, high = best = min(splits, key=lambda split: round(cost(split), 8))
    k, k_low, k_high = (len({label for _, label in part}) for part in (pairs, low, high))
    delta = math.log2(3**k - 2) - k * entropy(pairs) + k_low * entropy(low) + k_high * entropy(high)
    if len(pairs) * entropy(pairs) - cost(best) <= math.log2(len(pairs) - 1) + delta + 1e-9:
        return []
    return [*mdl_cuts(low), cut, *mdl_cuts(high)]


def items(table, target):
    for name in table[0].keys() - {target}:
        values = {row[name] for row in table} - {None}
        if len(values) <= 2 or not isinstance(min(values), int):
            if len({row[name] for row in table}) > 1:
                yield from (f"{name}={value}" for value in values)
        elif cuts := mdl_cuts([(row[name], row[target]) for row in table if row[name] is not None]):
            yield from (f"{name}<={cuts[0]}", f"{name}>{cuts[-1]}")
            yield from (f"{lower}<{name}<={upper}" for lower, upper in pairwise(cuts))


def cba(table, target, min_count, min_confidence, max_length):
    """The rules as (antecedent, class, count, antecedent count), and the default class."""
    labels = [row[target] for row in table]
    holders = {item: cover([item], table) for item in sorted(items(table, target))}
    rules = []
    for length in range(1, max_length):
        for antecedent in combinations(holders, length):
            if rows := frozenset.intersection(*(holders[item] for item in antecedent)):
                label = majority(labels[row] for row in rows)
                count = sum(labels[row] == label for row in rows)
                if count >= min_count and Fraction(count, len(rows)) >= min_confidence:
                    rules.append((antecedent, label, count, len(rows)))
    rules.sort(key=lambda rule: (-Fraction(rule[2], rule[3]), -rule[2]))

    remaining, kept, wrong, endings = set(range(len(table))), [], 0, []
    for rule in rules:
        rows = cover(rule[0], table) & remaining
        if any(labels[row] == rule[1] for row in rows):
            kept.append(rule)
            remaining -= rows
            wrong += sum(labels[row] != rule[1] for row in rows)
            default = majority([labels[row] for row in remaining] or labels)
            errors = wrong + sum(labels[row] != default for row in remaining)
            endings.append((errors, len(kept), default))
    _, size, default = min(endings, default=(0, 0, majority(labels)))
    return kept[:size], default


def first_match(rules, default, row):
    return next((rule[1] for rule in rules if all(holds(item, row) for item in rule[0])), default)


def votes(descriptions, table, target, row):
    """The classes of the training rows that vote on a row, once for each rule that covers both."""
    covers = [cover(description, table) for description in descriptions]
    fired = (all(holds(each, row) for each in description) for description in descriptions)
    voters = [i for rows, fires in zip(covers, fired, strict=True) if fires for i in rows]
    everyone = set(range(len(table)))
    return [table[i][target] for i in voters or everyone.difference(*covers) or everyone]
