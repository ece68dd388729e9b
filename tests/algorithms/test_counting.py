import numpy as np
import polars as pl
import pytest

from dmkit.algorithms.counting import ItemRows, as_booleans
from dmkit.model.datasets import Baskets, Table
from dmkit.model.items import Item, Items


def column(items, lists):
    return pl.Series(lists, dtype=pl.List(items.dtype))


def holders(data, conditions):
    items = Items.of(conditions)
    held = as_booleans(ItemRows(data, items).item_sets(), len(data))
    return {
        text: np.flatnonzero(rows).tolist() for text, rows in zip(items.texts, held, strict=True)
    }


@pytest.mark.parametrize("size", [1, 64, 700])
def test_counts_and_row_sets_agree_with_sets(size):
    random = np.random.default_rng(size)
    names = [f"i{code:02}" for code in range(14)]
    shares = np.geomspace(0.9, 0.01, len(names))
    rows = [
        [n for n, s in zip(names, shares, strict=True) if random.random() < s] for _ in range(size)
    ]
    known = Items.tokens(pl.Series(names))
    data = Baskets(column(known, rows).to_frame("items"), known)
    items = Items.of(Item(value=n, negated=no) for n in [*names, "new"] for no in (False, True))
    full = [{*row, *(f"not {n}" for n in [*names, "new"] if n not in row)} for row in rows]
    left, right = (
        [random.choice(items.texts, random.integers(3), False).tolist() for _ in range(300)]
        for _ in range(2)
    )
    pairs = list(zip(left, right, strict=True))
    sides = column(items, left), column(items, right)
    found = ItemRows.of(data, items, *sides)
    both = [[row.issuperset(a + b) for row in full] for a, b in pairs]
    either = [[row.issuperset(a) and (not b or bool(row & {*b})) for row in full] for a, b in pairs]
    assert found.counts(*sides).tolist() == list(map(sum, both))
    assert found.counts(sides[0], any_of=sides[1]).tolist() == list(map(sum, either))
    assert as_booleans(found.row_sets(*sides), size).tolist() == both
    assert found.counts(sides[0].clear()).tolist() == []
    assert list(map(set, ItemRows(data, items).baskets.frame["items"].to_list())) == full


def test_conditions_on_a_table():
    frame = pl.DataFrame(
        {"sex": ["f", "m", None, "f"], "age": [30, 45, 50, None], "kids": ["0", "2", "2", None]},
        {"sex": pl.Enum(["f", "m"]), "age": pl.Float64, "kids": pl.Enum(["0", "2"])},
    )
    expected = {
        Item("sex", "f"): [0, 3],
        Item("sex", "f", negated=True): [1],
        Item("sex", "x"): [],
        Item("sex", "x", negated=True): [0, 1, 3],
        Item("age", lower=30, upper=45): [1],
        Item("age", upper=45): [0, 1],
        Item("age", lower=45): [2],
        Item("age", "45"): [1],
        Item("age", "old"): [],
        Item("kids", lower=1): [1, 2],
        Item("town", "a", negated=True): [],
        Item(value="milk"): [],
    }
    assert holders(Table(frame), expected) == {item.text: rows for item, rows in expected.items()}


def test_a_negated_value_on_baskets_needs_another_value():
    items = Items.of([Item("sex", "f"), Item("sex", "m"), Item("town", "a")])
    data = Baskets(column(items, [["sex=f"], ["sex=m"], ["town=a"]]).to_frame("items"), items)
    assert holders(data, [Item("sex", "f", negated=True)]) == {"sex!=f": [1]}
