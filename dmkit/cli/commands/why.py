"""`dmkit why`."""

import click

from dmkit.api.store import Store
from dmkit.cli import options, terminal


@click.command()
@click.argument("pattern")
@click.argument("run", required=False)
@click.option(
    "--show",
    type=click.IntRange(1),
    default=3,
    metavar="N",
    help="How many runs that found it to explain, and as many that did not. [default: 3]",
)
@options.store
def command(pattern: str, run: str | None, show: int, store: Store) -> None:
    """Trace a pattern to its runs, settings, data and counts.

    For a run that did not find it, the pattern is counted and the threshold that it missed is
    named. PATTERN has its items in any order, as in 'butter, bread => milk'. With RUN, only that
    run is asked.
    """
    if run and run not in store and pattern in store:  # As `rows` takes them.
        pattern, run = run, pattern
    answer = store[run].why(pattern) if run else store.why(pattern, show)
    for line in answer.lines():
        terminal.show(line)
