from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from scipy.stats import hypergeom

import dmkit
from dmkit.model import notation
from dmkit.model.errors import BudgetError, TaskError

DRINKS = 5 * [["tea", "milk"]] + 5 * [["coffee", "milk"]]
ON_ITEMSETS = ["di_apriori", "substitutive_itemsets"]


@pytest.fixture(scope="module")
def shop(examples):
    return dmkit.read_log(examples / "shop.csv")


def test_a_dissociation_need_not_be_on_the_negative_border():
    rows = [list(row) for row in ["ab", "ab", "ab", "ac", "c", "c", "bc"]]
    frame = dmkit.mine.dissociations(rows, min_count=3, epsilon=0).to_polars()
    assert frame.select("antecedent", "consequent", "count").rows() == [
        (["c"], ["a", "b"], 0),
        (["a", "b"], ["c"], 0),
    ]


def test_two_drinks_with_the_same_snack_are_substitutes():
    rows = 2 * [["coke", "chips"]] + 2 * [["pepsi", "chips"]]
    frame = dmkit.mine.substitutes(rows, min_support=0.5).to_polars()
    assert frame.select("items", "similarity").rows() == [(["coke", "pepsi"], 1)]


def test_tea_and_coffee():
    (pair,) = dmkit.mine.substitutes(DRINKS).to_polars().iter_rows(named=True)
    assert (pair["items"], pair["contexts"]) == (["coffee", "tea"], [["milk"]])
    assert (pair["count"], pair["expected_count"]) == (0, 2.5)
    assert (pair["p_value"], pair["adjusted_p"]) == pytest.approx((1 / 252, 3 / 252))


def test_the_table_of_brin_motwani_and_silverstein():
    rows = 20 * [["tea", "coffee"]] + 5 * [["tea"]] + 70 * [["coffee"]] + 5 * [[]]
    assert not len(dmkit.mine.correlation_rules(rows))
    run = dmkit.mine.correlation_rules(rows, alpha=1)
    assert run.to_polars()["chi_squared"].round(4).to_list() == 3 * [3.7037]
    labels = run.query("SELECT ?label { ?rule a dm:NegativeRule ; rdfs:label ?label }")["label"]
    assert sorted(labels) == ["coffee => not tea", "tea => not coffee"]
    written = run.catalog.kinds["NegativeRule"].notation
    assert notation.parse(written, "tea => not coffee")["consequent"] == [["coffee"]]


@pytest.mark.parametrize("method", [*ON_ITEMSETS, "correlation_rules"])
def test_values_of_one_column_are_never_reported(method):
    table = pl.DataFrame({"drink": 20 * ["tea", "coffee"], "with": 40 * ["milk"]})
    assert not len(getattr(dmkit.mine, method)(table, min_count=2))


@pytest.mark.parametrize("method", [*ON_ITEMSETS, "correlation_rules"])
@pytest.mark.parametrize("rows", [[["p"], ["q"], ["r"]], 3 * [["p", "q"]], [["p"]]])
def test_an_empty_result_has_its_columns_and_says_none(method, rows, tmp_path):
    mine = getattr(dmkit.mine, method)
    run = mine(rows, min_count=2)
    assert not len(run) and "none" in " ".join(run.notes)
    assert run.to_polars().columns == mine(DRINKS, min_count=2).to_polars().columns
    run.write(tmp_path / "empty.ttl")


@pytest.mark.parametrize("method", ON_ITEMSETS)
def test_an_earlier_run_gives_the_itemsets(method, shop, tmp_path):
    mine, store = getattr(dmkit.mine, method), dmkit.Store(tmp_path)
    itemsets = dmkit.mine.itemsets(shop, min_count=48)
    store.add(itemsets)
    run = mine(store[itemsets.id])
    assert run.record.step.inputs["data"].id == itemsets.id
    assert run.record.step.settings["min_count"] == 48
    assert run.digest == mine(shop, min_count=48).digest
    assert mine(itemsets, min_count=70).digest == mine(shop, min_count=70).digest
    with pytest.raises(TaskError, match="mined at a count of 48"):
        mine(itemsets, min_count=47)


@pytest.mark.parametrize("method", [*ON_ITEMSETS, "correlation_rules"])
def test_results_survive_the_store_and_ignore_threads_and_row_order(method, shop, tmp_path):
    mine, store = getattr(dmkit.mine, method), dmkit.Store(tmp_path)
    run = mine(shop, min_count=20, threads=1)
    store.add(run)
    assert store[run.id].digest == run.digest
    shuffled = shop.take(np.random.default_rng(0).permutation(len(shop)))
    other = mine(shuffled, min_count=20, threads=5)
    assert other.to_polars().equals(run.to_polars())
    assert other.record.step.notes == run.record.step.notes
    for extension in ("csv", "json", "html"):
        run.write(tmp_path / f"result.{extension}")


