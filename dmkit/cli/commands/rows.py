"""`dmkit rows`."""

from pathlib import Path

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.results import give_table


@click.command()
@click.argument("run")
@click.argument("pattern")
@click.option("--exceptions", is_flag=True, help="The rows that hold only a rule's left side.")
@options.table_output("rows")
@options.show
@options.store
def command(
    run: str, pattern: str, exceptions: bool, output: Path | None, show: int, store: Store
) -> None:
    """Show the rows of a run's data that hold a pattern.

    RUN is an id, a unique prefix of one, a name, or `last`.
    """
    if run not in store and pattern in store:  # As `why` takes them.
        run, pattern = pattern, run
    give_table(store[run].rows(pattern, exceptions), "rows", output, show)
