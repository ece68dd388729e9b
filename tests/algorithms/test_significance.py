import math
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from dmkit.algorithms import significance
from tests.oracles.measures import fisher, tables


def test_fisher_is_exact_on_every_small_table():
    every = list(tables(12))
    columns = np.array(every).T
    greater = [float(fisher(*each)) for each in every]
    np.testing.assert_allclose(significance.fisher_greater(*columns), greater, rtol=1e-12)


@pytest.mark.parametrize(
    "table",
    [(900, 1000, 1100, 9000), (40, 300, 1000, 9000), (20, 300, 1000, 9000), (3, 4, 5, 10**9)],
)
def test_fisher_keeps_its_digits_far_into_the_tail(table):
    exact = fisher(*table)
    logarithm = math.log(exact.numerator) - math.log(exact.denominator)
    assert significance.log_fisher_greater(*table) == pytest.approx(logarithm, rel=1e-12, abs=1e-12)


def test_fisher_takes_no_tables():
    assert significance.fisher_greater(*[np.empty(0, int)] * 3, 10).shape == (0,)


def test_combinations_take_one_item_from_each_group():
    sizes = [3, 1, 2, 4]
    expected = [sum(map(math.prod, combinations(sizes, length))) for length in range(6)]
    assert significance.combinations(sizes, 5).tolist() == expected


def test_corrections():
    assert significance.layered([0.001, 0.2, 0.0], [10, 10, np.inf], 3).tolist() == [0.03, 1, 1]
    assert significance.holm([0.5, 0.125, 0.125, 0.01]).tolist() == [0.5, 0.375, 0.375, 0.04]
    assert significance.holm([0.01], tests=8).tolist() == [0.08]


def test_wilson_interval_agrees_with_scipy():
    for trials, share in product([1, 7, 200], [0, Fraction(1, 3), 1]):
        hits = int(trials * share)
        expected = stats.binomtest(hits, trials).proportion_ci(0.9, "wilson")
        lower, upper = significance.wilson_interval(hits, trials, 0.9)
        assert (lower, upper) == pytest.approx(tuple(expected), abs=1e-12)
        assert 0 <= lower <= hits / trials <= upper <= 1


def test_intervals_at_the_edges():
    assert significance.normal_interval(5, 5, 0.95) == (1, 1)
    assert significance.normal_interval(50, 100, 0.95) == pytest.approx((0.402, 0.598), abs=1e-3)
    assert np.isnan(significance.wilson_interval(0, 0, 0.95)).all()