def test_a_support_is_chosen_and_recorded(shop):
    run = dmkit.mine.dissociations(shop)
    assert [step.algorithm for step in run.record.step.history()][1:] == ["eclat", "di-apriori"]
    assert (run.settings["min_count"], run.settings["within"]) == (24, "month")
    assert {"min_count", "within"} <= run.record.step.chosen
    dense = dmkit.mine.dissociations(np.random.default_rng(0).random((400, 14)) < 0.6)
    assert 400 < dense.record.step.inputs["data"].output.size <= 500


def test_the_chosen_support_finds_the_shops_substitutes(shop):
    run = dmkit.mine.substitutes(shop)
    assert run.settings["min_count"] == 48
    assert run.to_polars()["items"].to_list() == [["cola", "lemonade"]]


def test_a_near_miss_says_how_many_contexts_it_rests_on(shop):
    notes = dmkit.mine.substitutes(shop, min_count=24).notes
    assert "cola | lemonade: similarity 0.66 on 19 shared contexts, count 0" in notes


def test_within_needs_times():
    with pytest.raises(TaskError, match="within=week needs data with times"):
        dmkit.mine.dissociations(DRINKS, within="week")


@pytest.mark.parametrize("method", ON_ITEMSETS)
def test_the_budget_is_exact_and_stops_the_search(method):
    mine, rows = getattr(dmkit.mine, method), [[f"i{n}", "bag"] for n in range(30)]
    size = len(mine(rows, min_count=1))
    assert len(mine(rows, min_count=1, max_patterns=size)) == size
    with pytest.raises(BudgetError, match="Raise min_"):
        mine(rows, min_count=1, max_patterns=size - 1)
    with pytest.raises(BudgetError, match="epsilon"):
        mine([[f"i{n}", "bag"] for n in range(40_000)], min_count=1, epsilon=0, max_patterns=10**5)


def test_p_values_of_large_counts_are_fishers():
    rows = np.random.default_rng(1).random((30_000, 5)) < [0.6, 0.7, 0.3, 0.2, 0.1]
    rows[:3000, 1] &= ~rows[:3000, 0]
    run = dmkit.mine.dissociations(rows, min_count=500, epsilon=0.5, minimal=False)
    names = ("count", "rows", "antecedent_count", "consequent_count")
    expected = hypergeom.cdf(*(run.record.patterns.counts[name] for name in names))
    assert expected.min() < 1e-30
    assert run.to_polars()["p_value"].to_numpy() == pytest.approx(expected, rel=1e-8, abs=0)


def test_one_query_joins_substitutes_with_rules(shop, tmp_path):
    store = dmkit.Store(tmp_path)
    store.add(dmkit.mine.substitutes(shop, min_support=0.02))
    store.add(dmkit.mine.rules(shop, min_support=0.02, max_length=2, min_confidence=0.7))
    joined = store.query("substitutes").select("pair", "rule").rows()
    assert joined == [("cola | lemonade", f"{each} => chips") for each in ("cola", "lemonade")]
    strongest = """SELECT ?item { ?finding dm:similarity ?similarity ;
        dm:context [ dm:position 1 ; dm:item/rdfs:label ?item ] }"""
    assert store.query(strongest)["item"].to_list() == ["chips"]


def test_both_rules_link_to_their_dissociation_itemset():
    query = """SELECT ?label { ?finding dm:pattern [ a dm:DissociationRule ] ;
        dm:itemset [ a dm:DissociationItemset ; rdfs:label ?label ] }"""
    assert dmkit.mine.dissociations(DRINKS).query(query)["label"].to_list() == 2 * ["coffee, tea"]


@pytest.mark.parametrize("name", ["groceries.csv", "online_retail.csv.gz"])
def test_real_shops_have_no_substitutes_and_show_the_nearest(name, public, cli):
    result = cli("mine", "substitutes", public / "data" / name, "--no-store")
    assert "Substitutes: none." in result.stderr
    assert result.stderr.count(" | ") == 3


def test_a_large_count_within_months_is_the_sum_of_theirs():
    rows = np.random.default_rng(2).random((9000, 2)) < [0.6, 0.5]
    rows[:250, 0] &= ~rows[:250, 1]
    times = pl.Series("time", 3000 * [datetime(2024, 1, 1), datetime(2024, 2, 1), None])
    data = replace(dmkit.read_baskets(rows), about=times.to_frame())
    rule = dmkit.mine.dissociations(data, min_count=9, epsilon=0.4).to_polars().row(0, named=True)
    chances = np.ones(1)
    for month in (rows[start::3] for start in range(3)):
        chances = np.convolve(chances, hypergeom.pmf(range(3001), 3000, *month.sum(axis=0)))
    assert rule["p_value"] == pytest.approx(chances[: rule["count"] + 1].sum(), rel=1e-8)
