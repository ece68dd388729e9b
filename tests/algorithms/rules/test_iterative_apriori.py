import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from tests.algorithms.rule_cases import BASKETS, rules_of
from tests.oracles import best_rules as oracle


@pytest.mark.oracle("iterative-apriori")
@given(
    BASKETS,
    st.sampled_from([1, 10, 60]),
    st.sampled_from(["0.5", "0.9"]),
    st.sampled_from(["0.05", "0.3"]),
    st.sampled_from(["1", "0.45"]),
)
def test_iterative_apriori_equals_brute_force(rows, top, confidence, delta, upper):
    expected, support = oracle.iterative(
        rows, top, *map(Fraction, (confidence, delta, upper, "0.1"))
    )
    run = dmkit.mine.iterative_apriori(
        rows, top=top, min_confidence=confidence, delta=delta, upper_support=upper
    )
    assert rules_of(run) == expected
    assert run.evaluations == {"final_support": float(support)}
    assert dmkit.run(run.task).digest == run.digest


@pytest.mark.parametrize("mode", ["", "car_", "lift_"])
@pytest.mark.parametrize(
    ("name", "target"),
    [("weather.nominal", "play"), ("contact-lenses", "contact-lenses"), ("vote", "Class")],
)
def test_weka_is_reproduced(public, mode, name, target):
    text = (public / f"reference/weka/apriori_{mode}{name}.txt").read_text()
    weka = [
        (tuple(sorted(left.split())), tuple(sorted(right.split())), int(hits), int(covered))
        for left, covered, right, hits in re.findall(r"\d\. (.+) (\d+) ==> (.+?) (\d+)  ", text)
    ]
    options = {"car_": {"target": target}, "lift_": {"quality": "lift", "min_quality": 1.1}}
    data, options = public / f"data/{name}.arff", options.get(mode, {})
    run = dmkit.mine.iterative_apriori(data, **options)
    support = float(re.search(r"Minimum support: (\S+)", text)[1])
    assert run.evaluations["final_support"] == support
    if mode != "car_":
        sizes = re.findall(r"L\(\d\): (\d+)", text)
        assert run.record.step.inputs["data"].output.size == sum(map(int, sizes))
    # Weka breaks ties in its own order, so the lists are compared by quality and count.
    every = dmkit.mine.iterative_apriori(data, top=None, lower_support=support, **options)
    qualities = every.to_polars()[run.settings["quality"]]
    merits = {rule[:4]: (q, rule.count) for rule, q in zip(rules_of(every), qualities, strict=True)}
    assert [merits[rule[:4]] for rule in rules_of(run)] == [merits[rule] for rule in weka]


def test_stored_itemsets_and_a_fixed_support(examples):
    data = dmkit.read_baskets(examples / "baskets.csv")
    settings = {"min_confidence": 0.5, "top": 3, "delta": 0.01, "lower_support": 0.02}
    expected = rules_of(dmkit.mine.iterative_apriori(data, **settings))
    itemsets = dmkit.mine.itemsets(data, min_support=0.01)
    assert rules_of(dmkit.mine.iterative_apriori(itemsets, **settings)) == expected
    assert not len(dmkit.mine.iterative_apriori(data, min_support=0.9, **settings))


def test_the_supports_must_be_in_order():
    with pytest.raises(dmkit.TaskError, match="must not exceed"):
        dmkit.mine.iterative_apriori([["p"]], upper_support=0.05)
