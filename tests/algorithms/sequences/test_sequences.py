from datetime import datetime, timedelta
from fractions import Fraction
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmkit
from tests.oracles import sequences as oracle

MINERS = pytest.mark.parametrize("miner", ["prefixspan", "gsp"])
events = st.frozensets(st.sampled_from("abcd"), min_size=1, max_size=3)
timed = st.lists(st.dictionaries(st.integers(0, 9), events, min_size=1, max_size=5), min_size=1)
plain = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=7), min_size=1, max_size=6)


def mine(miner, sequences, **chosen):
    return getattr(dmkit.mine, miner)(dmkit.read_sequences(sequences), **chosen)


def pattern_of(written):
    return tuple(map(frozenset, written))


def found(run):
    counts = {pattern_of(e): n for e, n in run.to_polars().select("events", "count").rows()}
    assert len(counts) == len(run)
    return counts


@pytest.mark.oracle("prefixspan", "gsp")
@pytest.mark.parametrize("window", [0, 2])
@pytest.mark.parametrize("min_gap", [0, 1])
@pytest.mark.parametrize("max_gap", [None, 3])
@settings(max_examples=15)
@given(timed, st.integers(1, 3))
def test_both_miners_equal_the_definition(window, min_gap, max_gap, sequences, min_count):
    chosen = {"window": window, "min_gap": min_gap, "max_gap": max_gap, "max_length": 4}
    first, second = (
        mine(miner, sequences[:5], min_count=min_count, **chosen) for miner in ("prefixspan", "gsp")
    )
    assert found(first) == oracle.frequent_sequences(sequences[:5], min_count, **chosen)
    assert first.to_polars().equals(second.to_polars())


@pytest.mark.parametrize("block", [1, 4])
@given(timed, st.sampled_from([None, 3]))
def test_gsp_counts_the_same_in_blocks_of_any_size(block, sequences, max_gap):
    chosen = {"window": 1, "min_gap": 0, "max_gap": max_gap, "max_length": 3}
    with patch("dmkit.algorithms.sequences.matching._EVENTS_A_BLOCK", block):
        run = mine("gsp", sequences[:5], min_count=1, **chosen)
    assert found(run) == oracle.frequent_sequences(sequences[:5], 1, **chosen)


@MINERS
@given(plain, st.integers(1, 3))
def test_untimed_single_items_equal_the_definition(miner, sequences, min_count):
    as_timed = [{time: {item} for time, item in enumerate(each)} for each in sequences]
    expected = oracle.frequent_sequences(as_timed, min_count)
    assert found(mine(miner, sequences, min_count=min_count)) == expected


@pytest.mark.oracle("sequential-rules")
@given(timed, st.sampled_from([None, 2]), st.sampled_from(["0", "0.5", "1"]))
def test_rules_equal_the_definition(sequences, max_gap, confidence):
    chosen = {"min_count": 2, "max_gap": max_gap, "max_length": 3}
    frame = mine("sequential_rules", sequences[:6], min_confidence=confidence, **chosen).to_polars()
    rules = {(pattern_of(row[0]), frozenset(row[1])): row[2:5] for row in frame.rows()}
    expected = oracle.sequential_rules(sequences[:6], min_confidence=Fraction(confidence), **chosen)
    assert rules == expected


@MINERS
def test_a_match_may_need_backtracking(miner):
    sequence = {10: [1, 2], 25: [4, 6], 45: [3], 50: [1, 2], 65: [3], 90: [2, 4]}
    run = mine(miner, [sequence], min_count=1, min_gap=5, max_gap=30)
    assert pattern_of(["12", "3", "4"]) in found(run)


@MINERS
def test_without_times_the_position_is_the_time(miner):
    sequences = [list("pzpq"), list("pzzq"), list("qp")]
    free, tight = (found(mine(miner, sequences, min_count=1, max_gap=gap)) for gap in (None, 1))
    assert (free[pattern_of("pq")], tight[pattern_of("pq")], free[pattern_of("p")]) == (2, 1, 3)


@MINERS
def test_support_is_exact_and_an_empty_result_has_columns_and_a_hint(miner):
    sequences = [["p", "q"]] * 7 + [["z"]] * 93
    assert len(mine(miner, sequences, min_support=0.07)) == 4
    empty = mine(miner, sequences, min_support=1)
    assert empty.to_polars().columns == ["events", "count", "support", "transitions"]
    assert "93 of 100" in empty.notes[-1]


