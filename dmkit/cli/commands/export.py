"""`dmkit export`."""

from pathlib import Path

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.results import write


@click.command()
@click.argument("run")
@options.output(required=True)
@options.store
def command(run: str, output: Path, store: Store) -> None:
    """Write a stored run to a file.

    RUN is an id, a unique prefix of one, or `last`.
    """
    write(store[run], output)
