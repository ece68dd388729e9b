"""Writes to the terminal. A user's text is never taken for markup or for a control code."""

import math
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import click

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_UNLIMITED = 1_000_000


def visible(text: str) -> str:
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def wrapped(text: str) -> str:
    indent = " " * (len(text) - len(text.lstrip(" ")) + 2)
    width = shutil.get_terminal_size().columns
    return textwrap.fill(
        visible(text),
        width,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )


def say(text: str, wrap: bool = True) -> None:
    """A note, on standard error."""
    click.echo(wrapped(text) if wrap else visible(text), err=True)


def show(text: str = "") -> None:
    """A result, on standard output."""
    click.echo(wrapped(text))


def cell(value: Any) -> str:
    """A value for a table, where a fraction has about three significant digits."""
    if not isinstance(value, float):
        return "" if value is None else visible(str(value))
    if not math.isfinite(value) or value == 0:
        return f"{value:g}"
    return f"{value:.0f}" if 100 <= abs(value) < 1e7 else f"{value:#.3g}"


def table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], whole_in_pipe: bool = False
) -> None:
    """A table as wide as the terminal at most. Numbers stay on one line, and text folds."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    is_piped = whole_in_pipe and not sys.stdout.isatty()
    width = _UNLIMITED if is_piped else shutil.get_terminal_size().columns
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for place, name in enumerate(header):
        is_number = all(isinstance(row[place], int | float | None) for row in rows) and bool(rows)
        title = name.replace("_", "\n") if is_number and len(name) > 10 and not is_piped else name
        justify: Any = "right" if is_number else "left"
        grid.add_column(Text(title), justify=justify, no_wrap=is_number, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(cell(value)) for value in row))
    console = Console(width=width, highlight=False)
    with console.capture() as captured:
        console.print(grid)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
