"""Whatever a parser is given, the only error that comes out is a DmkitError."""

import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmkit
from dmkit.catalog import formulas
from dmkit.catalog.catalog import load
from dmkit.model import notation
from tests.readers.views import layout

thorough = settings(max_examples=int(os.environ.get("DMKIT_FUZZ_EXAMPLES", "50")))
ODD = [*" \t\n,;'\"\\{}()[]%?é\0", "", "1", "-1", "9" * 30, "1e999", "²", "nan"]


def texts(*words):
    return st.lists(st.sampled_from([*words, *words, *ODD]), max_size=14).map("".join)


@st.composite
def damaged(draw, text, *words):
    """A valid text with a few pieces replaced."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        piece = draw(st.sampled_from([*words, *ODD]))
        text = text[:start] + piece + text[start + draw(st.integers(0, 6)) :]
    return text


def tried(function, *arguments, **options):
    with suppress(dmkit.DmkitError):
        assert function(*arguments, **options) is not None


@thorough
@given(
    damaged(
        "@relation r\n@attribute a {x,'y z'}\n@attribute b real\n@attribute c date yyyy-MM\n"
        "@attribute d string\n@data\nx,1,2024-01,s\n{0 'y z',1 2}\n?,3,?,'t'\n",
        "@attribute ",
        "@data\n",
    )
)
def test_arff(saved, text):
    tried(dmkit.read_table, saved(text))


@thorough
@given(damaged("@ITEM=1=tea\n<1> 1 2 -1 <4> 3 -1 -2\n<2> 1 -1 -2\n", " -1 ", " -2", "<", ">"))
def test_spmf(saved, text):
    tried(dmkit.read_sequences, saved(text))


@thorough
@given(
    st.one_of(
        texts("item", "invoice", "date", "a", "2024-01-31", "\n", ",", "0", "1,5", "Total"),
        damaged("invoice,item,qty,date\n1,p,2,2024-01-31\n1,q,1,31/1/24 9:30\n2,p,-1,\n"),
    )
)
def test_delimited_text(saved, text):
    for read in layout, dmkit.read_baskets, dmkit.read_log, dmkit.read_table:
        tried(read, saved(text))


@thorough
@given(
    st.sampled_from(["n", "t", "w", "b", ""]),
    st.sampled_from(["=", "!=", "<", ">=", "~", " in (", " not in (", ""]),
    texts("n", "w", "=", ">", " and ", " or ", " in (", "2024-01-31"),
)
def test_filters(column, sign, rest):
    data = {"n": [1, 2, None], "t": ["2024-01-31"] * 3, "w": ["a", None, "1"], "b": [True] * 3}
    tried(dmkit.read_table, data, where=column + sign + rest)


@thorough
@given(
    texts("%Y", "%d", "%m", "%H", "%s", "%z", "%Z", "%", "%.f", "-", "days", "%Q"), texts("2024")
)
def test_time_formats(pattern, written):
    tried(dmkit.read_table, {"t": [written], "x": [1]}, time="t", time_format=pattern)


@thorough
@pytest.mark.parametrize("form", ["{antecedent} => {consequent}", "{items}"])
@given(texts("a", " => ", " -> ", ", ", '"'))
def test_rule_text(form, text):
    tried(notation.parse, form, text)


@thorough
@given(texts("count", "rows", "log(", "sqrt(", "max(", "**", "/", "-", " if ", " else ", ".", "<"))
def test_formulas(text):
    tried(formulas.expanded, load(), load().measures["lift"], text, {})
