from collections import Counter
from pathlib import Path

import polars as pl
import pytest
import rdflib

import dmkit
from dmkit import Task

BASKETS = [["p", "q"], ["p", "q"], ["p"], ["p", "z"], ["z"]]

BRANCHES = """@prefix dm: <https://w3id.org/dmkit#> .
<#sets> dm:goal dm:ItemsetsGoal ; dm:data <b.csv> ; dm:minCount 1 .
<#loose> dm:goal dm:RulesGoal ; dm:data <#sets> ; dm:minConfidence ( 0.5 0.2 ) .
<#strict> dm:goal dm:RulesGoal ; dm:data <#sets> ; dm:minConfidence 1 .
<#lost> dm:goal dm:RulesGoal ; dm:data <gone.csv> .
"""


def executions(*runs):
    steps = {step.id: step.algorithm for run in runs for step in run.record.step.history()}
    return Counter(steps.values())


@pytest.fixture
def files(cli):
    Path("b.csv").write_text("\n".join(map(",".join, BASKETS)))
    Path("w.ttl").write_text(BRANCHES)


def test_a_sweep_runs_each_shared_step_once():
    experiment = dmkit.mine.rules(iter(BASKETS), min_count=[1, 2], min_confidence=(0.2, 0.6, 1))
    assert executions(*experiment) == {"read-baskets": 1, "eclat": 2, "association-rules": 6}
    for run, row in zip(experiment, experiment.summary().iter_rows(named=True), strict=True):
        alone = dmkit.mine.rules(
            BASKETS, min_count=row["min_count"], min_confidence=row["min_confidence"]
        )
        assert (run.digest, row["run"], row["patterns"]) == (alone.digest, run.id, len(alone))
    assert experiment.to_polars()["branch"][0] == "rules min_count=1 min_confidence=0.2"


def test_a_value_that_a_later_step_chooses_is_not_shared(examples):
    swept = dmkit.mine.iterative_apriori(examples / "clinic.csv", top=[2, 300], ignore="patient_id")
    alone = [
        dmkit.mine.iterative_apriori(examples / "clinic.csv", top=top, ignore="patient_id")
        for top in (2, 300)
    ]
    assert [(r.digest, r.settings) for r in swept] == [(r.digest, r.settings) for r in alone]


def test_algorithms_and_lists_are_swept():
    by_miner = dmkit.mine.itemsets(BASKETS, min_count=1, via=["apriori", "eclat"])
    assert [run.algorithm for run in by_miner] == ["apriori", "eclat"]
    by_items = dmkit.mine.itemsets(BASKETS, min_count=1, only_items=[["p"], ["p", "q"]])
    assert [len(run) for run in by_items] == [1, 3]


def test_a_task_that_two_inputs_share_runs_once_for_each_value():
    read = Task(algorithm="read-baskets", inputs={"data": BASKETS})
    rules = Task(goal="rules", inputs={"data": read}, settings={"min_count": 1})
    twice = Task(algorithm="recount", inputs={"data": rules, "new_data": read})
    assert executions(dmkit.run(twice))["read-baskets"] == 1
    read.settings["missing"] = [["z"], ["q"]]
    experiment = dmkit.run(twice)
    assert (len(experiment), executions(*experiment)["read-baskets"]) == (2, 2)


def test_one_failed_branch_keeps_the_others(files, cli, tmp_path):
    result = cli("run", "w.ttl", "-o", "all.ttl", code=1)
    assert "gone.csv" in result.stderr and "3 of 4" in result.stderr
    store = dmkit.Store()
    assert executions(*map(store.__getitem__, store))["eclat"] == 1
    rows = store.query("experiments")
    assert rows["branch", "patterns"].rows() == [
        ("loose min_confidence=0.5", 3),
        ("loose min_confidence=0.2", 4),
        ("lost", None),
        ("strict", 1),
    ]
    assert rows["experiment"].n_unique() == 1 and "gone.csv" in rows["failure"][2]
    assert str(tmp_path) not in Path("all.ttl").read_text("utf-8")
    graph = rdflib.Graph().parse("all.ttl")
    assert len(set(graph.subjects(rdflib.URIRef("https://w3id.org/dmkit#pattern")))) == 8


def test_a_sweep_on_the_command_line(files, cli):
    cli("mine", "itemsets", "b.csv", "--min-count", "1,2", "--min-count", "4", "-o", "all.csv")
    assert pl.read_csv("all.csv")["branch"].unique_counts().to_list() == [5, 4, 1]
    refused = cli("mine", "itemsets", "b.csv", "--min-count", "1,2", "-o", "all.json", code=1)
    assert ".parquet" in refused.stderr and len(dmkit.Store()) == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_count": []}, "1 to 1,000 values"),
        ({"min_count": range(1, 10**9)}, "1 to 1,000 values"),
        ({"min_count": range(1, 41), "max_length": range(1, 41)}, "not 1,600"),
        ({"min_support": [2, 3]}, "min_support must be"),
    ],
)
def test_a_sweep_that_cannot_run_is_refused(settings, message):
    with pytest.raises(dmkit.TaskError, match=message):
        dmkit.mine.itemsets(BASKETS, **settings)


def test_a_name_that_is_taken_loses_no_branch(files, cli):
    sweep = "mine", "itemsets", "b.csv", "--min-count", "1,2", "--name", "trial"
    cli(*sweep)
    assert "already named trial-" in cli(*sweep, code=1).stderr
    store = dmkit.Store()
    assert store.runs()["name"].to_list() == ["trial-1", "trial-2"]
    with pytest.raises(dmkit.StoreError, match="already named"):
        store.add(dmkit.mine.itemsets(BASKETS, min_count=[1, 2, 3]), "trial")
    assert len(store) == 5


@pytest.mark.parametrize("path", ["~/private/gone.csv", "./private//gone.csv"])
def test_a_failure_names_no_folder_however_it_was_spelled(files, path):
    tasks = [dmkit.Task(goal="rules", inputs={"data": each}) for each in (BASKETS, path)]
    ((_, cause),) = dmkit.run(tasks).failures
    assert "gone.csv" in cause and "private" not in cause
