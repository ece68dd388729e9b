"""`dmkit name`."""

import click

from dmkit.api.store import Store
from dmkit.cli import options


@click.command()
@click.argument("run")
@click.argument("name")
@options.store
def command(run: str, name: str, store: Store) -> None:
    """Give a run a name, which can then stand for its id.

    An empty NAME takes the name away.
    """
    store.label(run, name)
