"""Writes to the terminal. A user's text is never taken for markup or for a control code."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from dmkit.report.cells import visible
from dmkit.report.plain import tabulated, wrapped


def say(text: str, wrap: bool = True) -> None:
    """A note, on standard error."""
    click.echo(wrapped(text) if wrap else visible(text), err=True)


def show(text: str = "") -> None:
    """A result, on standard output."""
    click.echo(wrapped(text))


def table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], whole_in_pipe: bool = False
) -> None:
    heading, lines = tabulated(header, rows, whole_in_pipe and not sys.stdout.isatty())
    if heading:
        click.secho(heading, bold=True)
    for line in lines:
        click.echo(line)
