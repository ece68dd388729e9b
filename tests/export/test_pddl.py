"""An outside planner and dmkit's own agree, and `dmkit plan` writes what `dmkit run` runs."""

from pathlib import Path

import pytest
from pyperplan import grounding
from pyperplan.pddl.parser import Parser
from pyperplan.search import breadth_first_search

import dmkit
from dmkit.catalog.catalog import load

DATA = {
    "baskets": ("baskets.csv", {}),
    "partitions": ("baskets", {}),
    "log": ("shop.csv", {}),
    "undated log": ("shop.csv", {"time": "none"}),
    "table": ("clinic.csv", {}),
    "sequences": ([[["a"], ["b"]], [["a"], ["b", "c"]], [["c"]]], {}),
}
SETTINGS = [
    {},
    {"min_support": 0.3},
    {"target": "diagnosis"},
    {"min_support": 0.3, "top": 2, "prune": "redundant"},
    {"min_support": 0.3, "via": "apriori"},
    {"min_support": 0.3, "bins": 2, "split": "2024-07-01"},
]


@pytest.fixture(scope="module")
def solve():
    parser = Parser(None)
    parser.domInput = dmkit.export_ontology("pddl")
    domain = parser.parse_domain(read_from_file=False)

    def solution(problem):
        parser.probInput = problem
        found = breadth_first_search(grounding.ground(parser.parse_problem(domain, False)))
        return found and [action.name for action in found]

    return solution


@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize("goal", load().goals)
def test_pyperplan_solves_just_what_dmkit_does(goal, kind, solve, examples):
    data, reading = DATA[kind]
    data = examples / data if isinstance(data, str) else data
    for settings in (reading | each for each in SETTINGS):
        own = dmkit.plan(data, goal, **settings)[0]
        actions = solve(dmkit.pddl_problem(data, goal, **settings))
        assert bool(actions) == bool(own.task), (settings, own.reason, actions)
        # A plan knows the kind of the data, and not its columns.
        is_there = {"target": kind == "table", "split": kind == "log"}
        if actions and all(is_there.get(name, True) for name in settings):
            task = dmkit.task_from_plan(actions, data, goal, **settings)
            ran = [step.algorithm for step in dmkit.run(task).record.step.chain()]
            assert ran[::-1] == [each[1:-1] for each in actions if "supply" not in each]


def test_from_the_command_line_to_a_planner_and_back(cli, solve, examples):
    data, asked = examples / "clinic.csv", ("--goal", "subgroups", "--target", "diagnosis=ill")
    cli("ontology", "export", "--format", "pddl", "--data", data, "--problem", "p.pddl", *asked)
    Path("p.soln").write_text("\n".join(solve(Path("p.pddl").read_text())))
    cli("plan", data, *asked, "--from-plan", "p.soln", "-o", "task.ttl")
    assert len(dmkit.run("task.ttl"))


def test_a_plan_keeps_an_order_that_dmkit_would_not_choose(examples, tmp_path):
    steps = ["read-baskets", "fp-growth", "association-rules", "rank", "prune-rules"]
    settings = {"min_support": 0.05, "top": 9, "prune": "redundant", "measures": ["phi"]}
    task = dmkit.task_from_plan(
        map("({})".format, steps), examples / "baskets.csv", "rules", **settings
    )
    dmkit.write_tasks(task, tmp_path / "task.ttl")
    run = dmkit.run(tmp_path / "task.ttl")
    assert [step.algorithm for step in run.record.step.history()] == steps
    assert "phi" in run.to_polars()


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("", "no action"),
        ("(eclat)", "starts with read-baskets"),
        ("(read-baskets) (eclta)", "Did you mean eclat"),
        ("(read-baskets) (association-rules)", "needs itemsets, and gets baskets"),
        ("(read-baskets) (eclat)", "achieves rules"),
        ("(read-baskets) (eclat) (association-rules)", "value for min_support"),
    ],
)
def test_a_wrong_plan_is_refused(plan, message, examples):
    with pytest.raises(dmkit.TaskError, match=message):
        dmkit.task_from_plan(plan, examples / "baskets.csv", "rules")


def test_plan_lists_what_is_possible_and_what_is_lacking(examples):
    def first(goal, **settings):
        listed = dmkit.plan(examples / "clinic.csv", **settings)
        return next(each for each in listed if each.goal == goal)

    assert first("rules").steps == ("read-table", "itemize", "top-rules")
    assert "target" in first("subgroups").reason and "time" in first("trends").reason
    both = {"target": "diagnosis", "min_support": 0.2}
    assert first("subgroups", **both).task and first("itemsets", **both).task


def test_a_written_plan_is_what_mine_does(cli, examples):
    Path("my data.csv").write_bytes((examples / "shop.csv").read_bytes())
    Path("tasks").mkdir()
    listed = cli(
        "plan", "my data.csv", "--goal", "rules", "--min-support", "2%", "-o", "tasks/t.ttl"
    )
    assert "* read-log > eclat > association-rules" in listed.stdout
    assert (
        cli("run", "tasks/t.ttl").stdout
        == cli("mine", "rules", "my data.csv", "--min-support", "2%").stdout
    )
    assert "min_support" in cli("plan", "my data.csv", "--goal", "itemsets", code=1).stderr
    assert "gone.csv" in cli("plan", "gone.csv", code=1).stderr
