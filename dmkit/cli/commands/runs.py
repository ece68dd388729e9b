"""`dmkit runs`."""

from datetime import datetime

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.terminal import say, table


@click.command()
@options.store
def command(store: Store) -> None:
    """List the stored runs, oldest first."""
    rows = [
        (
            each["id"][:8],
            f"{datetime.fromisoformat(each['saved']).astimezone():%Y-%m-%d %H:%M}",
            each["algorithm"],
            each["patterns"],
            each["data"],
        )
        for each in store.summaries()
    ]
    if rows:
        table(["run", "saved", "algorithm", "patterns", "data"], rows, whole_in_pipe=True)
    else:
        say(f"There are no runs in {store.path}.")
