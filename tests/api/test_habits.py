"""What people bring along from pandas, mlxtend and arules."""

import math
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import pytest

import dmkit

LOG = pd.DataFrame(
    {
        "bill": [1, 1, 2, 3, 4],
        "buyer": [7, 7, 7, 8, 9],
        "code": [*"pqprs"],
        "name": ["Pear", "Quince", "Pear", "Mug", "Mug"],
        "amount": [2, 1, 3, 1, 5],
    }
)


def pivot(index="bill"):
    return LOG.pivot_table(index=index, columns="code", values="amount", aggfunc="sum")


def counts(run):
    return {"".join(items): count for items, count in run.to_polars()["items", "count"].rows()}


@pytest.mark.parametrize(
    "make",
    [
        pivot,
        lambda: pivot().fillna(0),
        lambda: pivot() > 0,
        lambda: pivot(["buyer", "bill"]),
        lambda: pd.crosstab(LOG["bill"], LOG["code"]),
        lambda: LOG.set_index(["bill", "code"])[["amount"]].unstack().notna(),
    ],
)
def test_a_pivot_table_is_one_hot_and_its_index_is_no_item(make):
    for data in (make(), dmkit.read_baskets(make())):
        found = counts(dmkit.mine.itemsets(data, min_count=1))
        assert found == {"p": 2, "q": 1, "r": 1, "s": 1, "pq": 1}


def test_an_indexed_frame_of_measurements_is_a_table():
    frame = LOG[["buyer", "amount"]].rename_axis("line")
    assert "amount<=1" in counts(dmkit.mine.itemsets(frame, min_count=1))


def test_an_item_may_be_named_as_it_is_shown():
    shop = dmkit.read_log(LOG, basket="bill", item="code", label="name")
    rules = dmkit.mine.rules(shop, min_count=1, consequent_items="Pear")
    assert rules.to_polars()["consequent"].to_list() == [["p"]]
    chosen = dmkit.mine.itemsets(shop, min_count=1, only_items=["Mug [s]", "q"])
    assert counts(chosen) == {"q": 1, "s": 1}
    with pytest.raises(dmkit.DmkitError, match=r"Did you mean Mug \["):
        dmkit.mine.itemsets(shop, min_count=1, only_items="Mug")


@pytest.mark.parametrize("divide", [Fraction, lambda count, rows: count / rows])
@pytest.mark.parametrize(("count", "rows"), [(5, 6), (1, 3), (5, 7), (10, 11), (3, 9835)])
def test_a_count_over_the_rows_is_reached_by_that_count(divide, count, rows):
    baskets = [["p", "q"]] * (count - 1) + [["p"]] + [[]] * (rows - count)
    assert counts(dmkit.mine.itemsets(baskets, min_support=divide(count, rows))) == {"p": count}


@pytest.mark.parametrize("above", [math.nextafter(0.5, 1), Decimal("0.50000000000000000001")])
def test_any_other_threshold_is_taken_as_it_stands(above):
    assert not len(dmkit.mine.itemsets([["p"], ["q"]], min_support=above))


def test_the_settings_of_other_tools_are_answered_with_ours(cli):
    with pytest.raises(dmkit.DmkitError, match="set quality to lift and give min_quality"):
        dmkit.mine.rules([["p"]], min_lift=2)
    assert "min_quality" in cli("mine", "rules", "x.csv", "--min-lift", 2, code=2).stderr
    with pytest.raises(dmkit.DmkitError, match="Choose from min_support"):
        dmkit.mine.rules([["p"]], use_colnames=True)
    with pytest.raises(dmkit.DmkitError, match="settings by name"):
        dmkit.mine.rules([["p"]], 0.1)


def test_only_items_need_no_support():
    baskets = [[*"pqr"], [*"pqr"], ["s"]]
    rules = dmkit.mine.rules(baskets, only_items=["p", "q"]).to_polars()
    assert rules["antecedent", "consequent"].rows() == [(["p"], ["q"]), (["q"], ["p"])]


def test_one_row_can_be_predicted():
    table = pd.DataFrame({"size": [1, 2, 3, 7, 8, 9] * 3, "kind": [*"sssbbb"] * 3})
    classifier = dmkit.mine.classifier(table, target="kind")
    for row in ({"size": 8}, table.iloc[4]):
        assert classifier.predict(row)["prediction"].to_list() == ["b"]


def test_a_target_without_values_is_named():
    with pytest.raises(dmkit.DmkitError, match="missing in every row"):
        dmkit.mine.subgroups(pd.DataFrame({"x": [1, 2], "y": [math.nan] * 2}), target="y")


@pytest.mark.parametrize("method", ["tertius", "top_rules", "predictive_apriori"])
def test_a_huge_top_keeps_all(method):
    mine = getattr(dmkit.mine, method)
    table = LOG[["code", "name"]]
    assert mine(table, top=2**63 - 1).digest == mine(table, top=10_000).digest


def test_a_setting_for_reading_comes_too_late():
    with pytest.raises(dmkit.DmkitError, match=r"ignore acts while data is read.*read-table"):
        dmkit.mine.rules(dmkit.read_table(LOG), ignore="bill")
