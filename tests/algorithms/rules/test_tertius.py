import random
import re
from fractions import Fraction

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from dmkit.algorithms.rules import tertius
from tests.oracles import best_rules as oracle

COLUMNS = ["antecedent", "consequent", "counter_instances", "confirmation"]


def table_from(seed):
    chance = random.Random(seed)
    domains = {name: list("xyz"[: chance.choice([2, 2, 3])]) for name in "abcde"}
    missing = chance.choice([0, 0, 0.15])
    rows = [
        {
            name: None if chance.random() < missing else chance.choice(v)
            for name, v in domains.items()
        }
        for _ in range(chance.choice([6, 14, 70]))
    ]
    return [dict.fromkeys(domains, "x"), dict.fromkeys(domains, "y"), *rows]


@pytest.mark.oracle("tertius")
@given(
    st.integers(0, 10**6),
    st.sampled_from([1, 10, 40]),
    st.integers(2, 4),
    st.sampled_from(["1", "0.05"]),
    st.sampled_from([None, None, "c"]),
)
def test_tertius_equals_brute_force(seed, top, max_length, max_noise, target):
    rows = table_from(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tertius, "_FIRST_BATCH", 4)  # So that the threshold rises within a length.
        run = dmkit.mine.tertius(
            pl.DataFrame(rows), top=top, max_length=max_length, max_noise=max_noise, target=target
        )
    expected = [
        (
            *(["=".join(literal) for literal in side] for side in rule[:2]),
            rule[2],
            pytest.approx(rule[3]),
        )
        for rule in oracle.tertius(rows, top, max_length, Fraction(max_noise), target)
    ]
    assert run.to_polars().select(COLUMNS).rows() == expected


@pytest.mark.parametrize(
    ("reference", "name", "options"),
    [
        ("", "weather.nominal", {}),
        ("", "contact-lenses", {}),
        ("L2_", "vote", {"max_length": 2}),
        ("L3_", "vote", {"max_length": 3}),
        ("classlast_", "weather.nominal", {"target": "play"}),
        ("classlast_", "contact-lenses", {"target": "contact-lenses"}),
    ],
)
def test_weka_is_reproduced_up_to_contraposition(public, reference, name, options):
    data = dmkit.read_table(public / f"data/{name}.arff")

    def opposite(side):
        pairs = [literal.split("=") for literal in side]
        others = ({*data.frame[column].drop_nulls()} - {value} for column, value in pairs)
        return sorted(f"{c}={'|'.join(sorted(o))}" for (c, _), o in zip(pairs, others, strict=True))

    def either_way(body, head, counters, value):
        return min((sorted(body), sorted(head)), (opposite(head), opposite(body))), counters, value

    text = (
        (public / f"reference/weka/tertius_{reference}{name}.txt").read_text().replace(" = ", "=")
    )
    weka = [
        either_way(body.split(" and "), head.split(" or "), round(float(noise) * len(data)), value)
        for value, noise, body, head in re.findall(r"/\* (\S+) (\S+) \*/ (.+) ==> (.+)", text)
    ]
    rows = dmkit.mine.tertius(data, **options).to_polars().select(COLUMNS).rows()
    assert sorted(either_way(*row[:3], f"{row[3]:.6f}") for row in rows) == sorted(weka)


def test_a_head_is_a_disjunction_in_counts_and_in_rdf():
    rows = [["p", "q"]] * 3 + [["p", "r"]] * 3 + [["z"], ["z", "w"], ["w"]] * 2
    run = dmkit.mine.tertius(rows, top=1)
    assert (["p"], ["q", "r"], 6, 6, 6) in run.to_polars()[:, :5].rows()
    labels = run.query("SELECT ?label { ?rule a dm:DisjunctiveRule ; rdfs:label ?label }")
    assert "p => q or r" in labels["label"]


def test_a_table_with_gaps_is_recounted_as_it_was_mined(examples):
    run = dmkit.mine.tertius(examples / "clinic.csv", max_length=3)
    assert run.evaluate(examples / "clinic.csv").to_polars().equals(run.to_polars())


@pytest.mark.parametrize("options", [{"max_length": 1}, {"min_confirmation": 1}])
def test_no_rule_is_an_empty_result_with_a_hint(options):
    run = dmkit.mine.tertius([["p", "q"], ["p"], ["q"], ["r"], ["r", "p"]], **options)
    assert not len(run) and "confirmation" in run.to_polars() and "No rule" in run.notes[-1]
