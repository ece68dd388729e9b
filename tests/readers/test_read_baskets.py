import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import dmkit
from tests.readers.views import dropped, layout, lists, notes

ITEMS = st.sampled_from(["p", "007", "7", "thé", "a, b", 'say "x"', "two\nlines", "a;b", "<b>"])
MARKS = np.array([[1, 0], [0, 0], [1, 1]])


@pytest.mark.oracle("read-baskets")
@given(st.lists(st.lists(ITEMS, min_size=1, max_size=5), min_size=1, max_size=8))
def test_lists_and_files_give_each_baskets_set(saved, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    expected = [sorted(set(row)) for row in rows]
    assert lists(dmkit.read_baskets(rows)) == expected
    assert lists(dmkit.read_baskets(saved(text.getvalue()), delimiter=",")) == expected


def test_a_repeat_is_merged_and_noted():
    baskets = dmkit.read_baskets([["p", "p", "q"], ["p"], ["q"]])
    assert baskets.counts.tolist() == [2, 2]
    assert "Merged 1 repeat " in notes(baskets)


def test_an_empty_list_is_a_basket_and_a_blank_line_is_not(saved):
    baskets = dmkit.read_baskets([["p", "q"], ["p"], [], []])
    assert "2 empty baskets" in notes(baskets)
    rules = dmkit.mine.rules(baskets, min_count=1, min_confidence=0).to_polars()
    assert rules["lift"].to_list() == [2, 2]
    from_file = dmkit.read_baskets(saved("p,q\n\np\n\n"))
    assert (len(from_file), dropped(from_file)) == (2, [2])


@pytest.mark.parametrize(
    "make",
    [
        lambda: pd.DataFrame(MARKS, columns=["p", "q"]),
        lambda: pd.DataFrame(MARKS == 1, columns=["p", "q"]),
        lambda: pd.DataFrame(MARKS == 1, columns=["p", "q"]).astype(pd.SparseDtype(bool, False)),
        lambda: pd.DataFrame(MARKS * 3, columns=["p", "q"], index=pd.Index([*"abc"], name="bill")),
        lambda: pl.DataFrame(MARKS, ["p", "q"], orient="row").lazy(),
        lambda: pl.DataFrame(MARKS, ["p", "q"], orient="row").to_arrow(),
        lambda: pl.DataFrame({"id": [1, 2, 3], "basket": [["p"], [], ["q", "p"]]}),
        lambda: pd.Series([["p"], [], ["q", "p"]]),
        lambda: (row for row in [{"p"}, (), ["q", None, "p", float("nan")]]),
        lambda: np.array([["p", ""], ["", ""], ["q", "p"]]),
    ],
)
def test_objects_in_memory(make):
    assert lists(dmkit.read_baskets(make())) == [["p"], [], ["p", "q"]]


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_a_matrix_has_its_column_numbers_as_items(kind):
    assert lists(dmkit.read_baskets(kind(MARKS))) == [["0"], [], ["0", "1"]]


def test_unknown_is_never_present(saved):
    frame = pd.DataFrame({"p": [1, 1, np.nan, 0], "q": [1, np.nan, 1, 0]})
    for source in frame, frame.to_numpy(), saved("p,q\n1,1\n1,NaN\n?,1\n0,0\n"):
        assert list(map(len, lists(dmkit.read_baskets(source)))) == [2, 1, 1, 0]


@pytest.mark.parametrize(
    "text",
    [
        "p,q\n1,0\n0,0\n1,1\n",
        "p;q\nTRUE;FALSE\nFALSE;FALSE\nTRUE;TRUE\n",
        "id,p,q\nT1,x,\nT2,,\nT3,x,x\n",
        ",p,q\n0,1.0,0.0\n1,0.0,0.0\n2,1.0,1.0\n",
        "@relation r\n@attribute p {0,1}\n@attribute q {0,1}\n@data\n{0 1}\n{}\n{0 1, 1 1}\n",
    ],
)
def test_one_hot_files(saved, text):
    assert layout(saved(text)) == "one-hot"
    assert lists(dmkit.read_baskets(saved(text))) == [["p"], [], ["p", "q"]]


def test_a_matrix_file_without_a_header_keeps_its_first_row(saved):
    assert list(map(len, lists(dmkit.read_baskets(saved("1,0,1\n0,0,1\n1,1,1\n"))))) == [2, 1, 3]


@pytest.mark.parametrize(
    "text",
    [
        "p,q,r\np,,\nq,r,\n",
        " p , q ,r\np\n\n\nq,r",
        "p q  r \np \nq r \n",
        "# made up\np|q|r\np\nq|r\n",
        "Item1,Item2,Item3\np,q,r\np,,\nq,r,\n",
        "Item(s),Item 1,Item 2,Item 3\n3,p,q,r\n1,p,,\n2,q,r,\n",
        "T1,p,q,r\nT2,p\nT3,q,r\n",
        "['p', 'q', 'r']\n['p']\n['q', 'r']\n",
        "{p,q,r}\n{p}\n{q,r}\n",
        '"p,q,r"\n"p"\n"q,r"\n',
    ],
)
def test_a_basket_a_line(saved, text):
    assert layout(saved(text)) == "baskets"
    assert lists(dmkit.read_baskets(saved(text))) == [["p", "q", "r"], ["p"], ["q", "r"]]


def test_a_title_above_baskets(saved):
    baskets = dmkit.read_baskets(saved("March sales\n\n" + "p,q\np\n" * 6))
    assert (len(baskets), dropped(baskets)) == (12, [1])


def test_doubtful_items_are_kept_and_noted():
    rows = [["milk", "NONE"], ["Milk"]]
    said = notes(dmkit.read_baskets(rows))
    assert "'NONE' as an item" in said and "'Milk' and 'milk'" in said
    assert lists(dmkit.read_baskets(rows, missing="NONE")) == [["milk"], ["Milk"]]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([], "no rows"),
        ([[], []], "no items"),
        (["p,q", "p"], "list of items"),
        (7, "type int"),
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        (pl.DataFrame({"colour": ["red", "red"]}), "--layout"),
        ("no such file.csv", "Cannot read"),
    ],
)
def test_refusals(source, cause):
    with pytest.raises(dmkit.DataError, match=cause):
        dmkit.read_baskets(source, layout="one-hot" if cause == "--layout" else None)
