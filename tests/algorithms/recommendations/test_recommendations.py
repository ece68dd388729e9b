from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.model.errors import DataError, TaskError
from tests.oracles import recommendations as oracle

ITEMS = st.lists(st.sampled_from("abcdefg"), unique=True, max_size=6)
BASKETS = st.lists(ITEMS, min_size=5, max_size=25).map(lambda rows: [["a", "b"], *rows])
TRIANGLE = 3 * [["p", "q", "r"]] + [["p"], ["q", "r"], ["z"]]


@pytest.mark.oracle("recommendation-itemsets")
@given(
    BASKETS,
    st.integers(1, 4),
    st.lists(st.sampled_from("bcz"), max_size=2),
    st.integers(1, 7),
    st.sampled_from(["0", "0.1", "0.25"]),
    st.sampled_from([None, 1, 2, 3]),
)
def test_picks_equal_the_oracle(rows, min_count, history, size, min_relevance, max_length):
    frame = dmkit.mine.recommendations(
        dmkit.read_baskets(rows),
        min_count=min_count,
        context_item="a",
        history=history,
        size=size,
        min_relevance=min_relevance,
        max_length=max_length,
    ).to_polars()
    limits = size, Fraction(min_relevance), max_length
    expected = oracle.picks(list(map(frozenset, rows)), min_count, "a", history, *limits)
    assert (
        frame.select(pl.col("items").list.first(), "covering_size", "joint_count").rows()
        == expected
    )


def test_relevance_must_be_exceeded():
    rows = [["x", "p"], ["x", "q"], ["x", "q"], ["z"]]
    run = dmkit.mine.recommendations(rows, context_item="x", min_count=1, min_relevance=0.25)
    assert run.to_polars()["items"].to_list() == [["q"]]


def test_an_unknown_context_item_names_near_matches():
    with pytest.raises(DataError, match="Did you mean bread"):
        dmkit.mine.recommendations(2 * [["bread", "jam"]], context_item="braed")
    with pytest.raises(TaskError, match="context_item"):
        dmkit.mine.recommendations(TRIANGLE)


@given(
    BASKETS,
    st.lists(ITEMS, min_size=1, max_size=4),
    st.sampled_from(["confidence", "lift"]),
    st.sampled_from([None, 1, 2]),
)
def test_suggestions_equal_the_oracle(rows, baskets, quality, top):
    data = dmkit.read_baskets(rows)
    run = dmkit.mine.rules(data, min_count=2, min_confidence=0.3, max_consequent=None)
    rules = run.to_polars().to_dicts()
    expected = [oracle.suggestions(rules, basket, quality)[:top] for basket in baskets]
    many = run.recommend(baskets, quality=quality, top=top)
    assert many.select("basket", "item", "antecedent", "consequent").rows() == [
        (position, *each) for position, suggested in enumerate(expected) for each in suggested
    ]
    one = run.recommend(baskets[0], quality=quality, top=top)
    assert one.equals(many.filter(basket=0).drop("basket"))


@pytest.mark.parametrize(
    "basket",
    [["p", "q"], ("q", "p", "p"), {"p", "q", "w"}, np.array(["p", "q"]), pl.Series(["p", "q"])],
)
def test_an_item_comes_once_with_its_best_rule(basket):
    run = dmkit.mine.rules(TRIANGLE, min_count=3, max_length=2)
    assert run.recommend(basket).select("item", "antecedent", "confidence").rows() == [
        ("r", ["q"], 1)
    ]


def test_a_lone_item_numbers_and_no_rules():
    run = dmkit.mine.rules(TRIANGLE, min_count=3)
    assert run.recommend("q").equals(run.recommend(["q"]))
    assert dmkit.mine.rules(2 * [[1, 2]], min_count=1).recommend([1])["item"].to_list() == ["2"]
    empty = dmkit.mine.rules(TRIANGLE, min_count=7).recommend(["p"])
    assert empty.is_empty() and empty.columns == run.recommend([]).columns


def test_a_file_is_read_as_the_runs_own_data_was(examples):
    run = dmkit.mine.rules(examples / "shop.csv", min_support=0.02)
    frame = run.recommend(examples / "shop.csv", top=1)
    assert frame["key"].is_unique().all() and len(frame) > 500
    assert len(run.recommend(dmkit.read_baskets(examples / "baskets.csv")))


def test_a_row_of_a_table_gets_no_second_value_of_a_column():
    table = pl.DataFrame({"sky": 4 * ["sun"] + 4 * ["rain"], "play": 4 * ["yes"] + 4 * ["no"]})
    run = dmkit.mine.rules(table, min_count=2)
    assert run.recommend({"sky": "sun"})["item"].to_list() == ["play=yes"]
    assert run.recommend(["sky=sun", "play=no"]).is_empty()


def test_refusals():
    run = dmkit.mine.rules(TRIANGLE, min_count=3)
    with pytest.raises(TaskError, match="top must be"):
        run.recommend(["p"], top=0)
    with pytest.raises(TaskError, match="Mine them with measures=cosine"):
        run.recommend(["p"], quality="cosine")
    with pytest.raises(TaskError, match="cannot recommend"):
        dmkit.mine.itemsets(TRIANGLE, min_count=3).recommend(["p"])
