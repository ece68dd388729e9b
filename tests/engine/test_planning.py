import os
import signal
import threading
import time
from decimal import Decimal

import polars as pl
import pytest

import dmkit
from dmkit.catalog.catalog import load
from dmkit.engine.context import StepContext
from dmkit.engine.workers import Threads

BASKETS = [["p", "q"], ["p", "q"], ["p"], ["z"]]


def steps(run):
    return [step.algorithm for step in run.record.step.history()]


def test_steps_are_chained_from_the_data_to_the_goal():
    table = dmkit.read_table(pl.DataFrame({"a": ["x", "x", "y"], "b": ["u", "u", "v"]}))
    run = dmkit.mine.rules(table, min_count=2)
    assert steps(run) == ["read-table", "itemize", "eclat", "association-rules"]


def test_an_earlier_run_is_not_mined_again():
    itemsets = dmkit.mine.itemsets(BASKETS, min_count=1)
    rules = dmkit.mine.rules(itemsets)
    assert rules.record.step.inputs["data"].id == itemsets.id
    assert rules.to_polars().equals(dmkit.mine.rules(BASKETS, min_count=1).to_polars())


def test_defaults_are_filled_in_and_decimals_stay_exact():
    settings = dmkit.mine.rules(BASKETS, min_support=0.07).task.settings
    assert (settings["min_support"], settings["min_confidence"]) == (
        Decimal("0.07"),
        Decimal("0.5"),
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_support": 0}, "min_count"),
        ({"min_support": 2}, "min_count"),
        ({"min_support": float("nan")}, "must be a number"),
        ({"min_support": "1e-999999999"}, "must be a number"),
        ({"min_count": 1.5}, "whole number"),
        ({"min_count": True}, "whole number"),
        ({"min_count": 1, "min_support": 0.5}, "not both"),
        ({"min_suport": 0.5}, "Did you mean min_support"),
        ({}, "needs a value for min_support or min_count"),
        ({"min_count": 1, "max_consequent": 2}, "max_consequent"),
        ({"min_count": 1, "measures": ["lfit"]}, "Did you mean lift"),
        ({"min_count": 1, "measures": ["lift"]}, "antecedent_count"),
        ({"min_count": 1, "via": "association-rules"}, "passes through"),
        ({"min_count": 1, "item_base": "no iri>"}, "start of an IRI"),
        ({"min_count": 1, "threads": 0}, "threads"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(dmkit.TaskError, match=message):
        dmkit.mine.eclat(BASKETS, **settings)


def test_an_unknown_algorithm_gets_the_nearest_name():
    with pytest.raises(dmkit.TaskError, match="Did you mean eclat"):
        dmkit.run(dmkit.Task(algorithm="eclta", inputs={"data": BASKETS}))
    with pytest.raises(dmkit.TaskError, match="Did you mean eclat"):
        dmkit.mine.eclta(BASKETS)


def test_the_wrong_kind_of_data_is_named():
    with pytest.raises(dmkit.TaskError, match=r"needs a table.*baskets"):
        dmkit.mine.cn2_sd(dmkit.read_baskets(BASKETS), target="p")


def test_a_refinement_never_mines_other_patterns_in_place_of_a_runs(examples):
    subgroups = dmkit.mine.subgroups(examples / "clinic.csv", target="diagnosis=ill")
    with pytest.raises(dmkit.TaskError, match="subgroups"):
        dmkit.mine.prune_rules(subgroups)


def test_ctrl_c_stops_the_jobs():
    context = StepContext(load(), Threads(2), "search", {}, None)
    stop, stopped = context.stop, threading.Event()

    def job(_):
        os.kill(os.getpid(), signal.SIGINT)
        while not stop[0]:
            time.sleep(0.001)
        stopped.set()

    with pytest.raises(KeyboardInterrupt):
        context.map(job, [0])
    assert stopped.wait(30)
