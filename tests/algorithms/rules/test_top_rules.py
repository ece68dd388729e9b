from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmkit
from dmkit.algorithms.rules import top_rules
from tests.algorithms.rule_cases import BASKETS, baskets_from, rules_of
from tests.oracles import best_rules as oracle


@pytest.mark.oracle("top-rules")
@settings(max_examples=100)
@given(
    BASKETS,
    st.sampled_from(sorted(oracle.QUALITIES)),
    st.sampled_from([1, 4, 25, None]),
    st.sampled_from([2, 3, 4, None]),
    st.integers(1, 3),
    st.sampled_from(["0", "0.6"]),
)
def test_top_rules_equal_brute_force(rows, quality, top, max_length, min_count, confidence):
    rules = [
        rule
        for rule in oracle.all_rules(rows, min_count, max_length, 1)
        if rule.confidence >= Fraction(confidence) and not oracle.is_redundant(rows, rule)
    ]
    limits = {"max_length": max_length, "min_count": min_count, "min_confidence": confidence}
    run = dmkit.mine.top_rules(rows, quality=quality, top=top, **limits)
    assert rules_of(run) == oracle.ranked(rows, rules, quality)[:top]


@given(BASKETS)
def test_sides_and_a_threshold_act_inside_the_search(rows):
    rows = [*rows, set("abcdefg")]
    rules = [
        rule
        for rule in oracle.all_rules(rows, 2, 4, 1)
        if set(rule.antecedent) <= set("abcde") and rule.consequent[0] in "aef"
        if oracle.QUALITIES["lift"](*rule[2:], len(rows)) >= Fraction("1.2")
        if not oracle.is_redundant(rows, rule)
    ]
    sides = {"antecedent_items": list("abcde"), "consequent_items": list("aef")}
    run = dmkit.mine.top_rules(rows, quality="lift", min_quality=1.2, top=8, **sides)
    assert rules_of(run) == oracle.ranked(rows, rules, "lift")[:8]


@pytest.mark.parametrize("quality", ["leverage", "lift", "chi_squared"])
def test_top_rules_are_the_best_of_all_rules_on_groceries(public, quality):
    data = dmkit.read_baskets(public / "data/groceries.csv")
    shared = {
        "min_count": 8,
        "min_confidence": 0.3,
        "max_length": 4,
        "quality": quality,
        "top": 300,
    }
    every = dmkit.mine.association_rules(data, prune="redundant", **shared)
    assert rules_of(dmkit.mine.top_rules(data, **shared)) == rules_of(every)


def test_a_job_that_runs_out_of_room_is_done_again(monkeypatch):
    rows = [row for seed in range(20) for row in baskets_from(seed)]
    expected = dmkit.mine.top_rules(rows, top=30).digest
    monkeypatch.setattr(top_rules, "_FIRST_ROOM", 1)
    assert dmkit.mine.top_rules(rows[::-1], top=30, threads=1).digest == expected


def test_a_users_measure_needs_no_bound(tmp_path):
    (path := tmp_path / "own.ttl").write_text(
        "@prefix dm: <https://w3id.org/dmkit#> .\n"
        '<urn:my:Gain> a dm:Measure ; dm:formula "leverage * rows" .'
    )
    rows = [row for seed in range(5) for row in baskets_from(seed)]
    own = dmkit.mine.top_rules(rows, quality="gain", top=5, ontology=path).to_polars()
    usual = dmkit.mine.top_rules(rows, top=5).to_polars()
    np.testing.assert_allclose(own["gain"], usual["leverage"] * len(rows))


def test_the_goal_takes_top_rules_unless_a_support_is_given(examples):
    assert dmkit.mine.rules(examples / "baskets.csv").algorithm == "top-rules"
    assert dmkit.mine.rules(examples / "baskets.csv", min_count=9).algorithm == "association-rules"


@pytest.mark.parametrize(
    ("target", "expected"),
    [("diagnosis", {"diagnosis=ill", "diagnosis=healthy"}), ("diagnosis=ill", {"diagnosis=ill"})],
)
def test_a_target_takes_the_right_side(examples, target, expected):
    rules = rules_of(dmkit.mine.rules(examples / "clinic.csv", target=target))
    assert {rule.consequent[0] for rule in rules} == expected


def test_refusals_and_hints():
    rows = [["p", "q"], ["p", "q"], ["r"]]
    with pytest.raises(dmkit.DmkitError, match="Unknown target 'z'"):
        dmkit.mine.top_rules(rows, target="z")
    with pytest.raises(dmkit.DmkitError, match="max_patterns"):
        dmkit.mine.top_rules(rows, top=None, max_patterns=1)
    empty = dmkit.mine.top_rules([["p"], ["q"]])
    assert not len(empty) and "leverage" in empty.to_polars() and "No rule" in empty.notes[-1]
