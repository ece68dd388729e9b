from datetime import date

import polars as pl
import pytest

import dmkit


@pytest.fixture(scope="module")
def shop(examples):
    return dmkit.read_log(examples / "shop.csv")


def steps(run):
    return [step.algorithm for step in run.record.step.history()]


@pytest.mark.parametrize(
    ("period", "first", "size"),
    [
        ("quarter", "2024-Q1", 4),
        ("Month", "2024-01", 12),
        (None, "2024-01", 12),
        ("week", "2024-W01", 53),
    ],
)
def test_the_planner_inserts_the_calendar(shop, period, first, size):
    run = dmkit.mine.trends(shop, period=period, max_length=1)
    labels = run.record.patterns.facts["periods"]
    assert (labels[0], len(labels)) == (first, size)
    assert steps(run) == ["read-log", "cut-periods", "itemset-trends"]
    assert dmkit.run(run.task).digest == run.digest


def test_a_split_may_be_written_in_several_ways(shop):
    splits = ("2024-07-01", "2024-07", date(2024, 7, 1), "2024-07-01T02:00+02:00")
    assert len({dmkit.mine.changes(shop, split=each).digest for each in splits}) == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"split": "2030-01-01"}, "runs from 2024-01-01"),
        ({"split": "1/7/2024"}, "such as 2024-07-01"),
        ({"period": "mnth"}, "Did you mean month"),
        ({"period": "year"}, "needs two periods"),
        ({}, "needs a value for.*split"),
        ({"period": "month"}, "12 periods.*split"),
        ({"split": "2024-07-01", "period": "month"}, "not both"),
    ],
)
def test_wrong_periods_are_explained(shop, settings, cause):
    with pytest.raises(dmkit.DmkitError, match=cause):
        dmkit.mine.changes(shop, **settings)


def test_data_without_times_is_told_its_choices():
    with pytest.raises(dmkit.DataError, match=r"time.*period.*after"):
        dmkit.mine.changes([["p", "q"]], split="2024-07-01")


@pytest.mark.parametrize(
    "labels",
    [["9", "10", "11"], ["Dec 2023", "Jan 2024", "Feb 2024"], ["before", "after"], ["w2", "w10"]],
)
def test_a_column_of_a_table_gives_ordered_periods_and_is_not_mined(labels, tmp_path):
    frame = pl.DataFrame({"wave": labels[::-1] * 4}).with_columns(colour=pl.lit("red"), size=1)
    frame.write_csv(tmp_path / "table.csv")
    for data in (dmkit.read_table(frame), tmp_path / "table.csv"):
        run = dmkit.mine.trends(data, period="wave")
        assert run.record.patterns.facts["periods"] == labels
        assert run.record.patterns.items.texts.to_list() == ["colour=red", "size=1"]


def test_two_tables_share_their_cuts():
    before, after = (
        pl.DataFrame({"x": range(start, start + 100), "y": ["p", "q"] * 50}) for start in (0, 100)
    )
    run = dmkit.mine.trends(before, after.with_columns(z=1), max_length=1)
    assert run.settings["cuts"] == ("x<=49", "x<=99", "x<=149")
    assert steps(run)[2:] == ["join-periods", "itemize", "itemset-trends"]
    assert any("lacks: z" in note for note in run.notes)


def test_a_table_and_baskets_are_no_two_periods():
    with pytest.raises(dmkit.DataError, match="both be baskets or both be tables"):
        dmkit.mine.changes(dmkit.read_baskets([["p"]]), dmkit.read_table({"x": ["p"]}))
