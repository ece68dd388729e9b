"""`dmkit import`."""

from pathlib import Path

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.terminal import say


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@options.data
@options.store
def command(files: tuple[Path, ...], data: tuple[Path, ...], store: Store) -> None:
    """Add exported runs to the store, under their own ids.

    FILE is an export in RDF, or a crate. With its data, a run can also be replayed and recounted.
    """
    for file in files:
        for run_id in store.import_file(file, data):
            say(f"Imported run {run_id[:8]} from {file} into {store.path}.")
