import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from tests.oracles import changes as oracle

rows = st.lists(st.sets(st.sampled_from("abcdef"), min_size=1, max_size=4), min_size=1, max_size=10)


def rule(written):
    return written and (frozenset(written["antecedent"]), *written["consequent"])


def found(run):
    return {
        rule(row): (row["change"], rule(row["old_rule"]), pytest.approx(row["degree"]))
        for row in run.to_polars().iter_rows(named=True)
    }


def expected(before, after, old, new, threshold):
    changes = oracle.changes(before, after, old, new, Fraction(threshold))
    return {key: (kind, i, float(degree)) for key, (kind, i, degree) in changes.items()}


@pytest.mark.oracle("rule-changes")
@given(rows, rows, st.integers(1, 2), st.sampled_from(["0.3", "0.4", "0.5", "1"]))
def test_changes_equal_the_definition(before, after, min_count, threshold):
    run = dmkit.mine.changes(
        before, after, min_count=min_count, matching_threshold=threshold, alpha=1
    )
    old, new = (oracle.rules_of(each, min_count, Fraction(1, 2), 4) for each in (before, after))
    assert found(run) == expected(before, after, old, new, threshold)
    for _, kind in run.to_polars().group_by("change"):
        assert kind["degree"].abs().is_sorted(descending=True)


@pytest.mark.oracle("period-rules")
@given(rows, rows)
def test_the_rules_of_each_period_are_counted_in_both(before, after):
    frame = dmkit.mine.period_rules(before, after, min_count=2).to_polars()
    for when, period in (("before", before), ("after", after)):
        rules = frame.filter(f"found_{when}").iter_rows(named=True)
        assert set(map(rule, rules)) == oracle.rules_of(period, 2, Fraction(1, 2), 4)
        for row in frame.iter_rows(named=True):
            whole = row["antecedent"] + row["consequent"]
            assert row[f"count_{when}"] == oracle.count(period, whole)
            assert row[f"antecedent_count_{when}"] == oracle.count(period, row["antecedent"])


@pytest.mark.oracle("join-runs")
@given(rows, rows)
def test_two_runs_keep_their_own_rules(before, after):
    first = dmkit.mine.rules(before, min_count=1, min_confidence=0.25)
    second = dmkit.mine.rules(after, min_count=2, min_confidence=0.75)
    old = oracle.rules_of(before, 1, Fraction(1, 4), 4)
    new = oracle.rules_of(after, 2, Fraction(3, 4), 4)
    run = dmkit.mine.rule_changes(first, second, alpha=1)
    assert found(run) == expected(before, after, old, new, "0.4")


def test_the_p_value_is_fishers_times_the_search_space():
    before, after = [["p", "q"]] * 30 + [["z"]] * 30, [["p", "q"]] * 4 + [["z"]] * 66
    frame = dmkit.mine.changes(before, after, min_count=2).to_polars()
    tests = math.comb(3, 2) * 2 * 2 * 2  # Pairs, consequents, tests of a rule, lengths.
    p_value = float(oracle.two_sided_fisher(30, 30 + 30, 4, 4 + 66) * tests)
    assert frame["adjusted_p"].to_list() == pytest.approx([p_value] * 2)


def shop(planted, seed, size=3000):
    """Made-up baskets: noise, and rules that each have their own share of the rows."""
    random = np.random.default_rng(seed)
    baskets = [[f"n{i}" for i in np.flatnonzero(row)] for row in random.random((size, 20)) < 0.1]
    themes = np.searchsorted(np.cumsum([share for *_, share in planted]), random.random(size))
    for place, (antecedent, consequent, _) in enumerate(planted):
        for basket, theme in zip(baskets, themes, strict=True):
            basket += antecedent if theme == place else ""
            basket += consequent if random.random() < (0.9 if theme == place else 0.2) else ""
    return baskets


STEADY = ("s", "S", 0.1)
BEFORE = [STEADY, ("a", "A", 0.04), ("b", "B", 0.1), ("c", "C", 0.1), ("e", "E", 0.1)]
AFTER = [STEADY, ("a", "A", 0.15), ("b", "X", 0.1), ("d", "D", 0.1), ("cx", "C", 0.05)]
AFTER += [("c", "", 0.15)]


def test_one_planted_change_of_each_kind_is_found_at_default_settings():
    run = dmkit.mine.changes(shop(BEFORE, 1), shop(AFTER, 2))
    kinds = {key: (kind, old) for key, (kind, old, _) in found(run).items()}

    def of(antecedent, consequent):
        return frozenset(antecedent), consequent

    assert kinds[of("a", "A")] == ("emerging", of("a", "A"))
    assert kinds[of("b", "X")] == ("unexpected_consequent", of("b", "B"))
    assert kinds[of("cx", "C")] == ("unexpected_condition", of("c", "C"))
    assert kinds[of("d", "D")] == ("added", None)
    assert kinds[of("e", "E")] == ("perished", of("e", "E"))
    assert of("s", "S") not in kinds
    flags = {rule(row): row["only_in"] for row in run.to_polars().iter_rows(named=True)}
    assert [flags[of(x, x.upper())] for x in "ade"] == [None, "after", "before"]
    assert set(run.best(5)["change"]) == {kind for kind, _ in kinds.values()}
    assert isinstance(run.settings["min_support"], Decimal)
    assert dmkit.run(run.task).digest == run.digest


def test_random_halves_show_no_change():
    baskets, random = dmkit.read_baskets(shop(BEFORE, 3)), np.random.default_rng(0)
    halves = (np.array_split(random.permutation(len(baskets)), 2) for _ in range(20))
    runs = [dmkit.mine.changes(*map(baskets.take, rows)) for rows in halves]
    assert sum(len(run) > 0 for run in runs) <= 1
    assert "alpha=1" in runs[0].notes[-1]
    assert {"change", "degree", "old_rule", "adjusted_p"} <= set(runs[0].to_polars().columns)


def test_a_change_links_to_the_rules_that_other_runs_find(examples):
    run = dmkit.mine.changes(examples / "shop.csv", split="2024-07-01")
    answer = run.query("""SELECT ?old ?new WHERE {
        ?finding dm:change "unexpected_consequent" ; dm:degree ?degree ; dm:countBefore ?count ;
            dm:oldRule [ a dm:AssociationRule ; rdfs:label ?old ] ; dm:newRule/rdfs:label ?new }""")
    assert ("coffee => croissant", "coffee => biscuits") in answer.rows()


def test_stored_runs_are_compared_and_a_file_is_mined_as_the_first_run_was(cli, tmp_path):
    store, ids = dmkit.Store(".dmkit"), []
    for name, planted in (("old.csv", BEFORE), ("new.csv", AFTER)):
        (tmp_path / name).write_text("\n".join(",".join(b) for b in shop(planted, 1, 1000) if b))
        cli("mine", "rules", name, "--min-support", 0.03)
        ids.append(store["last"].id)
    old, new = (store[each] for each in ids)
    run = dmkit.mine.changes(old, new)
    assert found(run) == found(dmkit.mine.changes("old.csv", "new.csv", min_support=0.03))
    assert dmkit.mine.changes(old, "new.csv").digest == run.digest
    assert "emerging" in cli("mine", "changes", old.id, "--after", new.id).stdout
    assert dmkit.run(store["last"].task).digest == run.digest
