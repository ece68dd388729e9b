"""Each search against its oracle, and against published or exhaustively found values."""

import math
from fractions import Fraction

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from tests.algorithms.subgroups.tables import listed, read, tables
from tests.oracles import subgroups as oracle

QUALITIES = {
    "wracc": oracle.wracc,
    "confidence": oracle.confidence,
    "generalization_quotient": oracle.quotient(1),
    "coverage": lambda count, antecedent_count, *_: antecedent_count,
    "chi_squared": lambda n, x, y, rows: Fraction((n * rows - x * y) ** 2) / (x * (rows - x)),
}
qualities = st.sampled_from(sorted(QUALITIES))
lengths = st.integers(1, 3)
tops = st.sampled_from([1, 4, 30, None])
widths = st.sampled_from([1, 3, 10])


@pytest.mark.oracle("top-subgroups")
@given(tables(), qualities, lengths, tops, st.booleans(), st.integers(1, 3), st.integers(1, 3))
def test_top_subgroups_equal_brute_force(rows, quality, length, top, negations, least, threads):
    settings = {"max_length": length, "top": top, "negations": negations, "min_count": least}
    run = dmkit.mine.top_subgroups(
        read(rows), target="y=p", quality=quality, threads=threads, **settings
    )
    problem = oracle.Problem(rows, "y", "p", negations, least)
    assert listed(run) == oracle.top_subgroups(problem, QUALITIES[quality], length, top)


@pytest.mark.oracle("cn2-sd")
@given(
    tables(sizes=(8, 20, 70)),
    st.sampled_from(["wracc", "wracc", "confidence", "chi_squared"]),
    st.sampled_from(["0", "0.5", "0.7", "1", "additive"]),
    st.integers(0, 4),
    st.sampled_from(["unweighted", "weighted"]),
    widths,
    lengths,
    st.sampled_from([3, 8]),
)
def test_cn2_sd_equals_its_twin(rows, quality, gamma, max_cover, prior, width, length, top):
    def weight(times):
        plain = Fraction(1, times + 1) if gamma == "additive" else Fraction(gamma) ** times
        return plain * (times <= max_cover)

    settings = {"weights" if gamma == "additive" else "gamma": gamma, "max_cover": max_cover}
    settings |= {"prior": prior, "beam_width": width, "max_length": length, "top": top}
    run = dmkit.mine.cn2_sd(read(rows), target="y=p", quality=quality, **settings)
    problem = oracle.Problem(rows, "y", "p")
    expected = oracle.cn2_sd(problem, QUALITIES[quality], weight, prior, width, length, top)
    assert listed(run) == [subgroup for subgroup, _ in expected]
    assert list(run.to_polars()["weighted_wracc"]) == pytest.approx([float(w) for _, w in expected])


@pytest.mark.oracle("sd")
@given(tables(), st.sampled_from(["0.5", "1", "20"]), widths, lengths, tops, st.booleans())
def test_sd_equals_its_twin(rows, g, width, length, top, negations):
    settings = {"g": g, "beam_width": width, "max_length": length, "top": top}
    run = dmkit.mine.sd(read(rows), target="y=p", negations=negations, **settings)
    least = math.ceil(math.sqrt(sum(row["y"] == "p" for row in rows)))
    problem = oracle.Problem(rows, "y", "p", negations, least)
    assert listed(run) == oracle.sd(problem, g, width, length, top)


@pytest.mark.parametrize(
    ("file", "target", "expected", "weighted"),
    [
        (
            "contact-lenses.arff",
            "contact-lenses=soft",
            [
                (("astigmatism=no", "tear-prod-rate=normal"), 5, 6),
                (
                    ("astigmatism=no", "spectacle-prescrip=hypermetrope", "tear-prod-rate=normal"),
                    3,
                    3,
                ),
            ],
            [0.15625, 0.0739],
        ),
        (
            "weather.nominal.arff",
            "play=yes",
            [(("humidity=normal",), 6, 7), (("outlook=overcast",), 4, 4)],
            [0.1071, 0.0995],
        ),
    ],
)
def test_cn2_sd_reference_values(public, file, target, expected, weighted):
    run = dmkit.mine.cn2_sd(public / "data" / file, target=target, top=2)
    assert listed(run) == expected
    assert list(run.to_polars()["weighted_wracc"]) == pytest.approx(weighted, abs=5e-5)


