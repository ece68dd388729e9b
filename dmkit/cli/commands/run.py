"""`dmkit run`."""

from pathlib import Path
from typing import Any

import click

from dmkit.cli import options
from dmkit.cli.results import perform, refuse_to_overwrite


@click.command()
@click.argument("task", type=options.FILE)
@options.running
def command(task: Path, **given: Any) -> None:
    """Run the Tasks that are described in Turtle, RDF/XML or JSON-LD."""
    from dmkit.catalog.catalog import load
    from dmkit.rdf.tasks import read_tasks

    if given["output"]:
        refuse_to_overwrite(given["output"], task)
    tasks = read_tasks(task, load())
    perform(tasks if len(tasks) > 1 else tasks[0], **given)
