"""What all three searches share: targets, conditions, figures and honesty."""

import math
from itertools import combinations, compress

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import ConvexHull

import dmkit
from dmkit.algorithms.subgroups.conditions import MAX_VALUES
from tests.algorithms.subgroups.tables import listed, read, tables
from tests.oracles import subgroups as oracle

METHODS = ["cn2_sd", "sd", "top_subgroups"]
each_method = pytest.mark.parametrize("mine", [getattr(dmkit.mine, name) for name in METHODS])
SMALL = pl.DataFrame({"g": list("aabb"), "y": list("1101")})


@pytest.fixture(scope="module")
def clinic(examples):
    return dmkit.read_table(examples / "clinic.csv")


@each_method
def test_each_printed_description_recounts_to_its_figures(clinic, mine):
    rows = clinic.frame.to_dicts()
    frame = mine(clinic, target="diagnosis", negations=True, g=3, top=4, level=0.9).to_polars()
    assert set(frame["consequent"].list.first()) == {"diagnosis=ill", "diagnosis=healthy"}
    covers = set()
    for found in frame.iter_rows(named=True):
        cover, positives = (
            oracle.cover(found[side], rows) for side in ("antecedent", "consequent")
        )
        hits, misses, rate = (
            len(cover & positives),
            len(cover - positives),
            len(positives) / len(rows),
        )
        interval = stats.binomtest(hits, len(cover)).proportion_ci(0.9, "wilson")
        expected = {
            "count": hits,
            "antecedent_count": len(cover),
            "consequent_count": len(positives),
            "wracc": (hits - len(cover) * rate) / len(rows),
            "generalization_quotient": hits / (misses + 3),
            "significance": stats.power_divergence(
                [hits, misses], [len(cover) * rate, len(cover) * (1 - rate)], lambda_=0
            ).statistic,
            "confidence_lower": interval.low,
            "confidence_upper": interval.high,
        }
        assert {name: found[name] for name in expected} == pytest.approx(expected)
        assert found["wracc"] > 0
        for others in combinations(found["antecedent"], len(found["antecedent"]) - 1):
            assert oracle.cover(others, rows) > cover
        covers.add(cover)
    assert len(covers) == len(frame)


def test_adjusted_p_counts_every_description_length_and_class():
    frame = pl.DataFrame({"a": list("uv") * 30, "x": [1, 2, 3, 4] * 15})
    frame = frame.with_columns(y=(pl.col("x") == 3).cast(pl.String))
    run = dmkit.mine.top_subgroups(frame, target="y", max_length=2, top=None)
    candidates = {1: 2 + 6, 2: 2 * 6 + 3}
    assert {len(antecedent) for antecedent, *_ in listed(run)} == {1, 2}
    for found in run.to_polars().iter_rows(named=True):
        p = stats.hypergeom.sf(
            found["count"] - 1, 60, found["consequent_count"], found["antecedent_count"]
        )
        assert found["adjusted_p"] == pytest.approx(
            min(p * candidates[len(found["antecedent"])] * 2 * 2, 1)
        )


@each_method
def test_shuffled_labels_are_not_significant(public, mine):
    heart = dmkit.read_table(public / "data" / "heart-c.csv").frame

    def p_values(frame):
        return mine(dmkit.Table(frame), target="num=>50_1").to_polars()["adjusted_p"]

    assert p_values(heart)[:3].max() < 1e-4
    shuffles = (heart.with_columns(pl.col("num").shuffle(seed)) for seed in range(20))
    assert sum(p_values(frame).min() < 0.05 for frame in shuffles) <= 1


@settings(max_examples=15)
@given(tables(sizes=(20, 150)), st.sampled_from(METHODS), st.sampled_from([None, 0.3]))
def test_the_order_of_rows_and_columns_has_no_effect(rows, method, holdout):
    turned = [dict(reversed(row.items())) for row in reversed(rows)]
    mine = getattr(dmkit.mine, method)
    one = mine(read(rows), target="y", holdout=holdout, threads=1)
    other = mine(read(turned), target="y", holdout=holdout, threads=3)
    assert (one.digest, one.evaluations) == (other.digest, other.evaluations)


