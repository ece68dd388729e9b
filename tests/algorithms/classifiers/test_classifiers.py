from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import dmkit
from dmkit.algorithms.classifiers.entropy_cuts import entropy_cuts
from dmkit.algorithms.subgroups.targets import Target
from tests.algorithms.subgroups.tables import listed, read, tables
from tests.oracles import classifiers as oracle

each_method = pytest.mark.parametrize(
    "method",
    [{"via": "cba"}, {"via": "cn2-sd", "top": 3}, {"via": "sd", "g": 20}],
    ids=lambda method: method["via"],
)


@pytest.fixture(scope="module")
def clinic(examples):
    return dmkit.read_table(examples / "clinic.csv")


@pytest.mark.oracle("cba")
@given(
    tables(),
    tables(sizes=[20]),
    st.integers(1, 6),
    st.sampled_from(["0", "0.5", "0.8"]),
    st.integers(2, 5),
)
def test_cba_equals_its_twin(rows, unseen, least, confidence, length):
    run = dmkit.mine.cba(
        read(rows), target="y", min_count=least, min_confidence=confidence, max_length=length
    )
    rules, default = oracle.cba(rows, "y", least, Decimal(confidence), length)
    assert listed(run) == [(antecedent, *counts) for antecedent, _, *counts in rules]
    assert list(run.to_polars()["consequent"].list.first()) == [f"y={rule[1]}" for rule in rules]
    expected = [oracle.first_match(rules, default, row) for row in rows + unseen]
    assert list(run.predict(read(rows + unseen))["prediction"]) == expected
    right = sum(row["y"] == label for row, label in zip(rows, expected, strict=False))
    assert run.evaluations["training_accuracy"] == pytest.approx(right / len(rows))


