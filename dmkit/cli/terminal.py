"""Writes to the terminal. A user's text is never taken for markup or for a control code."""

import math
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from numbers import Number
from typing import Any

import click
from rich.cells import cell_len

from dmkit.report.cells import cell, visible

_GAP = "  "
_NARROWEST = 22
_SHORT = 10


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


def table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], whole_in_pipe: bool = False
) -> None:
    """A table as wide as the terminal at most. Numbers stay on one line, and text folds.

    Where the columns cannot stand side by side, each row is a paragraph.
    """
    rows = list(rows)
    is_whole = whole_in_pipe and not sys.stdout.isatty()
    room = math.inf if is_whole else shutil.get_terminal_size().columns
    numeric = [all(isinstance(row[i], Number | None) for row in rows) for i in range(len(header))]
    texts = [[cell(value) for value in row] for row in rows]
    titles = [
        visible(name if is_whole or len(name) <= _SHORT else name.replace("_", " "))
        for name in header
    ]
    widths = [
        max(
            map(cell_len, [*(row[i] for row in texts), *(title.split() if numeric[i] else [title])])
        )
        for i, title in enumerate(titles)
    ]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > room:
        foldable = [i for i, width in enumerate(widths) if not numeric[i] and width > _NARROWEST]
        if not foldable:
            return _paragraphs(header, texts)
        widths[max(foldable, key=widths.__getitem__)] -= 1
    click.secho(_lines(titles, widths, numeric), bold=True)
    for row in texts:
        click.echo(_lines(row, widths, numeric))


def _lines(row: Sequence[str], widths: Sequence[int], numeric: Sequence[bool]) -> str:
    def padded(text: str, width: int, to_right: bool) -> str:
        space = " " * (width - cell_len(text))
        return space + text if to_right else text + space

    folded = zip_longest(*map(_folded, row, widths, numeric), fillvalue="")
    return "\n".join(_GAP.join(map(padded, line, widths, numeric)).rstrip() for line in folded)


def _folded(text: str, width: int, is_number: bool) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    indent = "" if is_number else " "
    # textwrap counts characters, and some take two cells.
    for characters in range(width, width // 2 - 1, -1):
        lines = textwrap.wrap(text, characters, subsequent_indent=indent, break_on_hyphens=False)
        if all(cell_len(line) <= width for line in lines):
            break
    return lines


def _paragraphs(header: Sequence[str], texts: Sequence[Sequence[str]]) -> None:
    for first, *rest in texts:
        show(first)
        facts = (f"{name}={text}" for name, text in zip(header[1:], rest, strict=True) if text)
        show("    " + _GAP.join(facts))
