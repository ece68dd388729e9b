"""Finds the items of some data in a taxonomy."""

import json

import polars as pl

from dmkit.model.datasets import Taxonomy
from dmkit.model.errors import DataError
from dmkit.model.items import Item, Items


def links(items: Items, taxonomy: Taxonomy) -> pl.DataFrame:
    """The taxonomy's rows for each item that it knows, with the item's `code` and its fields.

    An item is known by its text, its value or its label: exactly, or else in any letter case.
    Where a name is both that of a group and that of something else, it means the latter.
    """
    is_group = pl.col("iri").is_in(pl.col("group_iri").drop_nulls().implode()).fill_null(False)
    known = taxonomy.frame.filter(is_group <= is_group.min().over("name"))
    plain = items.frame.with_row_index("code").filter(~pl.col("negated")).drop("iri")
    found = []
    for fold in (lambda name: name, lambda name: name.str.to_lowercase()):
        for column in ("text", "value", "label"):
            keys = {"left_on": fold(pl.col(column)), "right_on": fold(pl.col("name"))}
            found.append(plain.join(known, **keys, coalesce=False))
            plain = plain.join(found[-1], "code", how="anti")
    matched = pl.concat(found).sort("code", "level", "group", "iri")
    if matched.is_empty():
        raise DataError(
            f"The taxonomy names none of the data's items, such as {items.texts[0]!r}."
            if len(items)
            else "The data has no nominal values for a taxonomy to group."
        )
    return matched


def with_iris(items: Items, matched: pl.DataFrame) -> Items:
    """A condition is not the thing that its value names, so it needs a row of its own."""
    own = matched.filter(pl.col("attribute").is_null() | (pl.col("name") == pl.col("text")))
    iris = own.drop_nulls("iri").unique("text", keep="first").select("text", "iri")
    # Two items under one IRI would make two patterns one.
    taken = items.frame["iri"].drop_nulls().implode()
    iris = iris.filter(pl.col("iri").is_unique() & ~pl.col("iri").is_in(taken))
    return Items(items.frame.update(iris, on="text"))


def groups(matched: pl.DataFrame, taxonomy: Taxonomy) -> list[tuple[Item, list[int]]]:
    """An item for each group, with the codes of the items in it.

    A group's members are all that the taxonomy lists, so that it can be counted on other data.
    """
    key = ["level", "group", "group_iri"]
    listed = taxonomy.frame.drop_nulls("group").group_by(key).agg(pl.col("name"))
    held = matched.drop_nulls("group").group_by("attribute", *key).agg("code", "value")
    found = []
    for row in (
        held.join(listed, key, nulls_equal=True).sort("attribute", *key).iter_rows(named=True)
    ):
        attribute, level, group = row["attribute"], row["level"], row["group"]
        members = json.dumps([attribute, sorted({*row["name"], *row["value"]})], ensure_ascii=False)
        if attribute is None:
            item = Item(value=f"{group} ({level})", iri=row["group_iri"], members=members)
        else:
            item = Item(f"{attribute} ({level})", group, members=members)
        found.append((item, sorted(set(row["code"]))))
    return found
