import math
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.algorithms.refinements import select_diverse
from tests.algorithms.rule_cases import BASKETS, baskets_from, rules_of
from tests.oracles import best_rules as oracle
from tests.oracles.measures import fisher

EVERY = {"min_count": 2, "min_confidence": 0}
MANY = [row for seed in range(12) for row in baskets_from(seed)]


@pytest.mark.oracle("prune-rules")
@given(BASKETS, st.sampled_from([1, None]))
def test_pruning_equals_brute_force(rows, widest):
    rules = oracle.all_rules(rows, 2, None, widest)
    run = dmkit.mine.rules(rows, prune="redundant", max_consequent=widest, **EVERY)
    assert sorted(rules_of(run)) == sorted(r for r in rules if not oracle.is_redundant(rows, r))


@pytest.mark.oracle("rank")
@given(
    BASKETS,
    st.sampled_from([("lift", "1.25"), ("leverage", "0"), ("ralambondrainy", "0.2")]),
    st.sampled_from([1, 7, None]),
)
def test_ranking_equals_brute_force(rows, threshold, top):
    quality, limit = threshold
    least = Fraction(limit) * (-1 if quality == "ralambondrainy" else 1)
    rules = oracle.all_rules(rows, 2, None, 1)
    rules = [rule for rule in rules if oracle.QUALITIES[quality](*rule[2:], len(rows)) >= least]
    run = dmkit.mine.rules(rows, quality=quality, min_quality=limit, top=top, **EVERY)
    assert rules_of(run) == oracle.ranked(rows, rules, quality)[:top]


def test_infinite_sorts_first_and_undefined_last():
    rows = [["p", "q", "all"]] * 2 + [["q", "all"], ["all"]]
    values = dmkit.mine.rules(rows, quality="conviction", **EVERY).to_polars()["conviction"]
    assert values[0] == math.inf and values[-1] is None
    assert values.is_sorted(descending=True, nulls_last=True)


def test_ranking_defaults_to_the_runs_own_measure():
    itemsets = dmkit.mine.itemsets(MANY, min_count=2, top=3)
    assert itemsets.settings["quality"] == "support" and len(itemsets) == 3
    best = dmkit.mine.top_rules(MANY, quality="phi")
    assert rules_of(dmkit.mine.rules(best, top=4)) == rules_of(best)[:4]


def test_a_threshold_that_nothing_reaches_names_the_best_value():
    run = dmkit.mine.rules([["p", "q"], ["r"]], min_count=1, quality="lift", min_quality=3)
    assert not len(run) and "the best lift is 2" in run.notes[-1]


@pytest.mark.oracle("select-diverse")
@given(BASKETS, st.sampled_from(["lift", "confidence"]))
def test_diverse_selection_equals_brute_force(rows, quality):
    rows = rows[:70]
    expected = oracle.diverse(rows, oracle.all_rules(rows, 2, 3, 1), quality, 6)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(select_diverse, "_FIRST_BATCH", 2)  # So that scores are renewed lazily.
        run = dmkit.mine.rules(rows, quality=quality, diverse=6, max_length=3, **EVERY)
    assert rules_of(run) == expected


@pytest.mark.parametrize("quality", ["conviction", "fishers_exact_test"])
def test_diverse_selection_with_infinite_or_falling_quality(quality):
    rows = [["a", "b"]] * 6 + [["y", "z"]] * 6 + [["m"]]
    picks = rules_of(dmkit.mine.rules(rows, quality=quality, diverse=2, **EVERY))
    assert [rule.antecedent for rule in picks] == [("a",), ("y",)]


@pytest.mark.oracle("adjust-p")
@pytest.mark.parametrize(
    ("options", "in_space"),
    [
        ({"max_consequent": 1}, lambda rule: len(rule.consequent) == 1),
        ({"max_consequent": None}, lambda rule: True),
        (
            {"antecedent_items": list("abcde"), "consequent_items": list("fg")},
            lambda rule: rule.consequent in (("f",), ("g",)) and max(rule.antecedent) < "f",
        ),
    ],
)
def test_adjusted_p_counts_the_whole_search_space(options, in_space):
    rows = [*baskets_from(3), *baskets_from(4), set("abcdefg")] * 3
    lengths = [rule.tie[0] for rule in oracle.all_rules(rows, 0, 4) if in_space(rule)]
    mined = dmkit.mine.rules(rows, max_length=4, **options, **EVERY)
    run = dmkit.mine.rules(mined, measures=["adjusted_p"])
    expected = [
        float(min(fisher(*rule[2:], len(rows)) * lengths.count(rule.tie[0]) * 3, 1))
        for rule in rules_of(run)
    ]
    assert min(expected) < 0.05
    np.testing.assert_allclose(run.to_polars()["adjusted_p"], expected, rtol=1e-9)
    assert len(dmkit.mine.rules(mined, alpha=0.05)) == sum(p <= 0.05 for p in expected)


def test_the_best_rules_on_noise_are_not_significant():
    random = np.random.default_rng(0)
    for _ in range(5):
        noise = pl.DataFrame(random.random((300, 15)) < 0.3)
        frame = dmkit.mine.rules(noise, measures=["adjusted_p", "fishers_exact_test"]).to_polars()
        assert frame["fishers_exact_test"].min() < 0.01 < frame["adjusted_p"].min()


def test_refining_a_stored_run_equals_refining_at_once(tmp_path):
    store, mined = dmkit.Store(tmp_path), dmkit.mine.rules(MANY, **EVERY)
    store.add(mined)
    options = {"prune": "redundant", "alpha": 0.5, "quality": "adjusted_p", "diverse": 4}
    later = dmkit.mine.rules(store[mined.id], **options)
    at_once = dmkit.mine.rules(MANY, **EVERY, **options)
    assert later.to_polars().equals(at_once.to_polars()) and len(later) == 4
    steps = [step.algorithm for step in later.record.step.makers()]
    assert steps == ["association-rules", "adjust-p", "prune-rules", "rank", "select-diverse"]
    assert dmkit.run(later.task).digest == later.digest
