"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $12, 40%, (3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import Self

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.errors import DataError
from dmkit.readers.values import categories, is_marker, spread

_UNIT = r"[\s']*[\p{Sc}%]\s*"
_GAP = r"\s'’"
_UNGROUPED = r"^-?[0-9]+([.,]([0-9]{1,2}|[0-9]{4,}))?$"
_NUMERAL = r"^[\d\p{Sc}%(+−–,.-][^\p{L}]*([eE][-+]?\d+)?$"
_POINT_OR_GROUP = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_CODE = r"^0\d+$|^\d{16,}$"
"""Digits that a number would not keep: leading zeros, or more than a double holds."""


def parsed(texts: pl.Series, mark: str) -> pl.Series:
    """Each text as a number with this decimal mark, or null."""
    pointed = texts if mark == "." else texts.str.replace_many([",", "."], [".", ","])
    numbers = pointed.cast(pl.Float64, strict=False)
    # Most numbers are plain, and are spared the patterns for all the other forms.
    others = (~texts.str.contains(_UNGROUPED)).arg_true()
    return numbers.scatter(others, _in_any_form(texts[others], mark)) if len(others) else numbers


def _in_any_form(texts: pl.Series, mark: str) -> pl.Series:
    group = "." if mark == "," else ","
    whole = rf"(\d+|[1-9]\d{{0,2}}((\{group}\d\d)*\{group}\d{{3}}|[{_GAP}]\d{{3}})+)"
    shape = rf"^[-+]?({whole}(\{mark}\d*)?|\{mark}\d+)([eE][-+]?\d+)?$"
    bare = pl.first().str.replace(_UNIT, "").str.replace("^[−–]", "-")
    signed = bare.str.replace(r"^\((.+)\)$|^(.*\d)-$", "-$1$2")
    plain = signed.str.extract(shape, 0).str.replace_all(rf"[\{group}{_GAP}]", "")
    number = plain.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return texts.to_frame().select(number).to_series()


def _readings(texts: pl.Series) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each text as a number under each decimal mark, or NaN; and which mark a missing value."""
    plain = texts.cast(pl.Float64, strict=False).to_numpy(writable=True)
    markers = np.isnan(plain)
    others = np.flatnonzero(markers)
    markers[others] = is_marker(texts[others]).fill_null(True).to_numpy()
    odd = others[_matches(texts[others], _NUMERAL) & ~markers[others]]
    has_point = _matches(texts, r"\.")
    readings = {".": plain, ",": np.where(has_point, np.nan, plain)}
    grouped = np.flatnonzero(_matches(texts, _POINT_OR_GROUP))
    for mark, places in (".", odd), (",", np.concatenate([odd, grouped])):
        if len(places):
            readings[mark][places] = parsed(texts[places], mark).to_numpy()
    return readings, markers


def _matches(texts: pl.Series, pattern: str) -> np.ndarray:
    return texts.str.contains(pattern).fill_null(False).to_numpy()


@dataclass(frozen=True)
class Numerals:
    """A column, and its texts as numbers under each decimal mark. An Enum has each text once."""

    column: pl.Series
    texts: pl.Series
    readings: dict[str, np.ndarray]
    markers: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[pl.Series]) -> list[Self]:
        """All texts are parsed in one go, since a table may have thousands of short columns."""
        if not columns:
            return []
        texts = [categories(each) if each.dtype == pl.Enum else each for each in columns]
        pooled = pl.concat(texts, rechunk=True)
        (readings, markers), codes = _readings(pooled), _matches(pooled, _CODE)
        parts = starmap(slice, pairwise(accumulate(map(len, texts), initial=0)))
        return [
            cls(column, own, {m: readings[m][part] for m in readings}, markers[part], codes[part])
            for column, own, part in zip(columns, texts, parts, strict=True)
        ]

    def strays(self, mark: str) -> pl.Series:
        """The values that are neither a number nor a marker of a missing one."""
        return self.texts.filter(np.isnan(self.readings[mark]) & ~self.markers)

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks under which the column is numeric."""
        if self.markers.all():
            return []
        return [mark for mark in self.readings if self.strays(mark).is_empty()]

    @property
    def doubtful(self) -> pl.Series:
        """The values, such as 1,234, that each mark makes a different number."""
        differs = self.readings["."] != self.readings[","]
        return self.texts.filter(differs & ~self.markers & (len(self.marks) == 2))

    def numbers(self, mark: str) -> pl.Series:
        numbers = pl.Series(self.column.name, self.readings[mark], nan_to_null=True)
        return numbers if self.texts is self.column else spread(numbers, self.column)


@dataclass(frozen=True)
class Locale:
    """What settles a column's decimal mark: the user, other columns, and last the delimiter."""

    given: str | None
    evident: frozenset[str]
    delimiter: str | None

    def mark(self, context: Context, numerals: Numerals) -> str:
        marks, name = numerals.marks, numerals.column.name
        if self.given or len(marks) < 2 or numerals.doubtful.is_empty():
            return self.given or next(iter(marks), ".")
        example = str(numerals.doubtful.min())
        if len(self.evident) == 1:
            (mark,) = self.evident
        elif self.delimiter == "," or ("." in example and self.delimiter != ";"):
            mark = "."
        else:
            raise DataError(
                f"{example!r} in column {name!r} could have decimals or thousands. "
                "Name the decimal mark with --decimal-mark . or --decimal-mark ,"
            )
        if (mark, "," in example) != (".", False):
            number = parsed(pl.Series([example]), mark)[0]
            context.note(f"Read {example} in {name} as {number:g}; decimal_mark changes that.")
        return mark


def evident_marks(columns: list[Numerals]) -> frozenset[str]:
    return frozenset(marks[0] for each in columns if len(marks := each.marks) == 1)
