from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.model.errors import BudgetError
from tests.algorithms.itemsets import samples
from tests.oracles import itemsets as oracle

SAMPLE = samples.random_baskets(3, 100, 7, 0.5)
_COUNTS = "count", "antecedent_count", "consequent_count"


def counted(run):
    rows = run.to_polars().select("antecedent", "consequent", *_COUNTS).rows()
    found = {(frozenset(left), frozenset(right)): tuple(counts) for left, right, *counts in rows}
    assert len(found) == len(rows)
    return found


def by_text(run, *columns):
    rows = run.to_polars().select("antecedent", "consequent", *columns).rows()
    return {f"{', '.join(x)} => {', '.join(y)}": tuple(values) for x, y, *values in rows}


@pytest.mark.oracle("association-rules")
@pytest.mark.parametrize("max_consequent", [1, 2, None])
@given(
    samples.baskets,
    st.integers(1, 4),
    st.sampled_from(["0", "0.3", "0.5", "0.75", "1"]).map(Decimal),
    st.none() | st.integers(1, 5),
    st.data(),
)
def test_rules_equal_the_oracle(max_consequent, baskets, count, confidence, length, data):
    items = st.sampled_from(sorted({item for basket in baskets for item in basket}))
    left, right = (data.draw(st.none() | st.lists(items, min_size=1, unique=True)) for _ in "lr")
    run = dmkit.mine.association_rules(
        baskets,
        min_count=count,
        min_confidence=confidence,
        max_length=length,
        max_consequent=max_consequent,
        antecedent_items=left,
        consequent_items=right,
    )
    expected = oracle.rules(baskets, count, confidence, length, max_consequent, left, right)
    assert counted(run) == expected


@pytest.mark.parametrize("via", ["declat", "apriori", "fp-growth"])
def test_any_miner_and_any_number_of_threads_give_the_same_rules(via):
    run = dmkit.mine.rules(SAMPLE, min_count=3, via=via, threads=5)
    assert run.record.step.inputs["data"].algorithm == via
    assert run.digest == dmkit.mine.rules(SAMPLE, min_count=3, threads=1).digest


def test_the_support_of_a_rule_is_that_of_both_sides():
    baskets = [["p", "q"]] * 2 + [["p"]] * 3 + [["z"]] * 5
    run = dmkit.mine.rules(baskets, min_support=0.5, min_confidence=0.4)
    assert len(run) == 0
    assert "min_support" in run.notes[-1]


def test_no_frequent_item_gives_all_columns_and_a_hint():
    run = dmkit.mine.rules([["p"], ["q"], ["r"]], min_support=0.5)
    assert run.to_polars().columns[:5] == ["antecedent", "consequent", *_COUNTS]
    assert "1/3" in run.notes[-1]


def test_too_high_a_confidence_gives_the_best_there_is():
    run = dmkit.mine.rules([["p", "q"], ["p"], ["q"], ["p"], ["q"]], min_count=1)
    assert "1/3" in run.notes[-1]


def test_currencies():
    lines = (
        "Sterling Yen Dollar Euro, Dollar Euro Rand Sterling Ruble, Pesos Euro Ruble Rupee Yen, "
        "Rupee Sterling Ruble Euro Dollar, Sterling Dinars Rand Yen, Pesos Kroner Sterling Dollar, "
        "Ruble Rupee Kroner Sterling Pesos, Dollar Euro Sterling"
    )
    run = dmkit.mine.rules([line.split() for line in lines.split(",")], min_count=2)
    rules = by_text(run, "support", "confidence")
    assert rules["Ruble => Rupee"] == (3 / 8, 3 / 4)
    assert rules["Euro, Sterling => Ruble"] == (2 / 8, 1 / 2)
    assert rules["Euro, Sterling => Dollar"] == (4 / 8, 1)


def test_a_fixed_consequent():
    baskets = [["p", "q", "y"]] * 2 + [["p", "q"], ["p", "y"], ["q"]]
    run = dmkit.mine.rules(baskets, min_count=2, min_confidence=0.6, consequent_items=["y"])
    assert by_text(run, "confidence") == {"p => y": (3 / 4,), "p, q => y": (2 / 3,)}


def test_sides_narrow_the_search_beneath():
    baskets = [[f"i{n}" for n in range(50)]] * 2
    assert len(dmkit.mine.rules(baskets, min_count=2, antecedent_items=["i1"])) == 49
    sides = {"antecedent_items": ["i1", "i2"], "consequent_items": ["i3"]}
    assert len(dmkit.mine.rules(baskets, min_count=2, **sides)) == 3


def test_an_unknown_item_is_named():
    with pytest.raises(dmkit.DmkitError, match="Did you mean milk"):
        dmkit.mine.rules([["milk", "tea"]], min_count=1, consequent_items=["mlik"])


def test_the_budget_counts_rules():
    baskets, settings = [[f"i{n}" for n in range(50)]] * 2, {"min_count": 2, "max_length": 2}
    assert len(dmkit.mine.rules(baskets, max_patterns=2450, **settings)) == 2450
    with pytest.raises(BudgetError, match="min_confidence"):
        dmkit.mine.rules(baskets, max_patterns=2449, **settings)


@pytest.mark.parametrize("stricter", [{}, {"min_support": 0.1}, {"min_count": 6, "max_length": 3}])
def test_rules_from_a_stored_run(tmp_path, stricter):
    store = dmkit.Store(tmp_path)
    itemsets = dmkit.mine.itemsets(SAMPLE, min_count=3, max_length=4)
    store.add(itemsets)
    run = dmkit.mine.rules(store[itemsets.id], **stricter)
    settings = {"max_length": 4} | (stricter or {"min_count": 3})
    assert run.digest == dmkit.mine.rules(SAMPLE, **settings).digest
    assert run.settings["max_length"] == settings["max_length"]


@pytest.mark.parametrize(
    ("earlier", "later", "message"),
    [
        ({}, {"min_count": 2}, "mined at a count of 3"),
        ({"max_length": 2}, {"max_length": 3}, "max_length 2"),
        ({"kind": "closed"}, {}, "only the closed ones"),
        ({"kind": "maximal"}, {}, "only the maximal ones"),
    ],
)
def test_itemsets_that_lack_some_are_refused(earlier, later, message):
    itemsets = dmkit.mine.itemsets(SAMPLE, min_count=3, **earlier)
    with pytest.raises(dmkit.DmkitError, match=message):
        dmkit.mine.association_rules(itemsets, **later)


@pytest.mark.parametrize(
    ("file", "count", "confidence", "max_consequent", "size"),
    [
        ("groceries.csv", 99, 0.5, 1, 15),
        ("groceries.csv", 10, 0.5, 1, 5_668),
        ("groceries.csv", 3, 0.3, None, 1_049_834),
        ("chess.dat", 1918, 0.8, 1, 1_812_417),
        ("mushroom.dat", 1800, 0.8, None, 731_989),
        ("retail.dat", 12, 0.3, 1, 157_354),
    ],
)
def test_public_data_gives_the_counts_of_other_tools(
    public, file, count, confidence, max_consequent, size
):
    settings = {"min_confidence": confidence, "max_consequent": max_consequent}
    assert len(dmkit.mine.rules(public / "data" / file, min_count=count, **settings)) == size
