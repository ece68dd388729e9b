"""Options that several commands share, and those that come from the ontology."""

import csv
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dmkit.api.store import Store

if TYPE_CHECKING:
    from dmkit.catalog.terms import Use

FILE = click.Path(path_type=Path)

store = click.option(
    "--store",
    metavar="DIR",
    callback=lambda context, option, path: Store(path),
    help="The folder of runs. [default: $DMKIT_STORE, or .dmkit]",
)
show = click.option(
    "--show",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help="How many patterns to print. [default: 20]",
)
ontology = click.option(
    "--ontology", type=FILE, metavar="FILE", help="A Turtle file with measures of your own."
)
threads = click.option("--threads", type=int, metavar="N", help="[default: one for each core]")
data = click.option(
    "--data",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help="A file that the run read. Repeat the option if it read several.",
)


def output(required: bool = False) -> Callable[..., Any]:
    from dmkit.export.files import WRITERS

    text = f"Write all patterns to a file: {' '.join(WRITERS)}"
    return click.option("-o", "--output", type=FILE, metavar="FILE", required=required, help=text)


def table_output(what: str) -> Callable[..., Any]:
    from dmkit.export.files import TABLES

    text = f"Write all {what} to a file: {' '.join(TABLES)}"
    return click.option("-o", "--output", type=FILE, metavar="FILE", help=text)


def recording(command: Any) -> Any:
    """The options that say where a run is kept, and under what."""
    no_store = click.option("--no-store", is_flag=True, help="Do not record the run.")
    name = click.option("--name", metavar="NAME", help="A name that can stand for the run's id.")
    tags = click.option("--tag", "tags", multiple=True, metavar="TAG", help="A tag for the run.")
    return store(no_store(name(tags(command))))


def data_of(text: str, store: Store) -> Any:
    """A file, or where there is no such file, a stored run. A dash is standard input."""
    if text == "-":
        return Path("/dev/stdin")
    return store[text] if not os.path.lexists(text) and store.may_mean(text) else Path(text)


def running(command: Any) -> Any:
    """The options of a command that makes a run."""
    scheduler = click.option(
        "--scheduler", "client", metavar="ADDRESS", help="Search on the workers of a Dask cluster."
    )
    for option in (output(), show, recording, ontology, threads, scheduler):
        command = option(command)
    return command


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def setting(use: "Use") -> click.Option:
    """The option for a parameter. It only collects text: the catalog checks the value."""
    from dmkit.catalog.catalog import load
    from dmkit.catalog.describing import explained

    parameter, text = use.parameter, explained(use)
    name = flag(parameter.name)
    if parameter.datatype == "boolean":
        return click.Option([f"{name}/--no-{name[2:]}"], default=None, help=text)
    if parameter.many and load().graph.value(parameter.iri, "dm:holdsCommas"):
        return click.Option([name], multiple=True, callback=_whole, metavar="TEXT", help=text)
    if parameter.many:
        return click.Option([name], multiple=True, callback=_listed, metavar="A,B", help=text)
    metavar = {"decimal": "X", "integer": "N", "string": "TEXT"}.get(parameter.datatype, "NAME")
    # Free text may hold a comma, so it is swept only by repeating the option.
    is_free = parameter.datatype == "string" and not any(map(str.isalpha, parameter.choices))
    callback = partial(_swept, is_free)
    return click.Option([name], multiple=True, callback=callback, metavar=metavar, help=text)


def _whole(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    return list(texts) or None


def _swept(
    is_free: bool, context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> Any:
    values = [value for text in texts for value in ([text] if is_free else text.split(","))]
    return values if len(values) > 1 else next(iter(values), None)


def _listed(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    """Commas outside parentheses part the values, as in CSV, and the option may be repeated."""
    # No argument can hold a zero character, so it stands in for the commas that are to stay.
    hidden = (re.sub(r"\([^()]*\)", lambda m: m[0].replace(",", "\0"), text) for text in texts)
    rows = csv.reader(hidden, skipinitialspace=True)
    try:
        return [value.replace("\0", ",") for row in rows for value in row] or None
    except csv.Error:
        raise click.BadParameter("put a value that holds a line break in double quotes") from None
