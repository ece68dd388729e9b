"""`dmkit export`."""

from pathlib import Path

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.results import write
from dmkit.cli.terminal import say


@click.command()
@click.argument("run")
@options.output()
@click.option("--with-data", is_flag=True, help="Put the encoded data in a crate (.zip) too.")
@click.option("--to", metavar="URL", help="Add the run to a Graph Store Protocol server.")
@click.option("--graph", metavar="IRI", help="The graph to add it to. [default: the default graph]")
@options.store
def command(
    run: str, output: Path | None, with_data: bool, to: str | None, graph: str | None, store: Store
) -> None:
    """Write a stored run to a file, or send it to a triple store.

    RUN is an id, a unique prefix of one, a name, or `last`.
    """
    if not output and not to:
        raise click.UsageError("Give -o FILE or --to URL.")
    if (with_data and not output) or (graph and not to):
        raise click.UsageError("--with-data goes with -o FILE.zip, and --graph with --to.")
    result = store[run]
    if output:
        write(result, output, **({"with_data": True} if with_data else {}))
    if to:
        say(f"Sent {result.extent} to {result.send(to, graph)}", wrap=False)
