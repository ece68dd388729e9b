from fractions import Fraction

import numpy as np
import polars as pl
import pytest

import dmkit
from tests.oracles import changes as oracle


def table(classify, seed, noise=0.0, size=2000):
    random = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "id": np.arange(size),
            "plan": random.choice(["basic", "plus", "pro"], size),
            "region": random.choice(["north", "south"], size),
            "age": random.integers(18, 80, size),
        }
    )
    leaves = frame.select(classify).to_series().to_numpy() ^ (random.random(size) < noise)
    return frame.with_columns(churn=np.where(leaves, "yes", "no"))


PLAN, AGE, SOUTH = pl.col("plan"), pl.col("age"), pl.col("region") == "south"
OLD, NEW = PLAN == "basic", (PLAN == "plus") | ((PLAN == "pro") & SOUTH)


def rule(text):
    antecedent, consequent = text.split(" => ")
    return frozenset(antecedent.split(", ")), f"churn={consequent}"


def found(run):
    def sides(row):
        return row and (frozenset(row["antecedent"]), *row["consequent"])

    return {
        sides(row): (row["change"], sides(row["old_rule"]), pytest.approx(row["degree"]))
        for row in run.to_polars().iter_rows(named=True)
    }


@pytest.mark.oracle("tree-changes")
@pytest.mark.parametrize("trees", ["new", "same"])
def test_the_planted_trees_are_found_and_compared_by_the_definition(trees):
    before, after = table(OLD, 1), table(NEW, 2)
    old = ["plan=basic => yes", "plan=plus => no", "plan=pro => no"]
    new = ["plan=basic => no", "plan=plus => yes"]
    new += ["plan=pro, region=south => yes", "plan=pro, region=north => no"]
    rows = (
        [{f"{k}={v}" for k, v in row.items()} for row in each.iter_rows(named=True)]
        for each in (before, after)
    )
    expected = oracle.changes(*rows, set(map(rule, old)), set(map(rule, new)), Fraction(2, 5))
    run = dmkit.mine.changes(before, after, target="churn", trees=trees, alpha=1)
    assert run.algorithm == "tree-changes"
    assert found(run) == {k: (kind, i, float(degree)) for k, (kind, i, degree) in expected.items()}


def test_the_same_tree_keeps_its_first_test_and_a_new_one_need_not():
    before, after = table(OLD, 1), table(SOUTH, 2)
    same, new = (
        found(dmkit.mine.tree_changes(before, after, target="churn", trees=trees))
        for trees in ("same", "new")
    )
    assert same[rule("plan=basic, region=north => no")][0] == "unexpected_consequent"
    assert new[rule("region=south => yes")][0] == "added"
    assert new[rule("plan=basic => yes")][0] == "perished"


def test_repeated_tests_of_a_number_merge_into_one_interval():
    before, after = table(OLD, 1), table(AGE.is_between(31, 50), 2)
    assert rule("30<age<=50 => yes") in found(dmkit.mine.changes(before, after, target="churn"))


def test_samples_of_one_population_show_no_change():
    tables = [table(NEW | (AGE > 60), seed, 0.2, 600) for seed in range(21)]
    runs = (dmkit.mine.changes(*tables[i : i + 2], target="churn=yes") for i in range(20))
    assert sum(len(run) > 0 for run in runs) <= 1


def test_a_target_that_nothing_explains_gives_an_empty_result_with_a_hint():
    run = dmkit.mine.changes(table(OLD, 1, 0.5), table(OLD, 2, 0.5), target="churn")
    assert not len(run) and "No column" in run.notes[-1]
