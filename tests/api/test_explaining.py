from collections import Counter

import polars as pl
import pytest

import dmkit

BASKETS = 4 * [["bread", "butter", "milk"]] + 2 * [["bread", "tea"]] + [["milk"], ["jam", "tea"]]


@pytest.fixture
def store(tmp_path):
    return dmkit.Store(tmp_path / "store")


@pytest.mark.parametrize(
    "written", ["bread, butter => milk", "butter, bread => milk", "Butter,bread=>milk"]
)
def test_a_rule_is_traced_in_any_order(store, written):
    found = store.add(dmkit.mine.rules(BASKETS, min_count=4))
    missed = store.add(dmkit.mine.rules(BASKETS, min_support=0.6))
    store.add(dmkit.mine.itemsets(BASKETS, min_count=1))
    store.add(dmkit.mine.rules([["p", "q"]], min_count=1))
    trace = store.why(written)
    assert (trace.found, trace.missed) == ([found], [missed])
    for explanation in trace.explanations:
        counts = [explanation.figures[k] for k in ("count", "consequent_count", "rows")]
        assert counts == [4, 5, 8]
    assert "min_support=0.6: its support is 0.500, with 4 of the 5 rows" in repr(trace)


@pytest.mark.parametrize(
    ("settings", "written", "cause"),
    [
        ({"min_count": 3}, "tea => bread", "min_count=3: its count is 2"),
        ({"min_count": 2}, "bread => tea", "min_confidence=0.5: its confidence is 0.333"),
        ({"min_count": 2, "max_length": 2}, "bread, butter => milk", "max_length=2"),
        ({"min_count": 2}, "butter => bread, milk", "max_consequent=1"),
        ({"min_count": 2, "consequent_items": ["milk"]}, "milk => bread", "consequent_items"),
        ({"min_count": 2, "quality": "lift", "min_quality": 1}, "tea => bread", "lift is 0.889"),
        ({"min_count": 2, "top": 1}, "tea => bread", "top=1: its lift is 0.889"),
        ({"min_count": 2, "prune": "redundant"}, "butter, bread => milk", "prune-rules: Drops"),
    ],
)
def test_the_missed_threshold_is_named(settings, written, cause):
    explanation = dmkit.mine.rules(BASKETS, **settings).why(written)
    assert not explanation.found
    assert cause in " ".join(explanation.reasons)
    assert sum("It misses" in each for each in explanation.reasons) == 1


def test_a_run_without_its_data_says_so(tmp_path):
    dmkit.mine.rules(BASKETS, min_count=4).write(tmp_path / "run.ttl")
    run = dmkit.load(tmp_path / "run.ttl")
    assert run.why("milk => butter").found
    assert "both sides" in run.why("milk => milk").reasons[0]
    with pytest.raises(dmkit.DataError, match="Import the run with --data"):
        run.why("jam => milk")


def test_labels_and_new_conditions_are_understood(store, examples):
    log = pl.DataFrame({"bill": ["1", "1"], "code": ["7", "8"], "name": ["Red mug", "Tea"]})
    data = dmkit.read_log(log, basket="bill", item="code", label="name")
    store.add(run := dmkit.mine.rules(data, min_count=1))
    assert store.why("Red mug => 8").found == [run.id]
    store.add(dmkit.mine.cn2_sd(examples / "clinic.csv", target="diagnosis=ill"))
    (explanation,) = store.why("sex=male, 40.5<age<=77.25 => diagnosis=ill").explanations
    table = pl.read_csv(examples / "clinic.csv", infer_schema_length=None)
    covered = table.filter(pl.col("age").is_between(41, 77), sex="male")
    assert explanation.figures["antecedent_count"] == len(covered)


@pytest.mark.parametrize(
    ("written", "message"),
    [("bred => milk", "Did you mean bread"), ("bread", "form"), ("", "form"), ("tea =>", "lacks")],
)
def test_a_bad_pattern_is_named(store, written, message):
    store.add(dmkit.mine.rules(BASKETS, min_count=2))
    with pytest.raises(dmkit.DmkitError, match=message):
        store.why(written)


