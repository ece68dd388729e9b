"""Changes and trends by their definitions. A row is a set; a rule is (antecedent, consequent)."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations


def count(rows, items):
    return sum(set(items) <= set(row) for row in rows)


def frequent(rows, min_count, max_length):
    sizes = range(1, max_length + 1)
    counts = Counter(c for row in rows for n in sizes for c in combinations(sorted(row), n))
    return {frozenset(items) for items, number in counts.items() if number >= min_count}


def rules_of(rows, min_count, min_confidence, max_length):
    return {
        (items - {last}, last)
        for items in frequent(rows, min_count, max_length)
        for last in items
        if len(items) > 1
        if Fraction(count(rows, items), count(rows, items - {last})) >= min_confidence
    }


def changes(before, after, old, new, threshold, attribute=lambda item: None):
    """Every difference, as {rule: (kind, old rule, degree)}."""

    def overlap(i, j):
        return Fraction(len(i[0] & j[0]), max(len(i[0]), len(j[0])))

    def greatest(rule, others):
        return max((overlap(rule, other) * (rule[1] == other[1]) for other in others), default=0)

    def support(rows, rule):
        return Fraction(count(rows, {*rule[0], rule[1]}), len(rows))

    def partner(j, sign):
        fitting = []
        for i in (i for i in old if attribute(i[1]) == attribute(j[1])):
            delta = overlap(i, j) - (i[1] == j[1])
            modified = abs(delta) - (1 in (greatest(i, new), greatest(j, old)))
            if sign * delta > 0 and modified >= threshold and overlap(i, j) > 0:
                fitting.append(i)
        order = {i: (-overlap(i, j), len(i[0]), sorted(i[0]), i[1]) for i in fitting}
        return min(fitting, key=order.get, default=None)

    found = {}
    for j in new:
        if j in old:
            found[j] = ("emerging", j, support(after, j) / support(before, j) - 1)
        elif i := partner(j, 1) or partner(j, -1):
            kind = "unexpected_condition" if i[1] == j[1] else "unexpected_consequent"
            found[j] = (kind, i, support(after, (i[0] | j[0], j[1])) / support(after, j))
        elif greatest(j, old) < threshold:
            found[j] = ("added", None, (1 - greatest(j, old)) * support(after, j))
    paired = {i for _, i, _ in found.values()}
    for i in old - paired:
        if greatest(i, new) < threshold:
            found[i] = ("perished", i, (1 - greatest(i, new)) * support(before, i))
    return found


def two_sided_fisher(hits, trials, other_hits, other_trials):
    """Twice the tail on the side of the expectation where `hits` lies."""
    total, rows = hits + other_hits, trials + other_trials
    tail = range(hits, total + 1) if hits * rows >= total * trials else range(hits + 1)
    ways = sum(math.comb(trials, k) * math.comb(other_trials, total - k) for k in tail)
    return 2 * Fraction(ways, math.comb(rows, total))


def trend_z(counts, sizes):
    """Cochran-Armitage: √N times the correlation of a row's period with its holding the itemset."""
    points = [(t, i < n) for t, n in enumerate(counts) for i in range(sizes[t])]

    def moment(first, second):
        product = sum(point[first] * point[second] for point in points) * len(points)
        return product - sum(p[first] for p in points) * sum(p[second] for p in points)

    spread = moment(0, 0) * moment(1, 1)
    return moment(0, 1) * math.sqrt(len(points) / spread) if spread else 0
