"""`dmkit plan`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dmkit.cli import options
from dmkit.cli.any_setting import WithSettings
from dmkit.cli.results import refuse_to_overwrite
from dmkit.cli.terminal import say, show
from dmkit.model.errors import TaskError

if TYPE_CHECKING:
    from dmkit.api.planning import Workflow


@click.command(cls=WithSettings, options_metavar="[OPTIONS] [SETTINGS]")
@click.argument("data", type=options.FILE)
@click.option("--goal", metavar="GOAL", help="Plan for this goal or algorithm alone.")
@click.option(
    "--from-plan",
    type=click.File(errors="replace"),
    metavar="FILE",
    help="Follow a PDDL planner's solution for the goal.",
)
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    metavar="TASK.ttl",
    help="Write the chosen workflows as a file for `dmkit run`.",
)
@options.ontology
def command(
    data: Path,
    goal: str | None,
    from_plan: Any,
    output: Path | None,
    ontology: Path | None,
    settings: dict[str, Any],
) -> None:
    """List the workflows that the data allows, and what the others lack.

    SETTINGS are those of `dmkit mine`, such as --target or --min-support.
    """
    from dmkit.api import planning

    if from_plan and not (goal and output):
        raise click.UsageError("--from-plan needs --goal and -o.")
    if from_plan:
        actions = from_plan.read()
        tasks = [planning.task_from_plan(actions, data, str(goal), ontology=ontology, **settings)]
    else:
        workflows = planning.plan(data, goal, ontology=ontology, **settings)
        tasks = [each.task for each in workflows if each.task and each.is_chosen]
        if goal and not tasks:
            raise TaskError(workflows[0].reason)
        _show(workflows)
    if output:
        if not tasks:
            raise TaskError("No goal can be reached yet, so there is no task to write.")
        refuse_to_overwrite(output, data)
        planning.write_tasks(tasks, output)
        say(f"Wrote {', '.join(task.name for task in tasks)} to {output}, for `dmkit run`.")


def _show(workflows: list["Workflow"]) -> None:
    readings = dict.fromkeys((each.steps[0], each.data) for each in workflows if each.task)
    for reader, data in readings:
        show(f"{reader} gives {data}.")
    for goal, group in groupby(workflows, lambda each: each.goal):
        show()
        show(goal)
        for each in group:
            if each.task:
                show(f"  {'*' if each.is_chosen else '-'} {' > '.join(each.steps)}")
                show(f"      {each.reason}")
            else:
                show(f"  x {each.reason}")
    say(
        "* is the choice of `dmkit mine GOAL`: of those that fit, it has the highest priority. "
        "- is also possible, and x lacks something."
    )
