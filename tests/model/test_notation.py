import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dmkit import TaskError
from dmkit.model import notation
from dmkit.model.items import Items

RULE = "{antecedent} => {consequent}"
awkward = st.lists(st.sampled_from([*'ab ,"\n', "=>", "->", " or "]), max_size=5).map("".join)
sides = st.lists(awkward, min_size=1, max_size=3, unique=True).map(sorted)


@pytest.mark.parametrize("form", [RULE, "{antecedent} => {consequent: or }"])
@given(left=sides, right=sides)
def test_text_parses_back(form, left, right):
    items = Items.tokens(pl.Series(sorted({*left, *right})))
    parts = {"antecedent": left, "consequent": right}
    frame = pl.DataFrame(
        {k: items.column(items.codes(v), np.array([0, len(v)])) for k, v in parts.items()}
    )
    written = notation.text(form, frame, items).item()
    assert notation.parse(form, written) == {"antecedent": [left], "consequent": [right]}


def test_only_unclear_items_are_quoted():
    texts = pl.Series(["milk", "nuts, salted", '7" tin', "num=>50_1", "a => b", "1,5"])
    expected = ["milk", '"nuts, salted"', '7" tin', "num=>50_1", '"a => b"', "1,5"]
    assert notation.quoted(RULE, texts).to_list() == expected


def test_events_are_parsed_in_order():
    assert notation.parse("{events}", "b, c -> a") == {"events": [["b", "c"], ["a"]]}


@pytest.mark.parametrize("written", ["bread", "a => b => c"])
def test_a_malformed_rule_is_refused(written):
    with pytest.raises(TaskError):
        notation.parse(RULE, written)
