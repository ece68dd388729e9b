"""`dmkit replay`."""

from pathlib import Path

import click

from dmkit.api.store import Store
from dmkit.cli import options, terminal
from dmkit.cli.results import print_changes


@click.command()
@click.argument("run", metavar="RUN|FILE")
@options.data
@options.show
@options.threads
@options.store
def command(run: str, data: tuple[Path, ...], show: int, threads: int | None, store: Store) -> None:
    """Run again from the record alone, and tell what differs.

    The exit code is 0 if the same data gave the same result digest, and 1 if not. RUN is an id,
    a unique prefix of one, a name, or `last`. FILE is an export in RDF, or a crate.
    """
    replays = [each.replay(data, threads) for each in store.runs_in(run)]
    for replay in replays:
        for line in repr(replay).splitlines():
            terminal.show(line)
        print_changes(replay.difference, show)
    if not all(replays):
        raise click.exceptions.Exit(1)
