"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $12, 40%, (3)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from dmkit.model.contract import Context
from dmkit.model.errors import DataError
from dmkit.readers.values import categories, is_marker, spread

_UNIT = r"[\s']*[\p{Sc}%]\s*"
_GAP = r"\s'’"
_UNGROUPED = r"^-?[0-9]+([.,]([0-9]{1,2}|[0-9]{4,}))?$"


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


@dataclass(frozen=True)
class Numerals:
    """A column, and its texts as numbers under each decimal mark. An Enum has each text once."""

    column: pl.Series
    texts: pl.Series
    readings: dict[str, pl.Series]
    markers: pl.Series

    @classmethod
    def of(cls, column: pl.Series) -> Self:
        texts = categories(column) if isinstance(column.dtype, pl.Enum) else column
        plain = texts.cast(pl.Float64, strict=False).fill_nan(None)
        markers, odd = plain.is_null(), texts[:0]
        if plain.has_nulls():
            places = markers.arg_true()
            markers = markers.scatter(places, is_marker(texts[places]).fill_null(True))
            odd = texts.filter(plain.is_null() & ~markers)
        if len(odd) and odd.str.contains(r"^[\d\p{Sc}(+−–,.-][^\p{L}]*([eE][-+]?\d+)?$").any():
            readings = {mark: parsed(texts, mark) for mark in ".,"}
        else:
            readings = {".": plain, ",": plain.set(texts.str.contains(".", literal=True), None)}
            if len(grouped := texts.str.contains(r"^[-+]?[1-9]\d{0,2}\.\d{3}$").arg_true()):
                readings[","] = readings[","].scatter(grouped, parsed(texts[grouped], ","))
        return cls(column, texts, readings, markers)

    def strays(self, mark: str) -> pl.Series:
        """The values that are neither a number nor a marker of a missing one."""
        return self._strays[mark]

    @cached_property
    def _strays(self) -> dict[str, pl.Series]:
        is_value = ~self.markers
        return {
            mark: self.texts.filter(each.is_null() & is_value)
            for mark, each in self.readings.items()
        }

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
        return self.texts.filter(differs & (len(self.marks) == 2))

    def numbers(self, mark: str) -> pl.Series:
        numbers = self.readings[mark]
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
