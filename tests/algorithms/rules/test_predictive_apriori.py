import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.algorithms.rules import predictive_apriori
from dmkit.algorithms.rules.predictive_accuracy import _distinct
from tests.algorithms.rule_cases import baskets_from, rules_of
from tests.oracles import best_rules as oracle


@pytest.mark.oracle("predictive-apriori")
@given(st.integers(0, 10**6), st.sampled_from([1, 5, 30, None]), st.integers(2, 5), st.booleans())
def test_predictive_apriori_equals_brute_force(seed, top, max_length, has_target):
    rows = [*baskets_from(seed, "abcdef")[:40], {"a"}]
    target = "a" if has_target else None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(predictive_apriori, "_FIRST_ITEMSETS", 1)  # So that the bound prunes.
        run = dmkit.mine.predictive_apriori(rows, top=top, max_length=max_length, target=target)
    rules = [r for r in oracle.all_rules(rows, 2, max_length) if not target or r[1] == (target,)]
    expected = oracle.predictive(rules, run.record.patterns.facts["prior"])[:top]
    assert rules_of(run) == [rule for rule, _ in expected]
    accuracies = [float(accuracy) for _, accuracy in expected]
    np.testing.assert_allclose(run.to_polars()["predictive_accuracy"], accuracies, rtol=1e-9)
    assert dmkit.run(run.task).digest == run.digest


def test_the_weather_data(public):
    data = dmkit.read_table(public / "data/weather.nominal.arff")
    run = dmkit.mine.predictive_apriori(data, top=3)
    assert [rule[:2] for rule in rules_of(run)] == [
        (("outlook=overcast",), ("play=yes",)),
        (("temperature=cool",), ("humidity=normal",)),
        (("humidity=normal", "windy=FALSE"), ("play=yes",)),
    ]
    assert run.to_polars()["predictive_accuracy"][0] == pytest.approx(0.88, abs=0.02)
    assert dmkit.mine.predictive_apriori(data, top=3, seed=1).digest != run.digest


def test_perfect_rules_on_many_rows_stay_in_order_of_count():
    rows = [["a", "b"]] * 6000 + [["y", "z"]] * 7000
    assert [r.count for r in rules_of(dmkit.mine.predictive_apriori(rows))] == [7000] * 2 + [
        6000
    ] * 2


def test_a_given_count_that_cuts_the_search_is_reported(examples):
    run = dmkit.mine.predictive_apriori(examples / "baskets.csv", min_support=0.2)
    assert any("were not searched" in note for note in run.notes)


def test_random_rules_draw_distinct_attributes_uniformly():
    drawn = _distinct(np.random.default_rng(0), 4, 3)
    rules, times = np.unique(drawn, axis=0, return_counts=True)
    assert len(rules) == 24 and all(len(set(rule)) == 3 for rule in rules)
    assert times.max() < 70