@each_method
def test_coverage_and_roc_area(clinic, mine):
    run, rows = mine(clinic, target="diagnosis=ill", top=5), clinic.frame.to_dicts()
    ill = oracle.cover(["diagnosis=ill"], rows)
    covers = [oracle.cover(antecedent, rows) for antecedent, *_ in listed(run)]
    points = [
        (len(each - ill) / (len(rows) - len(ill)), len(each & ill) / len(ill)) for each in covers
    ]
    assert run.evaluations == pytest.approx(
        {
            "coverage": len(frozenset.union(*covers)) / len(rows),
            "target_coverage": len(frozenset.union(*covers) & ill) / len(ill),
            "roc_area": ConvexHull([(0, 0), (1, 0), (1, 1), *points]).volume,
        }
    )


def test_alpha_keeps_the_significant_subgroups_and_evaluates_those_alone(clinic):
    every = dmkit.mine.cn2_sd(clinic, target="diagnosis=ill", top=20)
    run = dmkit.mine.cn2_sd(clinic, target="diagnosis=ill", top=20, alpha=0.05)
    passed = every.to_polars()["adjusted_p"] <= 0.05
    assert listed(run) == list(compress(listed(every), passed))
    assert f"Dropped {(~passed).sum()} subgroups whose adjusted_p exceeds alpha." in run.notes
    assert run.evaluations["coverage"] < every.evaluations["coverage"]


@each_method
def test_holdout_rows_are_scored_and_not_searched(clinic, mine):
    run = mine(clinic, target="diagnosis=ill", holdout=0.25, top=4)
    frame, rows = run.to_polars(), clinic.frame.to_dicts()
    ill = oracle.cover(["diagnosis=ill"], rows)
    held_ill = len(ill) - frame["consequent_count"][0]
    assert run.record.patterns.rows == 600
    assert abs(held_ill - len(ill) / 4) < 1
    for found in frame.iter_rows(named=True):
        cover = oracle.cover(found["antecedent"], rows)
        assert found["antecedent_count"] + found["holdout_antecedent_count"] == len(cover)
        assert found["count"] + found["holdout_count"] == len(cover & ill)
    p = stats.hypergeom.sf(
        frame["holdout_count"] - 1, 200, held_ill, frame["holdout_antecedent_count"]
    )
    assert frame["holdout_p"].min() == pytest.approx(4 * p.min())
    assert mine(clinic, target="diagnosis=ill", holdout=0.25, top=4, seed=1).digest != run.digest


@each_method
def test_a_dominant_value_takes_a_cut_and_a_missing_one_meets_nothing(mine):
    frame = pl.DataFrame({"x": [0] * 8 + [5, 9, None], "y": list("00000000110")})
    assert listed(mine(frame, target="y=1", max_cuts=1)) == [(("x>0",), 2, 2)]


@each_method
def test_fewer_subgroups_than_top(mine):
    run = mine(SMALL, target="y=1", top=25)
    assert listed(run) == [(("g=a",), 2, 2)]
    assert run.to_polars()["wracc"][0] == 1 / 8


def test_small_numbers_parse_back_to_the_same_rows():
    frame = pl.DataFrame({"x": [(11 + i) / 10_000 for i in range(10)], "y": list("0010111010")})
    found = listed(dmkit.mine.top_subgroups(frame, target="y=1", top=None))
    assert len(found) > 10
    for antecedent, _, size in found:
        assert len(oracle.cover(antecedent, frame.to_dicts())) == size


@each_method
@pytest.mark.parametrize("columns", [{"g": list("abab")}, {"g": list("aaaa")}, {}])
def test_an_empty_result_has_all_its_columns_and_a_hint(mine, columns):
    run = mine(pl.DataFrame({**columns, "y": list("1100")}), target="y=1", holdout=None)
    assert not len(run)
    assert run.to_polars().columns == mine(SMALL, target="y=1").to_polars().columns
    assert "No subgroup" in run.notes[-1]
    assert run.evaluations == {"coverage": 0, "target_coverage": 0, "roc_area": 0.5}


def test_rows_without_a_class_are_dropped_and_identifiers_left_out(clinic):
    frame = clinic.frame.with_columns(clinic.frame["diagnosis"].scatter(range(7), None))
    run = dmkit.mine.subgroups(frame, target="diagnosis=ill")
    assert run.record.patterns.rows == len(frame) - 7
    assert "Dropped 7 rows with no value for diagnosis." in run.notes
    assert any("patient_id" in note for note in run.notes)


