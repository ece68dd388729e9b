"""`dmkit apply`."""

from pathlib import Path
from typing import Any

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.results import deliver, give_table, refuse_to_overwrite
from dmkit.export.files import TABLES, writer_for


@click.command()
@click.argument("run")
@click.argument("data")
@click.option("--rules", is_flag=True, help="Give a classifier's rules, not its predictions.")
@options.output()
@options.show
@options.recording
def command(
    run: str, data: str, rules: bool, output: Path | None, show: int, store: Store, **recording: Any
) -> None:
    """Count a run's patterns on new data, or predict with a classifier, as a new run.

    RUN is an id, a unique prefix of one, a name, or `last`. DATA is a file, which is read as the
    run's own data was, or a stored run. A classifier's predictions are printed, or written to a
    .csv, .parquet or .json file.
    """
    if output:
        writer_for(output)
        refuse_to_overwrite(output, Path(data))
    result = store[run].apply(options.data_of(data, store))
    if rules or not result.can("predict") or (output and output.suffix.lower() not in TABLES):
        return deliver(result, output, show, store, **recording)
    try:
        deliver(result, None, 0, store, **recording)
    finally:
        give_table(result.predict(result.record.data), "predictions", output, show)
