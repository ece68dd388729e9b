"""Itemsets and association rules by plain enumeration."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def subsets(items):
    """The non-empty subsets."""
    sizes = range(1, len(items) + 1)
    return [frozenset(each) for size in sizes for each in combinations(items, size)]


def frequent(baskets, min_count, max_length=None, kind="all"):
    """The count of each itemset. Closed and maximal are judged among sets of any length."""
    counts = Counter(each for basket in baskets for each in subsets(set(basket)))
    counts = {itemset: count for itemset, count in counts.items() if count >= min_count}
    is_dropped = {
        "all": lambda itemset: False,
        "closed": lambda itemset: any(
            itemset < other and count == counts[itemset] for other, count in counts.items()
        ),
        "maximal": lambda itemset: any(itemset < other for other in counts),
    }[kind]
    return {
        itemset: count
        for itemset, count in counts.items()
        if len(itemset) <= (max_length or len(itemset)) and not is_dropped(itemset)
    }


def in_order(baskets, itemsets):
    """As binary numbers, in which the commonest item is the lowest bit."""
    counts = Counter(item for basket in baskets for item in set(basket))
    ranked = sorted(counts, key=lambda item: (-counts[item], item))
    return sorted(itemsets, key=lambda itemset: sum(2 ** ranked.index(item) for item in itemset))


def rules(
    baskets, min_count, min_confidence, max_length=None, max_consequent=1, left=None, right=None
):
    """The three counts of each (antecedent, consequent)."""
    counts = frequent(baskets, min_count, max_length)
    return {
        (whole - consequent, consequent): (count, counts[whole - consequent], counts[consequent])
        for whole, count in counts.items()
        for consequent in subsets(whole)
        if consequent != whole and len(consequent) <= (max_consequent or len(whole))
        if Fraction(count, counts[whole - consequent]) >= Fraction(min_confidence)
        if whole - consequent <= set(left or whole) and consequent <= set(right or whole)
    }
