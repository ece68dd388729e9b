import math
import runpy
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from tests.algorithms.rule_cases import BASKETS, rules_of
from tests.oracles import best_rules as oracle

Z = NormalDist().inv_cdf(0.95)


def lower_end(rule, interval):
    p, n = float(rule.confidence), rule.antecedent_count
    if interval == "normal":
        return max(p - Z * math.sqrt(p * (1 - p) / n), 0)
    return (p + Z * Z / 2 / n - Z * math.sqrt(p * (1 - p) / n + Z * Z / 4 / n / n)) / (
        1 + Z * Z / n
    )


@pytest.mark.oracle("interval-rules")
@given(BASKETS, st.sampled_from(["wilson", "normal"]), st.booleans(), st.sampled_from([1, 5]))
def test_interval_rules_equal_brute_force(rows, interval, is_assured, min_count):
    def is_accepted(rule):
        if is_assured:
            return lower_end(rule, interval) >= 0.7
        return rule.confidence > 0.7 - Z * math.sqrt(0.7 * 0.3 / rule.antecedent_count)

    accept = "assured" if is_assured else "plausible"
    run = dmkit.mine.interval_rules(
        rows, min_confidence=0.7, level=0.9, interval=interval, accept=accept, min_count=min_count
    )
    found, frame = rules_of(run), run.to_polars()
    assert sorted(found) == sorted(filter(is_accepted, oracle.all_rules(rows, min_count, None, 1)))
    assert frame["confidence_lower"].to_list() == pytest.approx(
        [lower_end(r, interval) for r in found]
    )
    assert frame["confidence_lower"].is_sorted(descending=True)
    assert (frame["confidence"] <= frame["confidence_upper"]).all()


def test_the_example_reproduces_the_experiment(examples):
    shares = runpy.run_path(str(examples / "interval_experiment.py"))["experiment"](samples=400)
    assert list(shares.values()) == pytest.approx([97.1, 0, 51.4, 78.2, 93.7, 50.3], abs=5)
