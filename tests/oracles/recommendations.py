"""Recommendations, straight from the definitions."""

from tests.oracles.dissociations import count, covering_set, frequent


def picks(rows, min_count, context_item, history, size, min_relevance, max_length=None):
    """Each pick, with the size of its covering set and its count with the context item."""
    itemsets = frequent(rows, min_count, max_length)
    joint = {item: count(rows, {item, context_item}) for each in itemsets for item in each}
    candidates = {item for item in joint if joint[item] > min_relevance * len(rows)}
    candidates -= {context_item, *history}
    found = []
    while candidates and len(found) < size:
        *_, pick = min((-len(covering_set(itemsets, r)), -joint[r], r) for r in candidates)
        found.append((pick, len(covering_set(itemsets, pick)), joint[pick]))
        candidates.remove(pick)
        itemsets = {each for each in itemsets if pick not in each}
    return found


def suggestions(rules, basket, quality):
    """Each item with the sides of its best rule, best first. A rule is a dictionary of columns."""

    def merit(rule):
        sides = rule["antecedent"], rule["consequent"]
        return -rule[quality], -rule["count"], sum(map(len, sides)), sides

    best = {}
    for rule in sorted(rules, key=merit):
        if set(rule["antecedent"]) <= set(basket):
            for item in sorted(set(rule["consequent"]) - set(basket)):
                best.setdefault(item, (item, rule["antecedent"], rule["consequent"]))
    return list(best.values())