def test_the_rows_behind_a_pattern():
    run = dmkit.mine.rules(BASKETS, min_count=2)
    assert run.rows("tea => bread")["row"].to_list() == [5, 6]
    assert run.rows("tea => bread", exceptions=True).rows() == [(8, ["jam", "tea"])]
    sequences = dmkit.read_sequences([["a", "b"], ["b", "a"], ["a", "c", "b"]])
    assert dmkit.mine.sequences(sequences, min_count=1).rows("a -> b")["row"].to_list() == [1, 3]


@pytest.mark.oracle("check-expected")
def test_a_run_records_which_expected_rules_it_found():
    expects = ["butter, bread => milk", "bread => tea", "caviar => tea", "tea => bread"]
    run = dmkit.mine.rules(BASKETS, min_count=2, expects=expects)
    marked = run.to_polars().filter("is_expected").select("antecedent", "consequent").rows()
    assert sorted(marked) == [(["bread", "butter"], ["milk"]), (["tea"], ["bread"])]
    assert run.evaluations == {"expected_share": 0.5}
    assert ["not found" in note for note in run.notes] == [False, True, True, False]
    assert len(run.query("SELECT ?f { ?f dm:isExpected true }")) == 2


@pytest.mark.oracle("classify")
def test_classifying_sums_up_the_predictions(examples):
    table = pl.read_csv(examples / "clinic.csv", infer_schema_length=None)
    model = dmkit.mine.cba(table, target="diagnosis", min_support=0.1)
    assert "test_accuracy" in model.apply(table).evaluations
    applied = model.apply(table.drop("diagnosis"))
    predictions = model.predict(table)
    fired = Counter(rule for rules in predictions["rules"].to_list() for rule in rules)
    for row in applied.to_polars().iter_rows(named=True):
        text = f"{', '.join(row['antecedent'])} => {row['consequent'][0]}"
        assert row["decided"] == fired[text]
    for name, count in Counter(predictions["prediction"]).items():
        assert f"{name} for {count}" in applied.notes[-1]


def test_what_the_taxonomy_implies_is_named(examples):
    taxonomy = examples / "shop_taxonomy.csv"
    run = dmkit.mine.rules(examples / "shop.csv", taxonomy=taxonomy, min_support=0.1)
    (reason,) = run.why("bread => bakery (group)").reasons
    assert "taxonomy alone implies" in reason
    assert "taxonomy" not in " ".join(run.why("tea => bakery (group)").reasons)


def test_counts_on_other_rows_than_the_runs_own_say_so(examples, caplog):
    run = dmkit.mine.subgroups(examples / "clinic.csv", target="diagnosis=ill", holdout=0.3, top=1)
    remark = "This is counted on 800 rows, but the run's own figures are from 560."
    assert run.why("age>70 => diagnosis=ill").reasons[-1] == remark
    run.rows("age>70 => diagnosis=ill")
    assert remark in caplog.text


def test_a_run_and_a_pattern_come_in_either_order(cli):
    dmkit.Store().add(dmkit.mine.rules(BASKETS, min_count=2), "trial")
    for verb in ("why", "rows"):
        given = "trial", "butter => bread"
        assert cli(verb, *given).stdout == cli(verb, *given[::-1]).stdout != ""


def test_a_store_knows_its_runs_by_any_reference(store):
    run = dmkit.mine.rules(BASKETS, min_count=2)
    assert run not in store
    store.add(run, "trial")
    assert all(each in store for each in (run, run.id, "trial", "last")) and "other" not in store


def test_an_argument_of_the_wrong_kind_is_named(store, tmp_path):
    run = store[store.add(dmkit.mine.rules(BASKETS, min_count=2))]
    for slip in (
        lambda: run.diff("last"),
        lambda: store.add("run.ttl"),
        lambda: store.why(None),
        lambda: dmkit.write_tasks(dmkit.plan(BASKETS, "rules"), tmp_path / "task.ttl"),
    ):
        with pytest.raises(dmkit.DmkitError):
            slip()
