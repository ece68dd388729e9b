"""`dmkit tag`."""

import click

from dmkit.api.store import Store
from dmkit.cli import options


@click.command()
@click.argument("run")
@click.argument("tags", nargs=-1, required=True, metavar="TAG...")
@click.option("--remove", is_flag=True, help="Take the tags away.")
@options.store
def command(run: str, tags: tuple[str, ...], remove: bool, store: Store) -> None:
    """Tag a run, for `dmkit runs --tag` and for queries."""
    store.label(run, None, *(((), tags) if remove else (tags, ())))
