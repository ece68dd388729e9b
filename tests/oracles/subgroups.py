"""Subgroup discovery with sets and fractions.

A table is a list of dicts, in which a missing value is None and a number is an int. A description
is a sorted tuple of condition texts.
"""

import re
from collections import Counter
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple


class Subgroup(NamedTuple):
    description: tuple
    count: int
    antecedent_count: int


def wracc(count, antecedent_count, consequent_count, rows):
    return (count - antecedent_count * Fraction(consequent_count) / rows) / rows


def confidence(count, antecedent_count, consequent_count, rows):
    return Fraction(count) / antecedent_count


def quotient(g):
    return lambda count, antecedent_count, *_: count / (antecedent_count - count + Fraction(g))


def holds(text, row):
    """Whether a row meets a printed condition."""
    for name, value in row.items():
        if text.startswith((f"{name}=", f"{name}!=")):
            sign, _, operand = text.removeprefix(name).partition("=")
            return value is not None and (str(value) == operand) != (sign == "!")
        if match := re.fullmatch(rf"(?:(.+)<)?{re.escape(name)}(?:<=(.+)|>(.+))", text):
            lower, upper = match[1] or match[3] or "-inf", match[2] or "inf"
            return value is not None and float(lower) < float(value) <= float(upper)
    raise ValueError(text)


def cover(description, table):
    return frozenset(i for i, row in enumerate(table) if all(holds(c, row) for c in description))


def conditions(table, target, negations=False):
    """The rows of each condition. Every value of a numeric column but the greatest is a cut."""
    texts = []
    for name in table[0].keys() - {target}:
        values = sorted({row[name] for row in table} - {None})
        if len(values) > 2 and isinstance(values[0], int):
            texts += [f"{name}{sign}{cut}" for cut in values[:-1] for sign in ("<=", ">")]
        else:
            signs = ("=", "!=") if negations and len(values) > 2 else ("=",)
            texts += [f"{name}{sign}{value}" for value in values for sign in signs]
    return {text: cover([text], table) for text in sorted(texts)}


class Problem:
    def __init__(self, table, target, value, negations=False, min_count=1):
        self.conditions = conditions(table, target, negations)
        self.rows = frozenset(range(len(table)))
        self.positives = cover([f"{target}={value}"], table)
        self.min_count = min_count

    def cover(self, description):
        return self.rows.intersection(*(self.conditions[each] for each in description))

    def subgroup(self, description):
        rows = self.cover(description)
        return Subgroup(description, len(rows & self.positives), len(rows))

    def is_above_base_rate(self, description):
        return wracc(*self.subgroup(description)[1:], len(self.positives), len(self.rows)) > 0

    def extensions(self, beam, max_length):
        longer = {
            tuple(sorted((*description, condition)))
            for description in beam
            for condition, rows in self.conditions.items()
            if len(description) < max_length and not self.cover(description) <= rows
        }
        return [each for each in longer if self.subgroup(each).count >= self.min_count]

    def simplified(self, description):
        for condition in reversed(description):
            others = tuple(each for each in description if each != condition)
            if self.cover(others) == self.cover(description):
                description = others
        return description

    def rank(self, description, quality, counts):
        """Smaller is better. Rules above the prior go by quality, and then the rest by WRAcc."""
        is_above = wracc(*counts) > 0 and self.is_above_base_rate(description)
        merit = quality(*counts) if is_above else min(wracc(*counts), 0)
        return not is_above, -merit, len(description), description


def top_subgroups(problem, quality, max_length, top):
    totals = len(problem.positives), len(problem.rows)
    firsts = {}
    for length in range(1, max_length + 1):
        for description in combinations(problem.conditions, length):
            firsts.setdefault(problem.cover(description), description)
    found = [problem.subgroup(each) for each in firsts.values() if problem.is_above_base_rate(each)]
    found = [each for each in found if each.count >= problem.min_count]
    return sorted(found, key=lambda each: -quality(*each[1:], *totals))[:top]


def cn2_sd(problem, quality, weight, prior, beam_width, max_length, top):
    """Each subgroup with its weighted WRAcc. A positive covered t times weighs `weight(t)`."""
    times, found = Counter(), []

    def weighed(rows):
        positives = sum(weight(times[row]) for row in rows & problem.positives)
        return positives, positives + len(rows - problem.positives)

    def counts(description):
        positives, rows = weighed(problem.rows)
        if prior == "unweighted":
            positives = rows * Fraction(len(problem.positives), len(problem.rows))
        return *weighed(problem.cover(description)), positives, rows

    def rank(description):
        return problem.rank(description, quality, counts(description))

    while len(found) != top:
        earlier = {problem.cover(each.description) for each, _ in found}
        beam, winners = [()], []
        for _ in range(max_length):
            distinct = {}
            pool = [each for each in problem.extensions(beam, max_length) if counts(each)[0]]
            for each in sorted(pool, key=rank):
                distinct.setdefault(problem.cover(each), problem.simplified(each))
            beam = list(distinct.values())[:beam_width]
            new = [each for rows, each in distinct.items() if rows not in earlier]
            winners += [each for each in new[:1] if not rank(each)[0]]
        if not winners:
            break
        best = min(winners, key=rank)
        found.append((problem.subgroup(best), wracc(*counts(best))))
        times.update(problem.cover(best) & problem.positives)
    return found


def sd(problem, g, beam_width, max_length, top):
    positives = problem.positives

    def rank(description):
        counts = *problem.subgroup(description)[1:], len(positives), len(problem.rows)
        return problem.rank(description, quotient(g), counts)

    def dominates(rows, other):
        return other & positives <= rows and rows - positives <= other

    beam, before = [()], None
    while beam != before:
        before, covers = beam, {}
        for each in sorted({*filter(None, beam), *problem.extensions(beam, max_length)}, key=rank):
            covers.setdefault(problem.cover(each), each)
        relevant = [
            problem.simplified(each)
            for rows, each in covers.items()
            if not any(other != rows and dominates(other, rows) for other in covers)
        ]
        beam = relevant[:beam_width]

    beam, times, found = list(filter(problem.is_above_base_rate, beam)), Counter(), []
    while beam and len(found) != top:
        best = max(
            beam, key=lambda d: sum(Fraction(1, 1 + times[r]) for r in problem.cover(d) & positives)
        )
        beam.remove(best)
        found.append(problem.subgroup(best))
        times.update(problem.cover(best) & positives)
    return found