@MINERS
@pytest.mark.parametrize("max_gap", [None, 50])
def test_the_budget_stops_a_search(miner, max_gap):
    with pytest.raises(dmkit.BudgetError, match="min_support"):
        mine(miner, [list(range(60))] * 2, min_count=2, max_gap=max_gap, max_patterns=5000)


def test_long_repeats_are_mined_up_to_the_stated_length():
    assert len(mine("prefixspan", [["a"] * 1000] * 2, min_count=2)) == 1000
    with pytest.raises(dmkit.BudgetError, match="max_length"):
        mine("prefixspan", [["a"] * 5000] * 2, min_count=2)


@pytest.mark.parametrize(
    ("name", "min_count", "patterns"),
    [("SIGN", 73, 110_417), ("LEVIATHAN", 59, 167_189), ("LEVIATHAN", 292, 3_698)],
)
def test_published_counts(public, name, min_count, patterns):
    data = dmkit.read_sequences(public / "data" / f"{name}.spmf")
    run = dmkit.mine.sequences(data, min_count=min_count)
    assert len(run) == patterns
    if patterns < 10_000:
        assert dmkit.mine.gsp(data, min_count=min_count).digest == run.digest
        assert dmkit.mine.sequences(data, min_count=min_count, threads=1).digest == run.digest


def log(*lines):
    rows = [
        (f"{n}", who, datetime(2024, 1, 1) + timedelta(days=day), what)
        for n, (who, day, what) in enumerate(lines)
    ]
    frame = pl.DataFrame(rows, ["invoice", "who", "when", "what"], orient="row")
    return dmkit.read_log(frame, basket="invoice", item="what", time="when", customer="who")


def test_a_log_becomes_a_sequence_for_each_customer():
    shop = log(("a", 40, "q"), ("a", 0, "p"), ("a", 0, "r"), ("b", 0, "p"), ("b", 7, "q"))
    assert found(dmkit.mine.sequences(shop, min_count=1))[pattern_of(["pr", "q"])] == 1
    for gap, count in ((None, 2), ("1w", 1), (timedelta(days=40), 2), ("959.9 hours", 1)):
        run = dmkit.mine.sequences(shop, min_count=1, max_gap=gap)
        assert found(run)[pattern_of("pq")] == count


def test_baskets_without_a_customer_are_dropped_and_counted():
    run = dmkit.mine.sequences(log(("a", 0, "p"), (None, 1, "q")), min_count=1)
    assert "Dropped 1 basket with no customer." in run.notes


def test_durations_must_suit_the_times():
    with pytest.raises(dmkit.TaskError, match="30d"):
        dmkit.mine.sequences(log(("a", 0, "p")), min_count=5, max_gap=30)
    with pytest.raises(dmkit.TaskError, match="no dates"):
        mine("gsp", [["p"]], max_gap="30d")
    with pytest.raises(dmkit.TaskError, match="greater than min_gap"):
        mine("gsp", [["p"]], max_gap=2, min_gap=2)
    with pytest.raises(dmkit.TaskError, match="duration"):
        mine("gsp", [["p"]], max_gap="2 months")


def test_a_support_is_chosen_said_and_recorded():
    run = mine("sequences", [list(range(40))] * 2 + [[0, 1, 2]] * 3)
    assert (run.settings["min_count"], len(run)) == (3, 7)
    assert "min_count=3" in repr(run)
    assert dmkit.run(run.task).digest == run.digest


def test_sparql_finds_the_patterns_in_which_one_item_comes_before_another():
    run = mine("sequences", [["p", ["q", "r"]], ["q", "p"]], min_count=1)
    answer = run.query("""SELECT DISTINCT ?text WHERE {
        ?pattern rdfs:label ?text ;
            dm:event [ dm:position ?first ; dm:item/rdfs:label "p" ],
                     [ dm:position ?second ; dm:item/rdfs:label "q" ] .
        FILTER (?first < ?second) }""")
    assert sorted(answer["text"]) == ["p -> q", "p -> q, r"]


def test_patterns_are_recounted_under_their_own_constraints():
    new = dmkit.read_sequences([list("pq"), list("pwq"), list("wpq"), list("w")])
    patterns = mine("sequences", [list("pqr")], min_count=1, max_gap=1)
    counts = found(patterns.evaluate(new))
    assert [counts[pattern_of(each)] for each in ("p", "pq", "qr")] == [3, 2, 0]
    rules = mine("sequential_rules", [list("pq")], min_count=1, max_gap=1).evaluate(new)
    assert rules.to_polars().row(0)[2:5] == (2, 3, 3)
