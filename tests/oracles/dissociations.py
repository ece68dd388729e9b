"""What does not go together, straight from the definitions. Rows are frozensets of item texts."""

from fractions import Fraction
from itertools import combinations, permutations, product
from math import comb, prod


def count(rows, itemset):
    return sum(itemset <= row for row in rows)


def frequent(rows, min_count, max_length=None):
    items = sorted(set().union(*rows))
    lengths = range(1, (max_length or len(items)) + 1)
    sets = (frozenset(each) for length in lengths for each in combinations(items, length))
    return {each for each in sets if count(rows, each) >= min_count}


def is_rare(rows, itemset, epsilon):
    return count(rows, itemset) < epsilon * len(rows) or not count(rows, itemset)


def repeats_a_column(itemset):
    return len({item.split("=")[0] for item in itemset}) < len(itemset)


def hypergeometric(rows, left, right):
    return {
        both: Fraction(comb(left, both) * comb(rows - left, right - both), comb(rows, right))
        for both in range(min(left, right) + 1)
    }


def chance(strata, left, right):
    """The expected count, and the chance of no more than the count, with each stratum's margins."""
    totals = {0: Fraction(1)}
    for rows in strata:
        own, summed = hypergeometric(len(rows), count(rows, left), count(rows, right)), {}
        for a, b in product(totals, own):
            summed[a + b] = summed.get(a + b, 0) + totals[a] * own[b]
        totals = summed
    seen = sum(count(rows, left | right) for rows in strata)
    return sum(k * p for k, p in totals.items()), sum(p for k, p in totals.items() if k <= seen)


def dissociations(strata, min_count, epsilon, min_confidence=0, minimal=True, max_length=None):
    """The columns of each rule, by its two sides."""
    rows = [row for stratum in strata for row in stratum]
    sides = frequent(rows, min_count, max_length)
    pairs = [(x, y) for x, y in permutations(sides, 2) if len(x) + len(y) <= (max_length or 99)]
    lengths = [len(x) + len(y) for x, y in pairs]
    rules = {}
    for x, y in pairs:
        union = x | y
        if x & y or repeats_a_column(union) or not is_rare(rows, union, epsilon):
            continue
        confidence = 1 - Fraction(count(rows, union), count(rows, x))
        is_minimal = not any(is_rare(rows, union - {item}, epsilon) for item in union)
        if confidence >= min_confidence and (is_minimal or not minimal):
            expected, p = chance(strata, x, y)
            rules[x, y] = {
                "count": count(rows, union),
                "antecedent_count": count(rows, x),
                "consequent_count": count(rows, y),
                "dissociation_support": Fraction(min(count(rows, x), count(rows, y)), len(rows)),
                "dissociation_confidence": confidence,
                "expected_count": expected,
                "p_value": p,
                "adjusted_p": min(1, p * lengths.count(len(union)) / 2 * len(set(lengths))),
            }
    return rules


def covering_set(itemsets, item):
    return {each - {item} for each in itemsets if item in each and len(each) > 1}


def substitutes(strata, min_count, epsilon, min_common, max_length=None):
    """The columns of each pair, with all its shared contexts from the strongest on."""
    rows = [row for stratum in strata for row in stratum]
    itemsets = frequent(rows, min_count, max_length)
    items = sorted(item for each in itemsets if len(each) == 1 for item in each)
    pairs = {}
    for x, y in combinations(items, 2):
        pair, first, second = (
            frozenset({x, y}),
            covering_set(itemsets, x),
            covering_set(itemsets, y),
        )
        if not first or not second or repeats_a_column(pair) or not is_rare(rows, pair, epsilon):
            continue
        similarity = Fraction(len(first & second), max(len(first), len(second)))
        if similarity >= min_common:
            expected, p = chance(strata, frozenset({x}), frozenset({y}))
            ranked = sorted(
                (-min(count(rows, z | {x}), count(rows, z | {y})), len(z), sorted(z))
                for z in first & second
            )
            pairs[pair] = {
                "count": count(rows, pair),
                "similarity": similarity,
                "shared_contexts": len(ranked),
                "expected_count": expected,
                "p_value": p,
                "adjusted_p": min(1, p * comb(len(items), 2)),
                "contexts": [context for *_, context in ranked],
            }
    return pairs


def correlations(rows, min_count, alpha, max_length, upper_tail):
    """The columns of each correlated set. `upper_tail(statistic, degrees)` is chi-squared's."""
    n = len(rows)
    shares = {item: Fraction(count(rows, {item}), n) for item in set().union(*rows)}
    items = sorted(item for item, share in shares.items() if share < 1)

    def space(length):
        return [each for each in combinations(items, length) if not repeats_a_column(each)]

    def table(itemset):
        for cell in product([False, True], repeat=len(itemset)):
            marks = list(zip(itemset, cell, strict=True))
            seen = sum(all((item in row) == mark for item, mark in marks) for row in rows)
            yield seen, n * prod(shares[item] if mark else 1 - shares[item] for item, mark in marks)

    def is_thick(itemset):
        return n * prod(min(shares[item], 1 - shares[item]) for item in itemset) >= 5

    testable = [k for k in range(3, len(items) + 1) if any(map(is_thick, combinations(items, k)))]
    longest = min(max([2, *testable]), max_length or 99)
    found, open_sets = {}, {(item,) for item in items}
    for length in range(2, longest + 1):
        for itemset in space(length):
            if not open_sets.issuperset(combinations(itemset, length - 1)):
                continue
            cells = list(table(itemset))
            if 4 * sum(seen >= min_count for seen, _ in cells) <= len(cells):
                continue
            statistic = sum((seen - expected) ** 2 / expected for seen, expected in cells)
            both, expected = cells[-1]
            if is_thick(itemset):
                p = upper_tail(float(statistic), 2**length - length - 1)
            elif length == 2:
                chances = hypergeometric(n, *(count(rows, {item}) for item in itemset))
                beyond = (k for k in chances if (k <= both if both < expected else k >= both))
                p = min(1, 2 * sum(chances[k] for k in beyond))
            else:
                continue
            adjusted = min(1, p * len(space(length)) * (longest - 1))
            if adjusted > alpha:
                open_sets.add(itemset)
                continue
            found[frozenset(itemset)] = {
                "count": both,
                "expected_count": expected,
                "chi_squared": statistic,
                "p_value": p,
                "adjusted_p": adjusted,
            }
    return found
