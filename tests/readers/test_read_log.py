from datetime import datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from tests.oracles.reading import baskets_of_log
from tests.readers.views import dropped, lists, notes

LINE = st.tuples(st.sampled_from(["1", "01", "C2"]), st.sampled_from("pqr"), st.integers(-1, 2))
SALES = """\
Order ID,SKU,Product Name,Qty,Order Date,Customer ID,Country
1,A,tea,2,2024-01-31 10:00,7,France
1,B,"nuts, salted",1,2024-01-31 09:00,7,France
2,A,tea,3,2024-03-01,,Trinidad and Tobago
3,A,damaged,1,2024-05-01,8,
3,C,,5,2024-05-01,8,
"""


@pytest.mark.oracle("read-log")
@given(st.lists(LINE, max_size=12))
def test_lines_in_any_order_give_each_invoices_items(lines):
    lines = [*lines, ("9", "p", 1)]
    frame = pl.DataFrame(lines, ["invoice", "item", "qty"], orient="row")
    log = dmkit.read_log(frame)
    assert dict(zip(log.about["key"], map(set, lists(log)), strict=True)) == baskets_of_log(lines)
    assert dmkit.read_log(frame.reverse()).digest == log.digest


def test_codes_stay_text(saved):
    assert lists(dmkit.read_log(saved("a,b\n1,007\n1,7\n2,07\n"))) == [["007", "7"], ["07"]]


def test_returns_are_dropped_and_recorded(saved):
    path = saved("invoice,item,qty\n1,p,2\n1,q,1\nC2,p,−2\n3,p,1\n3,q,0\n")
    log = dmkit.read_log(path, basket="invoice", item="item", quantity="qty")
    assert (lists(log), dropped(log)) == ([["p", "q"], ["p"]], [2, 1])
    assert dmkit.read_log(path).digest == log.digest
    assert len(dmkit.read_log(path, quantity="none")) == 3
    assert dmkit.read_log(path, basket="invoice", item="item").digest == log.digest


def test_a_quantity_that_was_only_guessed_may_be_text(saved):
    log = dmkit.read_log(saved("invoice,item,units\n1,p,kg\n1,q,2 l\n2,p,kg\n"))
    assert lists(log) == [["p", "q"], ["p"]] and "units holds no plain numbers" in notes(log)


def test_a_guessed_quantity_may_have_exponents(saved):
    log = dmkit.read_log(saved("invoice,item,quantity\n1,p,2E+00\n1,q,-1E+00\n2,p,1E+00\n"))
    assert lists(log) == [["p"], ["p"]]


def test_conventional_columns_are_chosen_and_recorded(saved):
    log = dmkit.read_log(saved(SALES))
    assert log.about.row(0) == ("1", datetime(2024, 1, 31, 9), "7")
    assert log.about["customer"].to_list() == ["7", None, "8"]
    assert log.items.frame["label"].to_list() == ["tea", "nuts, salted", None]
    assert {"basket", "item", "label", "quantity", "time", "customer"} <= log.origin.chosen
    assert dmkit.read_log(saved(SALES), **log.origin.settings).digest == log.digest
    assert dmkit.read_log(pd.read_csv(saved(SALES))).digest == log.digest


def test_a_named_column_wins_in_any_letter_case(saved):
    log = dmkit.read_log(saved(SALES), item="product_name", basket="CUSTOMER ID", time="none")
    assert lists(log) == [["nuts, salted", "tea"], ["damaged"]]
    with pytest.raises(dmkit.DataError, match="Did you mean Country"):
        dmkit.read_log(saved(SALES), item="Contry")
    with pytest.raises(dmkit.DataError, match="--basket and --item"):
        dmkit.read_log(saved("a,b,c\n1,2,3\n"))


def test_without_invoices_a_customers_day_is_a_basket(saved):
    text = "Member_number,Date,itemDescription\n1,21-07-2015,p\n1,21-07-2015,q\n1,22-07-2015,p\n"
    assert lists(dmkit.read_log(saved(text))) == [["p", "q"], ["p"]]


def test_a_date_column_and_a_clock_column_make_one_time(saved):
    log = dmkit.read_log(saved("Date,Time,Transaction,Item\n2016-10-30,09:58:11,1,p\n"))
    assert log.about["time"].to_list() == [datetime(2016, 10, 30, 9, 58, 11)]


@pytest.mark.parametrize("cell", ['"p, q"', "p;q", "\"['p', 'q']\""])
def test_a_cell_that_lists_the_items(saved, cell):
    run = dmkit.mine.itemsets(saved(f"TID,Items\n1,{cell}\n2,p\n3,p\n"), min_count=1)
    assert sorted(run.to_polars()["items"].to_list()) == [["p"], ["p", "q"], ["q"]]


@pytest.mark.parametrize(
    ("where", "keys"),
    [
        ("Country=France", "1"),
        ("country == 'france'", "1"),
        ("Country!=France", "2"),
        ("Country=", "3"),
        ("Country=Trinidad and Tobago", "2"),
        ("Country in (France, Trinidad and Tobago)", "12"),
        ("Country not in (France)", "2"),
        ("Qty>=3", "23"),
        ("Qty=3.0", "2"),
        ("Qty>1 and Order Date<2024-03-01", "1"),
        (["Qty>1", "Order Date>=1 March 2024"], "23"),
        ("Product Name~NUTS", "1"),
    ],
)
def test_filters(saved, where, keys):
    assert "".join(dmkit.read_log(saved(SALES), where=where).about["key"]) == keys


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("Country", "compares nothing"),
        ("Contry=France", "Did you mean Country"),
        ("Country=Frence", "Did you mean France"),
        ("Country>3", "not a number"),
        ("Qty>many", "neither a number"),
        ("Country=France or Country=Spain", "no 'or'"),
    ],
)
def test_a_bad_filter_names_its_cause(saved, where, cause):
    with pytest.raises(dmkit.DmkitError, match=cause):
        dmkit.read_log(saved(SALES), where=where)


def test_a_long_log():
    lines = [(str(line // 9), f"i{line * line % 37}", line % 7) for line in range(20_000)]
    log = dmkit.read_log(pl.DataFrame(lines, ["invoice", "item", "qty"], orient="row"))
    assert dict(zip(log.about["key"], map(set, lists(log)), strict=True)) == baskets_of_log(lines)
