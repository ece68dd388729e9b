import polars as pl
import pytest
from hypothesis import given

import dmkit
from tests.algorithms.rule_cases import BASKETS, baskets_from, rules_of
from tests.oracles import best_rules as oracle

OLD = [row for seed in range(6) for row in baskets_from(seed, "abcdez")]


@pytest.mark.oracle("recount")
@given(BASKETS)
def test_recounting_equals_brute_force(rows):
    mined = dmkit.mine.rules(OLD, min_count=20, max_consequent=None)
    expected = [oracle.counted(rows, *rule[:2]) for rule in rules_of(mined)]
    run = mined.evaluate(rows)
    assert rules_of(run) == expected
    confidences = [float(rule.confidence) if rule.antecedent_count else None for rule in expected]
    assert run.to_polars()["confidence"].to_list() == confidences
    itemsets = dmkit.mine.itemsets(OLD, min_count=20).evaluate(rows).to_polars()
    assert itemsets["count"].to_list() == [
        oracle.count(rows, s) for s in itemsets["items"].to_list()
    ]


def test_an_unseen_item_is_no_error():
    run = dmkit.mine.rules([["p", "q"], ["q"]], min_count=1, min_confidence=1)
    (row,) = run.evaluate([["p", "w"], ["p", "q"], ["w"]]).to_polars().rows(named=True)
    assert (row["antecedent_count"], row["count"], row["support"]) == (2, 1, 1 / 3)


def test_the_new_data_becomes_the_runs_own_and_is_stored(tmp_path):
    new, store = dmkit.read_baskets(baskets_from(99) * 2), dmkit.Store(tmp_path)
    counted = dmkit.mine.top_rules(OLD).evaluate(new)
    store.add(counted)
    run = store[counted.id]
    assert (run.record.pattern_type, run.algorithm) == ("AssociationRule", "top-rules")
    assert run.record.data.digest == new.digest
    assert dmkit.run(run.task).digest == counted.digest
    assert dmkit.mine.top_rules(OLD, new_data=new).digest == counted.digest
    assert dmkit.mine.top_rules(run).digest == dmkit.mine.top_rules(new).digest


def test_a_table_is_counted_on_the_runs_own_conditions(examples):
    table = pl.read_csv(examples / "clinic.csv", infer_schema=False)
    mined = dmkit.mine.rules(table, target="diagnosis")
    old = table.filter(pl.col("age").cast(pl.Float64, strict=False) > 60)
    halves = [old, table.join(old, "patient_id", how="anti")]
    first, second = (mined.evaluate(half).to_polars() for half in halves)
    assert (first["count"] + second["count"]).to_list() == mined.to_polars()["count"].to_list()
    assert "lacks the columns age" in mined.evaluate(table.drop("age")).notes[-1]


def test_no_figure_of_the_old_data_is_left():
    new = baskets_from(99) * 3
    intervals = dmkit.mine.interval_rules(OLD, level=0.8, measures=["adjusted_p"]).evaluate(new)
    frame = intervals.to_polars().drop_nulls("confidence")
    assert len(frame) and frame["adjusted_p"].is_between(0, 1).all()
    assert frame.select(
        pl.col("confidence").is_between("confidence_lower", "confidence_upper").all()
    ).item()
    predictive = dmkit.mine.predictive_apriori(OLD, quality="predictive_accuracy").evaluate(new)
    assert "predictive_accuracy" not in predictive.best().columns
    assert not dmkit.mine.iterative_apriori(OLD).evaluate(new).evaluations


def test_recounted_itemsets_are_not_taken_for_all_frequent_ones():
    counted = dmkit.mine.itemsets(OLD, min_count=20).evaluate(OLD)
    with pytest.raises(dmkit.TaskError, match="recounted"):
        dmkit.mine.association_rules(counted)


def test_new_data_may_have_another_layout(examples):
    mined = dmkit.mine.rules(examples / "shop.csv", top=5)
    expected = mined.evaluate(dmkit.read_baskets(examples / "baskets.csv")).digest
    assert mined.evaluate(examples / "baskets.csv").digest == expected
    assert mined.evaluate([["bread", "milk"]]).record.patterns.rows == 1


def test_new_data_needs_no_taxonomy(examples):
    shop = examples / "shop.csv"
    mined = dmkit.mine.itemsets(shop, taxonomy=examples / "shop_taxonomy.csv", min_support=0.2)
    run = mined.evaluate(shop)
    assert run.digest == dmkit.run(run.task).digest
    assert run.to_polars().equals(mined.to_polars())


@pytest.mark.parametrize("method", ["top_subgroups", "cba", "subgroup_voting"])
def test_rows_of_unknown_class_do_not_count(examples, method):
    table = pl.read_csv(examples / "clinic.csv", infer_schema=False)
    mined = getattr(dmkit.mine, method)(table, target="diagnosis")
    run = mined.evaluate(pl.concat([table, table.with_columns(diagnosis=None)]))
    assert rules_of(run) == rules_of(mined)
    if method == "top_subgroups":
        assert run.to_polars()["confidence_lower"].equals(mined.to_polars()["confidence_lower"])
    else:
        assert run.evaluations == pytest.approx(
            {"test_accuracy": mined.evaluations["training_accuracy"]}
        )
        assert run.predict(table).equals(mined.predict(table))
    with pytest.raises(dmkit.DataError, match="target column diagnosis"):
        mined.evaluate(table.drop("diagnosis"))


def test_sequences_are_not_counted_as_baskets():
    with pytest.raises(dmkit.DataError, match="baskets or on a table"):
        dmkit.mine.prefixspan([["p", "q"]], min_count=1, diverse=1)


@pytest.mark.parametrize("target", ["exercise=daily", "bmi>30"])
def test_a_classifier_of_one_class_against_the_rest(examples, target):
    mined = dmkit.mine.cba(examples / "clinic.csv", target=target)
    accuracy = mined.evaluate(examples / "clinic.csv").evaluations["test_accuracy"]
    assert accuracy == pytest.approx(mined.evaluations["training_accuracy"])


@pytest.mark.parametrize("method", ["iterative_apriori", "predictive_apriori", "interval_rules"])
def test_a_taxonomy_goes_beneath_the_itemset_search_on_dated_data(examples, method):
    settings = {"taxonomy": examples / "shop_taxonomy.csv", "max_length": 2}
    run = getattr(dmkit.mine, method)(examples / "shop.csv", **settings)
    assert [step.algorithm for step in run.record.step.chain()][2] == "add-ancestors"
