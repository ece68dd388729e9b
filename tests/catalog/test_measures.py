"""Every measure of the ontology, on columns, at a threshold and as machine code."""

import ctypes
import math
import operator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from scipy import stats

from dmkit.catalog.catalog import find, load
from dmkit.catalog.scoring import Scorer
from dmkit.kernels.formulas import compiled
from dmkit.model.errors import OntologyError, TaskError
from dmkit.model.patterns import COUNTS
from tests.oracles.measures import tables

CATALOG = load()
COMPUTED = [name for name, each in CATALOG.measures.items() if each.formula or each.binding]
FORMULAS = [name for name in COMPUTED if CATALOG.measures[name].formula]
TABLES = np.array(list(tables(12)))
EVERY = dict(zip(COUNTS, TABLES.T, strict=True))
ROUNDING = 1e-12


def scorer(name, **changes):
    return Scorer(CATALOG, replace(CATALOG.measures[name], **changes), {})


def of(*table):
    return {name: np.array([each]) for name, each in zip(COUNTS, table, strict=True)}


def as_scalars(source):
    function = eval(f"lambda {', '.join(COUNTS)}: {source}", vars(np).copy())
    with np.errstate(all="ignore"):
        return np.array([function(*table) for table in TABLES.astype(float)])


def test_the_measures_reproduce_arules(public):
    reference = pl.read_csv(public / "reference/arules_groceries_measures.csv")
    a, b, c, d = (reference[cell].to_numpy() for cell in ("n11", "n10", "n01", "n00"))
    counts = dict(zip(COUNTS, (a, a + b, a + c, a + b + c + d), strict=True))
    names = reference.columns[6:]
    assert len(names) == 38
    for name in names:
        values = scorer(find("measure", name, CATALOG.measures).name)(counts)
        np.testing.assert_allclose(values, reference[name], rtol=1e-9, atol=1e-300, err_msg=name)


def test_the_measures_that_arules_lacks():
    x, y, xy = 0.4, 0.5, 0.3
    agree, chance = 1 - x - y + 2 * xy, x * y + (1 - x) * (1 - y)
    expected = {
        "klosgen": math.sqrt(xy) * (xy / x - y),
        "zhang": (xy - x * y) / max(xy * (1 - x), x * (y - xy)),
        "collective_strength": agree / chance * (1 - chance) / (1 - agree),
    }
    assert {name: scorer(name)(of(3, 4, 5, 10))[0] for name in expected} == pytest.approx(expected)


def test_hyper_lift_divides_by_the_99th_percentile():
    random = np.random.default_rng(0)
    left, right = random.integers(1, 3000, (2, 60))
    counts = dict(zip(COUNTS, (np.minimum(left, right), left, right, 3001), strict=True))
    expected = counts["count"] / stats.hypergeom.ppf(0.99, 3001, left, right)
    np.testing.assert_allclose(scorer("hyper_lift")(counts), expected)


@pytest.mark.parametrize("name", COMPUTED)
def test_a_measure_stays_in_its_range(name):
    values, limits = scorer(name)(EVERY), CATALOG.measures[name].range
    defined = np.unique(values[~np.isnan(values)])
    assert len(defined) > 1
    assert limits.at_least is None or defined[0] >= float(limits.at_least)
    assert limits.at_most is None or defined[-1] <= float(limits.at_most)


@pytest.mark.parametrize("name", [n for n in COMPUTED if CATALOG.measures[n].independence])
def test_a_measure_takes_its_value_under_independence(name):
    both, left, right, rows = TABLES.T
    values = scorer(name)(EVERY)
    declared = scorer(name, formula=CATALOG.measures[name].independence)(EVERY)
    independent = (both * rows == left * right) & ~np.isnan(values)
    assert independent.sum() > 30
    np.testing.assert_allclose(values[independent], declared[independent], atol=ROUNDING)


@pytest.mark.parametrize("name", FORMULAS)
def test_scalar_source_agrees_with_columns_and_no_refinement_passes_the_bound(name):
    measure = scorer(name)
    merit = measure.sign * measure(EVERY)
    np.testing.assert_allclose(as_scalars(measure.source()), merit, rtol=ROUNDING, atol=ROUNDING)
    both, left, right, rows = TABLES.T
    place = (rows, right, both, left - both)
    best = np.full((13,) * 4, -np.inf)
    best[place] = np.fmax(merit, -np.inf)
    best = np.maximum.accumulate(np.maximum.accumulate(best, 2), 3)
    assert (best[place] <= as_scalars(measure.source(bound=True)) + ROUNDING).all()


@pytest.mark.parametrize("name", ["leverage", "conviction", "mutual_information"])
def test_machine_code_agrees_with_columns(name):
    measure, signature = scorer(name), ctypes.CFUNCTYPE(*[ctypes.c_double] * 5)
    for source in (measure.source(), measure.source(bound=True)):
        function = signature(compiled(source))
        values = [function(*table) for table in TABLES.tolist()]
        np.testing.assert_allclose(values, as_scalars(source), atol=ROUNDING)


@pytest.mark.parametrize("threshold", ["0.2", "0.3", "0.30000000000000000001", "0", "-0.25"])
@pytest.mark.parametrize(
    ("name", "exact", "passes"),
    [
        ("added_value", lambda n, x, y, rows: Fraction(n, x) - Fraction(y, rows), operator.ge),
        ("ralambondrainy", lambda n, x, y, rows: Fraction(x - n, rows), operator.le),
    ],
)
def test_a_threshold_is_exact(name, exact, passes, threshold):
    covered = TABLES[TABLES[:, 1] > 0]
    expected = [passes(exact(*table), Fraction(threshold)) for table in covered.tolist()]
    counts = dict(zip(COUNTS, covered.T, strict=True))
    assert scorer(name).reaches(Decimal(threshold), counts).tolist() == expected


def test_a_rational_root_is_exact():
    assert scorer("cosine").reaches(Decimal("0.1"), of(1, 10, 10, 30))
    assert not scorer("cosine").reaches(Decimal("0.10000000000000000001"), of(1, 10, 10, 30))
    assert scorer("phi").reaches(Decimal("0.6"), of(4, 5, 5, 10))


def test_infinite_passes_and_undefined_fails_every_threshold():
    assert scorer("conviction").reaches(Decimal("1e300"), of(2, 2, 3, 4))
    assert not scorer("confidence").reaches(Decimal(-5), of(0, 0, 3, 4))


@pytest.mark.parametrize(
    "formula", ["count.real", "open('x')", "count ** rows", "lift + nothing", "1 +", "[count]"]
)
def test_a_formula_holds_arithmetic_alone(formula):
    with pytest.raises(OntologyError, match="formula of lift"):
        scorer("lift", formula=formula)


def test_a_measure_says_what_it_lacks():
    with pytest.raises(TaskError, match="needs antecedent_count"):
        scorer("confidence")({"count": np.ones(1), "rows": 2})
    with pytest.raises(TaskError, match="comes from"):
        scorer("adjusted_p")(of(1, 1, 1, 2))
    with pytest.raises(TaskError, match="then rank that run"):
        scorer("hyper_lift").source()
