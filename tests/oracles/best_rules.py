"""The best rules by plain enumeration. A row is a set of item texts."""

import math
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple


class Rule(NamedTuple):
    antecedent: tuple
    consequent: tuple
    count: int
    antecedent_count: int
    consequent_count: int

    @property
    def confidence(self):
        return Fraction(self.count, self.antecedent_count)

    @property
    def tie(self):
        return len(self.antecedent + self.consequent), self.antecedent, self.consequent


QUALITIES = {
    "leverage": lambda n, x, y, rows: Fraction(n * rows - x * y, rows * rows),
    "lift": lambda n, x, y, rows: Fraction(n * rows, x * y),
    "confidence": lambda n, x, y, rows: Fraction(n, x),
    "conviction": lambda n, x, y, rows: (
        Fraction(x * (rows - y), rows * (x - n)) if x > n else math.inf
    ),
    "cosine": lambda n, x, y, rows: Fraction(n * n, x * y),  # Its square has the same order.
    "ralambondrainy": lambda n, x, y, rows: -Fraction(x - n, rows),  # Lower is better.
}


def count(rows, items):
    return sum(row.issuperset(items) for row in rows)


def counted(rows, left, right):
    return Rule(left, right, count(rows, left + right), count(rows, left), count(rows, right))


def subsets(items, smallest, largest):
    return [part for size in range(smallest, largest + 1) for part in combinations(items, size)]


def all_rules(rows, min_count, max_length=None, max_consequent=None):
    items = sorted(set().union(*rows))
    return [
        counted(rows, tuple(item for item in whole if item not in right), right)
        for whole in subsets(items, 2, max_length or len(items))
        if count(rows, whole) >= min_count
        for right in subsets(whole, 1, min(max_consequent or len(whole), len(whole) - 1))
    ]


def is_redundant(rows, rule):
    smaller = subsets(rule.antecedent, 0, len(rule.antecedent) - 1)
    return any(
        counted(rows, part, rule.consequent).confidence >= rule.confidence for part in smaller
    )


def ranked(rows, rules, quality):
    return sorted(rules, key=lambda rule: (-QUALITIES[quality](*rule[2:], len(rows)), rule.tie))


def diverse(rows, rules, quality, size):
    times, left, picks = [0] * len(rows), ranked(rows, rules, quality), []

    def covered(rule):
        return [i for i, row in enumerate(rows) if row.issuperset(rule.antecedent)]

    def score(rule):
        novelty = sum(Fraction(1, 1 + times[i]) for i in covered(rule)) / rule.antecedent_count
        return QUALITIES[quality](*rule[2:], len(rows)) * novelty

    while left and len(picks) < size:
        picks.append(max(left, key=score))
        left.remove(picks[-1])
        for i in covered(picks[-1]):
            times[i] += 1
    return picks


def iterative(rows, top, confidence, delta, upper, lower):
    """The rules and the final support."""
    support, half = upper, Fraction(1, 2)
    while True:
        support = max(support - delta, lower)
        rules = all_rules(rows, max(math.floor(support * len(rows) + half), 1))
        most = math.floor(upper * len(rows) + half)
        rules = [rule for rule in rules if rule.confidence >= confidence and rule.count <= most]
        if len(rules) >= top or support == lower:
            return sorted(rules, key=lambda r: (-r.confidence, -r.count, r.tie))[:top], support


def predictive(rules, prior):
    """Those of the rules that none dominates, with their accuracy, best first."""

    def accuracy(hits, covered):
        odd = range(1, 200, 2)
        weights = [
            Fraction(share) * c**hits * (200 - c) ** (covered - hits)
            for share, c in zip(prior, odd, strict=True)
        ]
        return sum(c * weight for c, weight in zip(odd, weights, strict=True)) / sum(weights) / 200

    scores = {pair: accuracy(*pair) for pair in {rule[2:4] for rule in rules}}
    kept = [
        rule
        for rule in rules
        if not any(
            {*other.antecedent} <= {*rule.antecedent}
            and {*other.consequent} >= {*rule.consequent}
            and other != rule
            and scores[other[2:4]] >= scores[rule[2:4]]
            for other in rules
        )
    ]
    kept.sort(key=lambda rule: (-scores[rule[2:4]], rule.tie))
    return [(rule, scores[rule[2:4]]) for rule in kept]


def tertius(rows, top, max_length, max_noise=1, target=None):
    """Rows are dicts with None where missing. Gives (body, head, counter-instances, value)."""
    size = len(rows)
    values = {name: sorted({row[name] for row in rows} - {None}) for name in rows[0]}

    def clause(body, head):
        def negated(name, value):
            others = [each for each in values[name] if each != value]
            return (name, others[0]) if len(others) == 1 else (name, value, "not")

        return {*head, *(negated(*literal) for literal in body)}

    found = []
    for names in subsets(sorted(values), 2, max_length):
        for literals in product(*([(name, v) for v in values[name]] for name in names)):
            for head in subsets(literals, 1, len(literals) - 1):
                body = tuple(literal for literal in literals if literal not in head)
                holds = [all(row[name] == v for name, v in body) for row in rows]
                fails = [all(row[name] not in (None, v) for name, v in head) for row in rows]
                b, h, c = sum(holds), sum(fails), sum(map(min, holds, fails))
                if target and [name for name, _ in head] != [target]:
                    continue
                if 0 < b < size and 0 < h < size and c * size <= b * h and c <= max_noise * size:
                    value = (b * h - c * size) / (size * math.sqrt(b * h) - b * h)
                    found.append((body, head, c, round(value, 12)))
    found.sort(key=lambda rule: (-rule[3], rule[2], len(rule[0] + rule[1]), rule[:2]))

    def subsumes(earlier, rule):
        first, second = clause(*earlier[:2]), clause(*rule[:2])
        is_contrapositive = {n for n, _ in earlier[0]} == {n for n, _ in rule[1]}
        if first == second:
            return earlier[3] > rule[3] or is_contrapositive
        return first < second and earlier[2] <= rule[2]

    kept = []
    for rule in found:
        if not any(subsumes(earlier, rule) for earlier in kept):
            if len({each[3] for each in (*kept, rule)}) > top:
                break
            kept.append(rule)
    return kept