def test_only_the_commonest_values_of_a_column_are_tried():
    codes = [f"v{i}" for i in range(MAX_VALUES + 50) for _ in range(3)] + ["v999"] * 5 + [None]
    frame = pl.DataFrame({"code": codes, "y": [str(code in ("v999", "v998")) for code in codes]})
    run = dmkit.mine.top_subgroups(frame, target="y=True", max_length=1, top=2, negations=True)
    assert listed(run) == [(("code=v999",), 8, 8), (("code!=v0",), 11, len(codes) - 4)]
    assert any("only the 1,000 commonest" in note for note in run.notes)


TRICKY = pl.DataFrame(
    {
        "g": list("aaabbb"),
        "n": [1, 1, 2, 2, 3, 3],
        "a": ["<=5", "<=5", ">5", ">5", "b=c", "b=c"],
        "a=b": list("ccddee"),
        "^.*$": list("uuuuvv"),
        "same": list("uuuuuu"),
    }
)


@pytest.mark.parametrize(
    ("target", "consequents"),
    [
        ("n", {"n=1", "n=2", "n=3"}),
        ("n=3.0", {"n=3"}),
        ("n > 1", {"n>1"}),
        ("n<=2", {"n<=2"}),
        ("a=<=5", {"a=<=5"}),
        ("a=>5", {"a=>5"}),
        ("a=b=d", {"a=b=d"}),
        ("g = a", {"g=a"}),
        ("g=A", {"g=a"}),
        ("^.*$=v", {"^.*$=v"}),
    ],
)
def test_ways_to_write_a_target(target, consequents):
    frame = dmkit.mine.top_subgroups(dmkit.Table(_typed(TRICKY)), target=target).to_polars()
    assert set(frame["consequent"].list.first()) == consequents


def _typed(frame):
    kinds = (
        pl.Float64 if each.dtype.is_numeric() else pl.Enum(each.unique().sort()) for each in frame
    )
    return pl.DataFrame([each.cast(kind) for each, kind in zip(frame, kinds, strict=True)])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs a value for target"),
        ({"target": "diagnossis=ill"}, "Did you mean diagnosis"),
        ({"target": "diagnosis=sick"}, "Its values are: healthy, ill"),
        ({"target": "age"}, "as in age>"),
        ({"target": "age>=50"}, "must compare numbers"),
        ({"target": "age<50"}, "Write the target as"),
        ({"target": "sex>1"}, "must compare numbers"),
        ({"target": "age>500"}, "needs two classes"),
        ({"target": "sex", "holdout": 0.9999}, "holdout leaves"),
        ({"target": "sex", "quality": "adjusted_p"}, "no adjusted_p"),
    ],
)
def test_a_bad_task_names_its_cause(clinic, settings, message):
    with pytest.raises(dmkit.DmkitError, match=message):
        dmkit.mine.subgroups(clinic, **settings)


def test_sd_records_the_support_that_it_chose(clinic):
    run = dmkit.mine.sd(clinic, target="diagnosis=ill")
    ill = np.count_nonzero(clinic.frame["diagnosis"] == "ill")
    assert float(run.settings["min_support"]) == pytest.approx(math.sqrt(ill) / len(clinic))
    assert dmkit.run(run.task).digest == run.digest


def test_a_query_finds_the_subgroups_with_a_bound_on_age(cli, examples, clinic):
    printed = cli("mine", "cn2-sd", examples / "clinic.csv", "--target", "diagnosis=ill").stdout
    assert "=> diagnosis=ill" in printed
    query = """SELECT DISTINCT ?subgroup WHERE {
        ?subgroup a dm:Subgroup ; dm:antecedent ?condition .
        ?condition dm:attribute "age" ; dm:lowerBound|dm:upperBound ?bound FILTER(?bound > 0) }"""
    found = listed(dmkit.mine.cn2_sd(clinic, target="diagnosis=ill"))
    bounded = [each for each, *_ in found if any(item.startswith("age") for item in each)]
    assert len(cli("query", query, "--format", "csv").stdout.split()) - 1 == len(bounded) > 0
