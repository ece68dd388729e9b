"""`dmkit diff`."""

from pathlib import Path

import click

from dmkit.api.store import Store
from dmkit.cli import options, terminal
from dmkit.cli.results import give_table, print_changes


@click.command()
@click.argument("before", metavar="RUN")
@click.argument("after", metavar="RUN")
@options.table_output("patterns that differ")
@options.show
@options.store
def command(before: str, after: str, output: Path | None, show: int, store: Store) -> None:
    """Compare two runs: their data, settings, versions and patterns.

    RUN is an id, a unique prefix of one, a name, or `last`.
    """
    difference = store[before].diff(store[after])
    for line in difference.lines:
        terminal.show(line)
    if difference.same_result:
        terminal.show("The results are the same.")
    if output:
        give_table(difference.patterns, "patterns that differ", output, show)
    else:
        print_changes(difference, show)
