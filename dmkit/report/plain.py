"""Lays out plain text to the width of the terminal."""

import math
import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from numbers import Number
from typing import Any

from rich.cells import cell_len

from dmkit.report.cells import cell, visible

_GAP = "  "
_NARROWEST = 22
_SHORT = 10
_BETWEEN_ITEMS = re.compile(r"(?<=[,;]) | (?=[=-]> |\| )")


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


def tabulated(
    header: Sequence[str], rows: Iterable[Sequence[Any]], is_whole: bool = False
) -> tuple[str, Iterator[str]]:
    """A heading and rows, as wide as the terminal at most unless they are to stay whole.

    Numbers stay on one line, and text folds. Where the columns cannot stand side by side, each
    row is a paragraph and the heading is empty.
    """
    rows = list(rows)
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
            return "", _paragraphs(header, texts)
        widths[max(foldable, key=widths.__getitem__)] -= 1
    return _lines(titles, widths, numeric), (_lines(row, widths, numeric) for row in texts)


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
        # An item that fits on a line stays whole. No visible text holds a zero character.
        pieces = _BETWEEN_ITEMS.split(text)
        tied = " ".join(p.replace(" ", "\0") if len(p) < characters else p for p in pieces)
        lines = textwrap.wrap(tied, characters, subsequent_indent=indent, break_on_hyphens=False)
        lines = [line.replace("\0", " ") for line in lines]
        if all(cell_len(line) <= width for line in lines):
            break
    return lines


def _paragraphs(header: Sequence[str], texts: Sequence[Sequence[str]]) -> Iterator[str]:
    for first, *rest in texts:
        yield wrapped(first)
        facts = (f"{name}={text}" for name, text in zip(header[1:], rest, strict=True) if text)
        yield wrapped("    " + _GAP.join(facts))
