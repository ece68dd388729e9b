"""Patterns as text, and back.

A notation such as `{antecedent} => {consequent}` names a pattern's parts. Within a part, commas
stand between items and ` -> ` between events. An item that could be mistaken for any of this
stands in double quotes, with each quote of its own doubled.
"""

import re
from collections.abc import Sequence
from string import Formatter
from typing import Any

import polars as pl

from dmkit.model.errors import TaskError
from dmkit.model.items import Items

_BETWEEN_ITEMS = ", "
_BETWEEN_EVENTS = " -> "
_QUOTED = r'"(?:[^"]|"")*"'


def parts(notation: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(notation) if name]


def quoted(notation: str, texts: pl.Series) -> pl.Series:
    """Item texts as they stand in a pattern of this notation."""
    marks = "|".join(re.escape(mark.strip()).replace("\\ ", " ") for mark in _marks(notation))
    text = pl.first()
    unclear = text.str.contains(rf'^["\s]|\s$|^$|,(\s|$)|(^|\s)({marks})(\s|$)')
    wrapped = '"' + text.str.replace_all('"', '""', literal=True) + '"'
    return texts.to_frame().select(pl.when(unclear).then(wrapped).otherwise(text)).to_series()


def spelled(notation: str, schema: pl.Schema, words: pl.Series) -> pl.Expr:
    """Each row's pattern as text, with `words[code]` for each item."""
    pieces = []
    for literal, name, between, _ in Formatter().parse(notation):
        pieces.append(pl.lit(literal))
        if name:
            pieces.append(joined(pl.col(name), schema[name], words, between or _BETWEEN_ITEMS))
    return pl.concat_str(pieces)


def joined(column: pl.Expr, dtype: Any, words: pl.Series, between: str = _BETWEEN_ITEMS) -> pl.Expr:
    """A column of item lists, or of lists of them, as text."""
    if isinstance(dtype.inner, pl.List):
        events = column.list.eval(joined(pl.element(), dtype.inner, words, between))
        return events.list.join(_BETWEEN_EVENTS)
    looked_up = pl.element().to_physical().map_batches(words.gather, pl.String, is_elementwise=True)
    return column.list.eval(looked_up).list.join(between)


def text(notation: str, frame: pl.DataFrame, items: Items) -> pl.Series:
    words = quoted(notation, items.texts)
    return frame.select(pattern=spelled(notation, frame.schema, words)).to_series()


def parse(notation: str, written: str) -> dict[str, list[list[str]]]:
    """The item texts of each part, as a list of events. A part that is a set has one event.

    >>> parse("{antecedent} => {consequent}", 'tea, "nuts, salted" => milk')
    {'antecedent': [['tea', 'nuts, salted']], 'consequent': [['milk']]}
    """
    fields = [field for field in Formatter().parse(notation) if field[1]]
    signs = [literal.strip() for literal, *_ in fields[1:]]
    betweens = [(between or _BETWEEN_ITEMS).strip() for _, _, between, _ in fields]
    found: list[list[list[str]]] = [[[]]]
    for item, mark in _tokens(written, _marks(notation)):
        if item is not None:
            found[-1][-1].append(item)
        if mark == _BETWEEN_EVENTS.strip():
            found[-1].append([])
        elif len(found) <= len(signs) and mark == signs[len(found) - 1]:
            found.append([[]])
        elif mark not in ("", ",", betweens[len(found) - 1]):
            raise TaskError(f"{written[:200]!r} has a stray {mark!r}. Quote an item that holds it.")
    if len(found) != len(fields):
        raise TaskError(f"{written[:200]!r} does not have the form {notation!r}.")
    return dict(zip(parts(notation), found, strict=True))


def _marks(notation: str) -> list[str]:
    """What has a meaning of its own between spaces. A mark comes before its own prefixes."""
    pieces = [each for field in Formatter().parse(notation) for each in (field[0], field[2])]
    marks = {"=>", _BETWEEN_EVENTS.strip(), *(each.strip() for each in pieces if each)}
    return sorted(marks, reverse=True)


def _tokens(written: str, marks: Sequence[str]) -> list[tuple[str | None, str]]:
    """Each item, or None for a side that is empty, with the mark that follows it."""
    mark = rf"(,(?!\S)|(?<!\S)(?:{'|'.join(map(re.escape, marks))})(?!\S)|\Z)"
    in_quotes, next_mark = re.compile(rf"\s*+({_QUOTED})\s*+{mark}"), re.compile(mark)
    tokens: list[tuple[str | None, str]] = []
    start = 0
    while not tokens or tokens[-1][1]:
        if match := in_quotes.match(written, start):
            tokens.append((match[1][1:-1].replace('""', '"'), match[2]))
        else:
            match = next_mark.search(written, start)
            assert match is not None
            tokens.append((written[start : match.start()].strip() or None, match[1]))
        start = match.end()
    return tokens
