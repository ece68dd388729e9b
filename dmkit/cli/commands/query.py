"""`dmkit query`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from dmkit.api.store import Store
from dmkit.cli import options
from dmkit.cli.terminal import say, show, table, visible
from dmkit.model.vocabulary import PREFIXES


@click.command()
@click.argument("query", required=False)
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")
@click.option(
    "--with",
    "beside",
    type=options.FILE,
    multiple=True,
    metavar="FILE",
    help="An RDF file of your own, to query beside the runs.",
)
@options.store
def command(query: str | None, form: str, beside: tuple[Path, ...], store: Store) -> None:
    """Ask all stored runs and the ontology with SPARQL.

    QUERY is SPARQL text, a file, or the name of a query. Without it, the names are listed.
    The usual prefixes need no declaration.
    """
    if query is None:
        from dmkit.store.sparql import named_purposes

        return table(["query", "finds"], named_purposes().items())
    if not len(store):
        say(f"There are no runs in {store.path}, so only the ontology answers.")
    with _interruptible():
        if form == "json":
            return click.echo(store.ask(lambda database: _json(database, query), *beside))
        result = store.query(query, *beside)
    if isinstance(result, bool):
        show(str(result).lower())
    elif form == "csv":
        from dmkit.export.tables import inert

        text = inert(result).write_csv()
        click.echo(
            "\n".join(map(visible, text.split("\n"))) if sys.stdout.isatty() else text.encode(),
            nl=False,
        )
    else:
        rows = ([_shortened(value) for value in row] for row in result.iter_rows())
        table(result.columns, rows, whole_in_pipe=True)


def _json(database: Any, query: str) -> bytes:
    """SPARQL's own JSON for results, and JSON-LD for triples."""
    from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat

    from dmkit.graphs.querying import evaluating, solutions
    from dmkit.store.sparql import query_text

    result = solutions(database, query_text(query))
    syntax: Any = RdfFormat.JSON_LD if isinstance(result, QueryTriples) else QueryResultsFormat.JSON
    with evaluating():
        return result.serialize(format=syntax)


def _shortened(value: Any) -> Any:
    if isinstance(value, float):  # It may be a bound or a setting, which three digits would bend.
        return Decimal(f"{value:.8g}")
    for prefix, namespace in PREFIXES.items():
        if isinstance(value, str) and value.startswith(namespace):
            return f"{prefix}:{value.removeprefix(namespace)}"
    return value


@contextmanager
def _interruptible() -> Iterator[None]:
    """Oxigraph does not return to Python during a query, so Ctrl-C must end the process."""
    import polars  # noqa: F401  Importing it later would put its own handler in place of this one.

    before = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
