import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.algorithms.preparation.columns import is_identifier, quantile_cuts
from dmkit.catalog.catalog import load
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.workers import Threads
from tests.oracles.reading import interval

NUMBERS = st.lists(st.sampled_from([None, -1.5, 0, 0, 0, 0.0011, 0.0012, 3, 7, 1e20]), max_size=30)


def itemized(data, **settings):
    task = dmkit.Task(algorithm="itemize", inputs={"data": data}, settings=settings)
    return Dispatcher(load(), Threads()).produce(task).value


@pytest.mark.oracle("itemize")
@given(NUMBERS, st.integers(2, 6))
def test_each_number_gets_its_interval_and_the_cuts_replay(numbers, bins):
    numbers = [1.0, 2.0, 4.0, *numbers]
    table = pl.DataFrame({"x": numbers}, {"x": pl.Float64})
    baskets = itemized(table, bins=bins)
    written = baskets.origin.settings["cuts"]
    cuts = [float(text.removeprefix("x<=")) for text in written]
    assert set(cuts) < set(numbers) and len(cuts) == min(bins, len(set(numbers) - {None})) - 1
    for number, texts in zip(numbers, baskets.frame["items"].to_list(), strict=True):
        ends = [baskets.items[code][2:4] for code in baskets.items.codes(texts)]
        assert ends == ([] if number is None else [interval(number, cuts)])
    assert itemized(table, cuts=written).digest == baskets.digest
    assert itemized(table.reverse(), bins=bins).origin.settings["cuts"] == written


@pytest.mark.parametrize(
    ("values", "bins", "cuts"),
    [
        (range(1, 101), 4, [25, 50, 75]),
        ([0] * 8 + [5, 9], 65, [0, 5]),
        ([0] * 90 + list(range(1, 10)), 4, [0, 3, 6]),
        ([*range(10), *[40] * 50, *range(50, 70)], 4, [9, 40, 59]),
        ([], 4, []),
    ],
)
def test_cuts(values, bins, cuts):
    assert quantile_cuts(pl.Series(np.array(values, float)), bins).tolist() == cuts


def test_a_blank_is_no_item_and_its_row_stays(tmp_path):
    (tmp_path / "t.csv").write_text("colour\nred\n\n\nblue\n")
    baskets = itemized(dmkit.read_table(tmp_path / "t.csv"))
    assert baskets.frame["items"].to_list() == [["colour=red"], [], [], ["colour=blue"]]


def test_identifiers_are_left_out_and_times_kept(examples):
    dated = pl.read_csv(examples / "clinic.csv").with_columns(date=pl.date(2024, 1, 31))
    baskets = itemized(dated)
    assert "patient_id" in baskets.origin.notes[0].text
    assert baskets.items.frame["attribute"].n_unique() == 10
    assert "DatedData" in baskets.kinds
    assert is_identifier(pl.Series("PassengerId", [1.0, 2.0, 3.0]))
    assert not is_identifier(pl.Series("paid", np.arange(100.0)))


def test_given_cuts_hold_even_where_few_rows_have_two_values():
    baskets = itemized({"age": [20, 70], "sex": ["f", "m"]}, cuts=["age<=45", "age<=60"])
    assert baskets.frame["items"].to_list() == [["age<=45", "sex=f"], ["age>60", "sex=m"]]


@pytest.mark.parametrize(
    ("cut", "cause"), [("age", "written as"), ("agee<=3", "mean age"), ("sex<=3", "not numeric")]
)
def test_a_bad_cut(cut, cause):
    with pytest.raises(dmkit.DmkitError, match=cause):
        itemized({"age": [20, 70], "sex": ["f", "m"]}, cuts=cut)
