"""`dmkit rm`."""

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.terminal import say


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@options.store
def command(runs: tuple[str, ...], store: Store) -> None:
    """Delete runs, and the data sets that no other run has.

    RUN is an id, a unique prefix of one, a name, or `last`.
    """
    # All are found before any is deleted, so that a slip in one deletes none.
    for run_id in dict.fromkeys([store.id_of(run) for run in runs]):
        say(f"Removed run {store.remove(run_id)[:8]} from {store.path}.")
