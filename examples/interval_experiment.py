"""Teng's (2003) comparison of interval rules with a plain confidence threshold, on made-up data.

Rule r1, x => y, is rare and has a true confidence of 0.7. Rule r2, a => b, is common and has 0.6.
A good test for "the confidence is at least 0.7" accepts r1 and rejects r2 in most samples.

    python examples/interval_experiment.py
"""

from collections import Counter

import numpy as np
import polars as pl

import dmkit

ROWS = 10_000


def sample(random: np.random.Generator) -> pl.DataFrame:
    x, y, a, b = random.random((4, ROWS)) < [[0.005], [0.7], [0.1], [0.6]]
    return pl.DataFrame({"x": x, "y": x & y, "a": a, "b": a & b})


def accepted(run: dmkit.Run) -> tuple[bool, bool]:
    rules = run.to_polars().select("antecedent", "consequent").rows()
    return (["x"], ["y"]) in rules, (["a"], ["b"]) in rules


def experiment(samples: int = 1000, seed: int = 0) -> dict[str, float]:
    """The percentage of the samples in which each thing happens."""
    random, times = np.random.default_rng(seed), Counter()
    for _ in range(samples):
        itemsets = dmkit.mine.itemsets(dmkit.read_baskets(sample(random)), min_count=5)
        tested = accepted(
            dmkit.mine.interval_rules(
                itemsets, min_confidence=0.7, accept="plausible", interval="normal"
            )
        )
        at_70, at_65, at_60 = (
            accepted(dmkit.mine.association_rules(itemsets, min_confidence=threshold))
            for threshold in (0.7, 0.65, 0.6)
        )
        outcomes = {
            "interval test accepts r1": tested[0],
            "interval test accepts r2": tested[1],
            "threshold 0.70 accepts r1": at_70[0],
            "threshold 0.65 accepts r1 and not r2": at_65[0] and not at_65[1],
            "threshold 0.60 accepts r1": at_60[0],
            "threshold 0.60 accepts r2": at_60[1],
        }
        times.update(outcomes)
    return {outcome: 100 * count / samples for outcome, count in times.items()}


if __name__ == "__main__":
    for outcome, share in experiment().items():
        print(f"{share:5.1f}%  {outcome}")
