"""From a pattern that a user typed to a row of results."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dmkit.model import notation
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import DataError, TaskError, unknown
from dmkit.model.items import Item, Items
from dmkit.model.ragged import offsets_of

Finder = Callable[[str], Item | None]

MAX_CHARACTERS = 10_000
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"


class UnknownItem(DataError):
    def __init__(self, text: str) -> None:
        super().__init__(unknown("item", text, ()))
        self.text = text


class Sought(NamedTuple):
    """The items of each part as a list of events. A part that is not `nested` has just one."""

    parts: Mapping[str, list[list[Item]]]
    nested: Collection[str]

    def items(self, *parts: str) -> list[Item]:
        """Those of some parts, or of all."""
        chosen = (self.parts.get(name, []) for name in parts or self.parts)
        return [item for events in chosen for event in events for item in event]

    def row(self, items: Items) -> pl.DataFrame | None:
        """The pattern over a dictionary, or None if that lacks one of its items."""
        if not all(item.text in items.texts for item in self.items()):
            return None
        columns = {}
        for name, events in self.parts.items():
            codes = items.codes([item.text for item in self.items(name)])
            offsets = [offsets_of(np.array([len(event) for event in events], np.int64))]
            offsets += [np.array([0, len(events)])] if name in self.nested else []
            columns[name] = items.column(codes, *offsets)
        return pl.DataFrame(columns)

    def positions(self, frame: pl.DataFrame, items: Items) -> list[int]:
        """The rows of a frame of results that have this pattern."""
        if (row := self.row(items)) is None:
            return []
        physical = pl.all().to_physical()
        numbered = frame.select(row.columns).select(physical).with_row_index("position")
        return sorted(numbered.join(row.select(physical), row.columns, how="semi")["position"])


def nested_parts(schema: Mapping[str, Any]) -> list[str]:
    """The columns that hold lists of events."""
    lists = {name: dtype for name, dtype in schema.items() if isinstance(dtype, pl.List)}
    return [name for name, dtype in lists.items() if isinstance(dtype.inner, pl.List)]


def sought(written: str, form: str, nested: Collection[str], find: Finder) -> Sought:
    """Items may come in any order, and spaces round the marks may be left out.

    Text of another form is a TaskError. A name that `find` does not know is an UnknownItem.
    """
    if not isinstance(written, str) or not 0 < len(written.strip()) <= MAX_CHARACTERS:
        raise TaskError(f"A pattern is text of 1 to {MAX_CHARACTERS:,} characters.")
    with suppress(TaskError, UnknownItem):
        return _read(written, form, nested, find)
    return _read(re.sub(r'"[^"]*"|\s*(,|=>|->)\s*', _with_spaces, written), form, nested, find)


def _with_spaces(match: re.Match[str]) -> str:
    return {None: match[0], ",": ", "}.get(match[1], f" {match[1]} ")


def _read(written: str, form: str, nested: Collection[str], find: Finder) -> Sought:
    def item(text: str) -> Item:
        if (found := find(text)) is None:
            raise UnknownItem(text)
        return found

    texts = notation.parse(form, written)
    if any(len(events) > 1 and name not in nested for name, events in texts.items()):
        raise TaskError(f"{written[:200]!r} has an order in time, and these patterns have none.")
    parts = {
        name: [
            sorted(set(map(item, event)), key=lambda each: each.text)
            for event in events
            if event or name not in nested
        ]
        for name, events in texts.items()
    }
    return Sought(parts, nested)


def finder(items: Items, data: Dataset | None = None) -> Finder:
    """Knows a dictionary's items by text or by label, and then what else can hold in the data."""

    def find(text: str) -> Item | None:
        return next(filter(None, _candidates(text, items, data)), None)

    return find


def _candidates(text: str, items: Items, data: Dataset | None) -> Iterator[Item | None]:
    yield _named(text, items)
    if data is not None:
        yield _named(text, data.items)
    if isinstance(data, Table):
        yield from (_condition(text, column) for column in data.frame if column.name in text)
    elif data is not None and text.startswith("not ") and (token := _named(text[4:], data.items)):
        yield token._replace(negated=True, label=None, iri=None)


def _named(text: str, items: Items) -> Item | None:
    if len(exact := (items.texts == text).arg_true()):
        return items[exact[0]]
    own, label = items.texts, items.frame["label"]
    for names in (label, label + " [" + own + "]", own):
        for found in (names == text, names.str.to_lowercase() == text.lower()):
            if len(codes := found.arg_true()) == 1:
                return items[codes[0]]
    return None


def _condition(text: str, column: pl.Series) -> Item | None:
    name = re.escape(column.name)
    if column.dtype.is_numeric():
        forms = (
            rf"(?:(?P<lower>{_NUMBER}) *< *)?{name} *<= *(?P<upper>{_NUMBER})",
            rf"{name} *> *(?P<lower>{_NUMBER})",
        )
        for match in filter(None, (re.fullmatch(form, text) for form in forms)):
            bounds: Any = {end: float(value) for end, value in match.groupdict().items() if value}
            return Item(column.name, **bounds)
    test = re.fullmatch(rf"{name} *(!?)= *(.*)", text, re.DOTALL)
    if test and isinstance(column.dtype, pl.Enum) and test[2] in column.dtype.categories:
        return Item(column.name, test[2], negated=bool(test[1]))
    return None
