"""Sequential patterns by their definition. A sequence maps each time to a set of items."""

from fractions import Fraction


def contains(sequence, pattern, window=0, min_gap=0, max_gap=None):
    spans = [(low, high) for low in sequence for high in sequence if 0 <= high - low <= window]

    def follows(previous, low, high):
        is_near = max_gap is None or high - previous[0] <= max_gap
        return low - previous[1] > min_gap and is_near

    def matches(rest, previous):
        return not rest or any(
            matches(rest[1:], (low, high))
            for low, high in spans
            if previous is None or follows(previous, low, high)
            if rest[0] <= {i for time in sequence if low <= time <= high for i in sequence[time]}
        )

    return matches(pattern, None)


def frequent_sequences(sequences, min_count, max_length=None, **constraints):
    """Each frequent pattern, as a tuple of frozensets, with its count."""
    items = {item for sequence in sequences for event in sequence.values() for item in event}
    found, level, length = {}, {()}, 0
    while level and length != max_length:
        longer = {(*pattern, frozenset([item])) for pattern in level for item in items}
        wider = {(*p[:-1], p[-1] | {item}) for p in level if p for item in items - p[-1]}
        counts = {p: sum(contains(s, p, **constraints) for s in sequences) for p in longer | wider}
        level = {pattern for pattern, count in counts.items() if count >= min_count}
        found |= {pattern: counts[pattern] for pattern in level}
        length += 1
    return found


def sequential_rules(sequences, min_count, min_confidence, max_length=None, **constraints):
    """Each (antecedent, consequent) with the counts of the whole and of the two sides."""
    rules = {}
    for pattern in frequent_sequences(sequences, min_count, max_length, **constraints):
        parts = (pattern, pattern[:-1], pattern[-1:])
        counts = tuple(sum(contains(s, part, **constraints) for s in sequences) for part in parts)
        if len(pattern) > 1 and Fraction(counts[0], counts[1]) >= min_confidence:
            rules[pattern[:-1], pattern[-1]] = counts
    return rules
