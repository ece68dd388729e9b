from datetime import date
from fractions import Fraction
from random import Random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import chdtrc

import dmkit
from tests.oracles import dissociations as oracle

COLUMNS = {"p": "xy", "q": "xyz", "r": "xxy"}
SEEDS = st.integers(0, 10**6)
EPSILONS = st.sampled_from(["0", "0.05", "0.1", "0.25"])
LENGTHS = st.sampled_from([None, None, None, 1, 2, 3, 4])


def sample(seed, rows=(8, 90)):
    """A data set of one of three kinds, and its rows in the strata that chance is judged in."""
    random = Random(seed)
    size, kind = random.randint(*rows), random.choice(["baskets", "log", "table"])
    if kind == "table":
        columns = {name: random.choices(values, k=size) for name, values in COLUMNS.items()}
        cells = [
            [f"{name}={values[row]}" for name, values in columns.items()] for row in range(size)
        ]
        return dmkit.read_table(pl.DataFrame(columns)), [list(map(frozenset, cells))]
    shares = {item: random.uniform(0.15, 0.7) for item in "abcdefg"[: random.randint(3, 7)]}
    baskets = [{i for i in shares if random.random() < shares[i]} or {"a"} for _ in range(size)]
    for basket in baskets:
        if {"b", "c"} <= basket and random.random() < 0.8:
            basket.remove(random.choice("bc"))
    if kind == "baskets":
        return dmkit.read_baskets(list(map(sorted, baskets))), [list(map(frozenset, baskets))]
    months = random.choices([1, 2, 7], k=size)
    lines = [
        (row, item, date(2024, months[row], 1 + row % 28))
        for row in range(size)
        for item in sorted(baskets[row])
    ]
    log = pl.DataFrame(lines, ["invoice", "item", "date"], orient="row")
    strata = [
        [frozenset(b) for b, m in zip(baskets, months, strict=True) if m == n] for n in months
    ]
    by_month = dict(zip(months, strata, strict=True))
    return dmkit.read_log(log, basket="invoice", item="item", time="date"), list(by_month.values())


def sides(rule):
    return frozenset(rule["antecedent"]), frozenset(rule["consequent"])


def assert_same(frame, key, expected):
    found = {key(row): row for row in frame.iter_rows(named=True)}
    assert len(found) == len(frame)
    assert found.keys() == expected.keys()
    for pattern, columns in expected.items():
        for name, value in columns.items():
            exact = value if isinstance(value, list | int) else pytest.approx(float(value), 1e-9)
            assert found[pattern][name] == exact, (pattern, name)
    assert frame["adjusted_p"].is_sorted()


@pytest.mark.oracle("di-apriori")
@settings(max_examples=60)
@given(SEEDS, st.integers(1, 12), EPSILONS, st.sampled_from(["0", "0.8", "1"]), LENGTHS)
def test_dissociations(seed, min_count, epsilon, min_confidence, max_length):
    data, strata = sample(seed, rows=(8, 90 if min_count > 6 else 25))
    minimal = seed % 4 > 0
    frame = dmkit.mine.di_apriori(
        data,
        min_count=min_count,
        epsilon=epsilon,
        min_confidence=min_confidence,
        minimal=minimal,
        max_length=max_length,
    ).to_polars()
    limits = Fraction(epsilon), Fraction(min_confidence), minimal, max_length
    expected = oracle.dissociations(strata, min_count, *limits)
    assert_same(frame, sides, expected)
    for rule in frame.iter_rows(named=True):
        assert rule["itemset"]["items"] == sorted(rule["antecedent"] + rule["consequent"])


@pytest.mark.parametrize("seed", range(12))
def test_dissociations_with_long_sides(seed):
    """Each row lacks few items, so that only long unions are rare."""
    random = Random(seed)
    rows = [frozenset(random.sample("abcdefg", random.choice([4, 5, 5, 6]))) for _ in range(24)]
    min_count, epsilon = 2 + seed % 3, Fraction(1 + seed % 4, 25)
    data = dmkit.read_baskets(list(map(sorted, rows)))
    frame = dmkit.mine.di_apriori(data, min_count=min_count, epsilon=epsilon).to_polars()
    assert frame["antecedent"].list.len().max() >= 3
    assert_same(frame, sides, oracle.dissociations([rows], min_count, epsilon))


@pytest.mark.oracle("substitutive-itemsets")
@settings(max_examples=60)
@given(SEEDS, st.integers(1, 8), EPSILONS, st.sampled_from(["0", "0.3", "0.5", "1"]), LENGTHS)
def test_substitutes(seed, min_count, epsilon, min_common, max_length):
    data, strata = sample(seed)
    shown, within = 1 + seed % 5, "auto" if seed % 3 else None
    frame = dmkit.mine.substitutes(
        data,
        min_count=min_count,
        epsilon=epsilon,
        min_common=min_common,
        max_length=max_length,
        max_contexts=shown,
        within=within,
    ).to_polars()
    strata = strata if within else [[row for stratum in strata for row in stratum]]
    limits = Fraction(epsilon), Fraction(min_common), max_length
    expected = oracle.substitutes(strata, min_count, *limits)
    for columns in expected.values():
        del columns["contexts"][shown:]
    assert_same(frame, lambda row: frozenset(row["items"]), expected)


def assert_correlations(data, rows, min_count, alpha, max_length):
    run = dmkit.mine.correlation_rules(
        data, min_count=min_count, alpha=alpha, max_length=max_length
    )
    frame = run.to_polars()
    expected = oracle.correlations(
        rows, min_count, float(alpha), max_length, lambda x, degrees: chdtrc(degrees, x)
    )
    sets = frame.filter(pattern_type="CorrelatedItemset")
    assert_same(sets, lambda row: frozenset(row["items"]), expected)
    negative = {
        (x, y): columns
        | {"dissociation_confidence": 1 - Fraction(columns["count"], oracle.count(rows, {x}))}
        for pair, columns in expected.items()
        if len(pair) == 2 and columns["count"] < columns["expected_count"]
        for x, y in (sorted(pair), sorted(pair, reverse=True))
    }
    rules = frame.filter(pattern_type="NegativeRule")
    assert_same(rules, lambda row: (*row["antecedent"], *row["consequent"]), negative)
    return sets


@pytest.mark.oracle("correlation-rules")
@given(SEEDS, st.integers(1, 40), st.sampled_from(["0.05", "0.9", "1"]), LENGTHS)
def test_correlations(seed, min_count, alpha, max_length):
    data, strata = sample(seed, rows=(10, 250))
    rows = [row for stratum in strata for row in stratum]
    assert_correlations(data, rows, min_count, alpha, max_length)


@pytest.mark.parametrize("length", [3, 4, 5])
def test_a_parity_is_correlated_although_none_of_its_parts_is(length):
    random, rows = Random(length), []
    for _ in range(500):
        row = {item for item in "abcd"[: length - 1] if random.random() < 0.5}
        rows.append(frozenset(row | set("p" * (len(row) % 2)) | set(random.choice(["z", ""]))))
    sets = assert_correlations(dmkit.read_baskets(list(map(sorted, rows))), rows, 5, "0.05", None)
    assert sets["items"].to_list() == [[*"abcd"[: length - 1], "p"]]
