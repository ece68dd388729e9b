"""`dmkit show`."""

import click

from dmkit.api.store import Store
from dmkit.cli import options, terminal
from dmkit.cli.results import print_best, tell_steps


@click.command()
@click.argument("run")
@options.show
@options.store
def command(run: str, show: int, store: Store) -> None:
    """Show a run's steps, settings and best patterns.

    RUN is an id, a unique prefix of one, a name, or `last`.
    """
    result = store[run]
    step = result.record.step
    terminal.show(f"Run {step.id}, {step.ended.astimezone():%Y-%m-%d %H:%M}, dmkit {step.version}")
    for file in (file for each in step.history() for file in each.files):
        terminal.show(f"{file.name}: {file.size:,} bytes, SHA-256 {file.sha256}")
    tell_steps(result, terminal.show)
    terminal.show()
    print_best(result, show)
