import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from tests.oracles import changes as oracle

rows = st.lists(st.sets(st.sampled_from("abcd"), min_size=1), min_size=1, max_size=5)


def log(periods):
    lines = [
        (f"{t}/{n}", item, t)
        for t, baskets in enumerate(periods)
        for n, basket in enumerate(baskets)
        for item in basket
    ]
    frame = pl.DataFrame(lines, ["basket", "item", "wave"], orient="row")
    return dmkit.read_log(frame, basket="basket", item="item", period="wave")


@pytest.mark.oracle("itemset-trends")
@given(st.lists(rows, min_size=2, max_size=4), st.integers(1, 12))
def test_trends_equal_the_definition(periods, copies):
    periods = [each * copies for each in periods]
    frame = dmkit.mine.trends(log(periods), min_support=0.5).to_polars()
    sizes, items = list(map(len, periods)), len({i for p in periods for row in p for i in row})
    wanted = {s for each in periods for s in oracle.frequent(each, len(each) / 2, 3)}
    assert sorted(frame["items"].to_list()) == sorted(map(sorted, wanted))
    for row in frame.iter_rows(named=True):
        counts = [oracle.count(each, row["items"]) for each in periods]
        z = oracle.trend_z(counts, sizes)
        tests = math.comb(items, len(row["items"])) * min(3, items)
        adjusted_p = min(1, math.erfc(abs(z) / 2**0.5) * tests)
        assert row["supports"] == [n / size for n, size in zip(counts, sizes, strict=True)]
        assert (row["count"], row["adjusted_p"]) == (sum(counts), pytest.approx(adjusted_p, 1e-4))
        rise = "increasing" if counts[0] else "jumping"
        fall = "decreasing" if counts[-1] else "disappearing"
        kinds = [rise if z > 0 else fall] if adjusted_p <= 0.05 else ["constant", "fluctuating"]
        assert row["trend"] in kinds
    assert frame["adjusted_p"].is_sorted()


COURSES = {
    "jumping": [0, 0, 0.05, 0.1, 0.2, 0.2],
    "increasing": [0.1, 0.15, 0.2, 0.25, 0.3, 0.35],
    "disappearing": [0.2, 0.2, 0.1, 0.05, 0, 0],
    "decreasing": [0.35, 0.3, 0.25, 0.2, 0.15, 0.1],
    "fluctuating": [0.1, 0.4, 0.1, 0.1, 0.4, 0.1],
    "constant": [0.3] * 6,
}


@pytest.fixture(scope="module")
def planted():
    random = np.random.default_rng(0)

    def basket(t):
        return ["always", *(kind for kind, by in COURSES.items() if random.random() < by[t])]

    return dmkit.mine.trends(log([[basket(t) for _ in range(500)] for t in range(6)]))


def test_one_planted_trend_of_each_kind_is_found_at_default_settings(planted):
    singles = planted.to_polars().filter(pl.col("items").list.len() == 1)
    found = {item: row for (item,), *row in singles.select("items", "trend", "growth").rows()}
    assert {item: trend for item, (trend, _) in found.items()} == {
        "always": "constant",
        **{kind: kind for kind in COURSES},
    }
    assert (found["jumping"][1], found["disappearing"][1]) == (math.inf, -1)
    assert f"min_support={planted.settings['min_support']}" in repr(planted)


def test_the_series_is_in_the_rdf(planted):
    answer = planted.query("""SELECT ?period ?support WHERE {
        ?finding dm:pattern/rdfs:label "always" ; dm:trend "constant" ;
            dm:periodSupport [ dm:position ?place ; dm:periodLabel ?period ; dm:value ?support ] }
        ORDER BY ?place""")
    assert answer.rows() == [(str(t), 1.0) for t in range(6)]


def test_a_tiny_period_does_not_set_the_support_of_the_others():
    run = dmkit.mine.trends(log([[["p"], ["q"], ["r"]] * 100] * 2 + [[range(60)] * 2]))
    assert (run.settings["min_count"], len(run)) == (20, 3)


def test_an_empty_result_has_its_columns_and_a_hint():
    run = dmkit.mine.trends(log([[["p"], ["q"]]] * 2), min_support=1)
    assert {"items", "trend", "supports", "growth"} <= set(run.to_polars().columns)
    assert "Lower min_support" in run.notes[-1]


def test_the_budget_counts_the_itemsets_of_all_periods():
    with pytest.raises(dmkit.BudgetError, match="min_support"):
        dmkit.mine.trends(log([[list("abcdef")]] * 3), min_count=1, max_patterns=100)
