"""Runs groups of jobs and prints their table."""

import os
import sys
from itertools import groupby

import click

from benchmarks import table
from benchmarks.environments import python_of
from benchmarks.jobs import Job, group_names, jobs_of
from benchmarks.measuring import measure_apart


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(group_names()))
@click.option("--only", default="", help="Run the jobs whose name holds this text.")
@click.option("--scaling", is_flag=True, help="Also run dmkit on ten times the rows.")
@click.option("--install", is_flag=True, help="Install the peers and measure nothing.")
def main(groups: tuple[str, ...], only: str, scaling: bool, install: bool) -> None:
    """Time dmkit against its peers, on all groups of jobs or on those named."""
    if not install and not os.environ.get("DMKIT_PUBLIC_DATA"):
        raise click.UsageError("Set DMKIT_PUBLIC_DATA to the folder that holds data/.")
    chosen = [
        (group, index, job)
        for group in groups or group_names()
        for index, job in enumerate(jobs_of(group))
        if only in job.name
    ]
    if not chosen:
        raise click.UsageError(f"No job's name holds {only!r}.")
    for environment in {tool.environment for *_, job in chosen for tool in job.tools}:
        python_of(environment)
    if install:
        return
    click.echo(f"{table.setting(job for *_, job in chosen)}\n\n{table.HEADER}")
    disagreements: list[str] = []
    for _, series in groupby(chosen, lambda each: each[2].series):
        outcomes = []
        for group, index, job in series:
            outcomes.append(_outcome(group, index, job, scaling))
            click.echo(outcomes[-1].row())
            disagreements += outcomes[-1].disagreements()
        if mean := table.mean_row(outcomes):
            click.echo(mean)
    sys.exit("\n".join(disagreements) or None)


def _outcome(group: str, index: int, job: Job, scaling: bool) -> table.Outcome:
    pythons = [python_of(tool.environment) for tool in job.tools]
    measurements = [measure_apart(each, group, index, i, 1) for i, each in enumerate(pythons)]
    is_scaled = scaling and job.scales
    scaled = measure_apart(pythons[0], group, index, 0, table.SCALE) if is_scaled else None
    return table.Outcome(job, measurements, scaled)


if __name__ == "__main__":
    main()
