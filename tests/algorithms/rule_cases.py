"""What the tests of rule miners and refinements share."""

import random

from hypothesis import strategies

from tests.oracles.best_rules import Rule


def baskets_from(seed, items="abcdefg"):
    """Baskets with associations, ties and items of very different counts."""
    chance = random.Random(seed)
    themes = [chance.sample(items, chance.randint(1, 4)) for _ in range(3)]
    noise = chance.choice([0, 0.1, 0.5])
    return [
        {*chance.choice(themes), *(item for item in items if chance.random() < noise)}
        for _ in range(chance.choice([1, 6, 15, 40, 130]))
    ]


BASKETS = strategies.integers(0, 10**6).map(baskets_from)


def rules_of(run):
    rows = run.to_polars().select(Rule._fields).iter_rows()
    return [Rule(tuple(left), tuple(right), *counts) for left, right, *counts in rows]