@pytest.mark.parametrize(("prior", "second"), [("unweighted", 1 / 9), ("weighted", 8 / 45)])
def test_the_prior_of_the_weighted_wracc(prior, second):
    frame = pl.DataFrame({"a": [1, 1, 1, 0, 0, 0], "b": [0, 0, 1, 1, 0, 0], "y": list("++++--")})
    run = dmkit.mine.cn2_sd(frame, target="y=+", gamma=0.25, max_length=1, prior=prior)
    assert listed(run) == [(("a=1",), 3, 3), (("b=1",), 2, 2)]
    assert list(run.to_polars()["weighted_wracc"]) == pytest.approx([1 / 6, second])


def test_cn2_sd_without_a_limit_ends_when_no_rule_is_positive(examples):
    run = dmkit.mine.cn2_sd(examples / "clinic.csv", target="diagnosis=ill", top=None)
    assert len(run) > 10
    assert run.to_polars()["weighted_wracc"].min() > 0


@pytest.mark.parametrize(
    ("file", "target", "best"),
    [("adult-binned.csv", "class=>50K", 0.094777), ("credit-g-binned.csv", "class=bad", 0.0553)],
)
def test_the_best_wracc_of_public_data(public, file, target, best):
    run = dmkit.mine.top_subgroups(public / "data" / file, target=target, max_length=4)
    assert run.to_polars()["wracc"][0] == pytest.approx(best, abs=5e-7)


@pytest.mark.parametrize(
    ("file", "target"),
    [("heart-c.csv", "num=>50_1"), ("titanic.csv", "Survived=1"), ("credit-g.csv", "class=bad")],
)
def test_a_larger_g_gives_more_general_rules(public, file, target):
    table = dmkit.read_table(public / "data" / file)
    runs = (dmkit.mine.sd(table, target=target, g=g) for g in (0.5, 10, 100))
    narrow, middle, wide = (run.to_polars()["coverage"].mean() for run in runs)
    assert narrow < middle < wide


@pytest.mark.parametrize("quality", ["wracc", "fishers_exact_test"])
def test_min_quality_keeps_exactly_those_that_reach_it(examples, quality):
    settings = {"target": "diagnosis=ill", "max_length": 1, "top": None, "quality": quality}
    every = dmkit.mine.top_subgroups(examples / "clinic.csv", **settings).to_polars()
    assert every[quality].is_sorted(descending=quality == "wracc")
    between = every[quality][4:6].mean()
    run = dmkit.mine.top_subgroups(examples / "clinic.csv", min_quality=between, **settings)
    assert run.to_polars()["count"].equals(every["count"][:5])


def test_a_subgroup_exactly_at_min_quality_is_kept():
    frame = pl.DataFrame({"g": list("aaaaabbbbb"), "y": list("1110010000")})
    assert len(dmkit.mine.top_subgroups(frame, target="y=1", min_quality="0.1")) == 1
    assert not len(dmkit.mine.top_subgroups(frame, target="y=1", min_quality="0.1000000000001"))


@pytest.mark.parametrize("method", ["cn2_sd", "sd", "top_subgroups"])
def test_a_users_own_measure_is_a_quality(examples, tmp_path, method):
    (tmp_path / "mine.ttl").write_text(
        """@prefix dm: <https://w3id.org/dmkit#> .
        <https://example.org/Profit> a dm:Measure ;
            dm:formula "count - 3 * (antecedent_count - count)" ."""
    )
    settings = {"target": "diagnosis=ill", "max_length": 2, "ontology": tmp_path / "mine.ttl"}
    mine = getattr(dmkit.mine, method)
    own = mine(examples / "clinic.csv", quality="profit", **settings).to_polars()
    usual = mine(examples / "clinic.csv", quality="coverage", **settings).to_polars()
    assert own["profit"].max() > max(usual["profit"].max(), 0)


@pytest.mark.parametrize(
    ("method", "settings", "remedy"),
    [("top_subgroups", {"top": None}, "Lower top"), ("sd", {"beam_width": 500}, "beam_width")],
)
def test_the_pattern_budget_stops_a_search(examples, method, settings, remedy):
    with pytest.raises(dmkit.BudgetError, match=remedy):
        getattr(dmkit.mine, method)(
            examples / "clinic.csv", target="diagnosis=ill", max_patterns=10_000, **settings
        )
