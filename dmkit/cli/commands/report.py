"""`dmkit report`."""

from pathlib import Path

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.terminal import say


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@click.option("-o", "--output", type=options.FILE, metavar="FILE.html", default="report.html")
@options.store
def command(runs: tuple[str, ...], output: Path, store: Store) -> None:
    """Write stored runs as one HTML page that works offline.

    RUN is an id, a unique prefix of one, or `last`.
    """
    from dmkit.api.reporting import write_report

    write_report([store[run] for run in runs], output)
    say(f"Wrote {output}.")