@pytest.mark.oracle("subgroup-voting")
@given(tables(), tables(sizes=[20]), st.sampled_from(["cn2-sd", "sd", "top-subgroups"]))
def test_voting_equals_its_twin(rows, unseen, via):
    run = dmkit.mine.subgroup_voting(read(rows), target="y", via=via, top=2)
    subgroups = dmkit.run(
        dmkit.Task(algorithm=via, inputs={"data": read(rows)}, settings={"target": "y", "top": 2})
    )
    assert listed(run) == listed(subgroups)
    descriptions = [antecedent for antecedent, *_ in listed(run)]
    for row, predicted in zip(unseen, run.predict(read(unseen)).to_dicts(), strict=True):
        votes = oracle.votes(descriptions, rows, "y", row)
        assert predicted["prediction"] == oracle.majority(votes)
        assert predicted["probability_p"] == pytest.approx(votes.count("p") / len(votes))
        fired = [each for each in descriptions if oracle.cover(each, [row])]
        assert [rule.split(" => ")[0] for rule in predicted["rules"]] == list(map(", ".join, fired))


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([2, 30, 200]), st.integers(2, 4))
def test_entropy_cuts_equal_their_twin(seed, size, classes):
    chance = np.random.default_rng(seed)
    values = chance.integers(0, 24, size)
    labels = (
        np.where(chance.random(size) < 0.85, values // 5, chance.integers(0, 9, size)) % classes
    )
    cuts = entropy_cuts(np.append(values, np.nan), np.append(labels, 0))
    assert cuts.tolist() == oracle.mdl_cuts(list(zip(values, labels, strict=True)))


def test_entropy_cuts_of_iris_are_the_known_ones():
    from sklearn.datasets import load_iris

    values, labels = load_iris(return_X_y=True)
    cuts = [entropy_cuts(column, labels).tolist() for column in values.T]
    assert cuts == [[5.5, 6.1], [2.9, 3.3], [1.9, 4.7], [0.6, 1.7]]


@pytest.mark.parametrize(
    ("file", "target", "least"),
    [
        ("vote.arff", "Class", 0.93),
        ("tic-tac-toe.csv", "Class", 0.98),
        ("mushroom.csv", "class", 0.99),
        ("credit-g.csv", "class", 0.70),
    ],
)
def test_ten_fold_accuracy_of_cba(public, file, target, least):
    run = dmkit.mine.cba(public / "data" / file, target=target, folds=10)
    assert run.evaluations["accuracy"] >= least


@each_method
def test_folds_equal_separate_runs_on_each_training_part(clinic, method):
    run = dmkit.mine.classifier(clinic, target="diagnosis", folds=3, seed=7, **method)
    dealt, predictions = Target.of(clinic, "diagnosis").dealt(7), []
    for fold in range(3):
        tested = clinic.take(dealt[fold::3])
        training = clinic.take(np.setdiff1d(dealt, dealt[fold::3]))
        learnt = dmkit.mine.classifier(training, target="diagnosis", **method)
        predictions.append(learnt.predict(tested).with_columns(tested.frame["diagnosis"].cast(str)))
    frame = pl.concat(each.drop("rules") for each in predictions)
    assert run.evaluations["accuracy"] == (frame["prediction"] == frame["diagnosis"]).mean()
    area = roc_auc_score(frame["diagnosis"] == "ill", frame["probability_ill"])
    assert run.evaluations["auc"] == pytest.approx(area)
    assert run.digest == dmkit.mine.classifier(clinic, target="diagnosis", **method).digest


@each_method
def test_a_stored_classifier_predicts_the_same(examples, tmp_path, method):
    run = dmkit.mine.classifier(examples / "clinic.csv", target="diagnosis", **method)
    dmkit.Store(tmp_path).add(run)
    stored = dmkit.Store(tmp_path)[run.id]
    assert stored.predict(examples / "clinic.csv").equals(run.predict(examples / "clinic.csv"))


@each_method
def test_single_rows_without_their_class_are_predicted_as_in_a_batch(examples, method):
    frame = pl.read_csv(examples / "clinic.csv")
    run = dmkit.mine.classifier(frame, target="diagnosis", **method)
    singles = [run.predict(frame[row].drop("diagnosis")) for row in range(0, 800, 40)]
    assert pl.concat(singles).equals(run.predict(frame)[::40])


def test_an_earlier_run_of_subgroups_can_vote(clinic):
    subgroups = dmkit.mine.sd(clinic, target="diagnosis=ill", g=10)
    voting = dmkit.mine.subgroup_voting(subgroups, folds=2)
    at_once = dmkit.mine.subgroup_voting(clinic, target="diagnosis=ill", g=10, via="sd", folds=2)
    assert (voting.digest, voting.evaluations) == (at_once.digest, at_once.evaluations)
    assert set(voting.predict(clinic)["prediction"]) == {"healthy", "ill"}


def test_a_shortened_classifier_does_not_claim_the_accuracy_of_the_whole(clinic):
    run = dmkit.mine.cba(clinic, target="diagnosis", folds=2, top=3)
    assert len(run) == 3
    assert run.evaluations == {}
    assert run.predict(clinic)["rules"].explode(empty_as_null=False).n_unique() == 3


def test_one_value_of_several_stands_against_the_rest(clinic):
    run = dmkit.mine.cba(clinic, target="exercise=daily")
    assert run.predict(clinic).columns[1:3] == ["probability_daily", "probability_exercise!=daily"]


@each_method
def test_a_classifier_without_rules_predicts_the_majority(method):
    frame = pl.DataFrame({"g": list("aaaaaa"), "y": list("pqqpqq")})
    run = dmkit.mine.classifier(frame, target="y", folds=2, **method)
    assert not len(run)
    assert run.predict(frame).row(0) == ("q", 1 / 3, 2 / 3, [])


def test_bad_requests_name_their_cause(clinic):
    with pytest.raises(dmkit.DataError, match="lacks columns that the rules test: age"):
        dmkit.mine.cba(clinic, target="diagnosis").predict(clinic.frame.drop("age"))
    with pytest.raises(dmkit.TaskError, match="cannot predict"):
        dmkit.mine.sd(clinic, target="diagnosis").predict(clinic)
    with pytest.raises(dmkit.DataError, match="only 800 rows"):
        dmkit.mine.cba(clinic, target="diagnosis", folds=801)
    with pytest.raises(dmkit.TaskError, match="at least 2"):
        dmkit.mine.cba(clinic, target="diagnosis", max_length=1)
    with pytest.raises(dmkit.BudgetError, match="Raise min_support"):
        dmkit.mine.cba(clinic, target="diagnosis", max_patterns=50)
    with pytest.raises(dmkit.DataError, match="A class has one row"):
        dmkit.mine.cba(pl.DataFrame({"g": list("aab"), "y": list("ppq")}), target="y", folds=2)
