"""Small labelled tables, as the oracles and as dmkit take them."""

import random

import polars as pl
from hypothesis import strategies as st

import dmkit


@st.composite
def tables(draw, sizes=(8, 20, 45, 150)):
    """Nominal and numeric columns with missing values, a copied column, and a class `y`."""
    chance = random.Random(draw(st.integers(0, 10**6)))
    classes, missing = draw(st.sampled_from(["pq", "pqr"])), draw(st.sampled_from([0, 0.15]))
    rows = []
    for i in range(draw(st.sampled_from(sizes))):
        row = {"a": chance.choice("uv"), "b": chance.choice("uvw"), "c": chance.choice("uuvwx")}
        row |= {"m": chance.randrange(4), "n": chance.randrange(-2, 3)}
        planted = classes[(row["m"] + (row["a"] == "u") * row["n"]) // 2 % len(classes)]
        label = classes[i] if i < len(classes) else chance.choice([planted, planted, *classes[:1]])
        row = {name: None if chance.random() < missing else value for name, value in row.items()}
        rows.append({**row, "d": row["a"], "y": label})
    return rows


def read(rows):
    return dmkit.read_table(pl.DataFrame(rows, infer_schema_length=None))


def listed(run):
    """Each rule as (antecedent, count, antecedent count)."""
    frame = run.to_polars().select("antecedent", "count", "antecedent_count")
    return [(tuple(antecedent), *counts) for antecedent, *counts in frame.iter_rows()]
