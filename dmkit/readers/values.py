"""Columns of cells as nominal values.

Every column of text becomes an Enum first. Trimming it, and parsing numbers and times, is then
work on its distinct values alone. Only a table's measurements, which hardly repeat, stay text.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate

import numpy as np
import polars as pl

from dmkit.model.errors import DataError

MARKERS = ("?", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "-", "–", "—", "--", ".")
"""What people write for a value that they lack, in lower case."""

_SAMPLE = 200
_INVISIBLE = {"\xa0": " ", "\u202f": " ", "\ufeff": "", "\u200b": ""}
_SPREADSHEET_ERROR = r"^#(N/A|NV|VALUE!|DIV/0!|REF!|NUM!|NAME\?|NULL!)$"


def tidied(texts: pl.Series) -> pl.Series:
    """Without spaces at the ends, and with spaces and accents each in one Unicode form."""
    if texts.str.contains(r"[^\x00-\x7f]").any():
        texts = texts.str.replace_many(_INVISIBLE).str.normalize("NFC")
    return texts.str.strip_chars()


def nominal(column: pl.Series, missing: Collection[str] = ()) -> pl.Series:
    """An Enum of the tidied values in use, ascending. Blank and `missing` values are null."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        raise DataError(f"Column {column.name!r} holds {column.dtype}, not single values.")
    distinct, codes = _factorized(column)
    texts = tidied(distinct)
    kept = texts.filter(~texts.is_in(["", *missing])).unique().sort()
    return texts.cast(pl.Enum(kept), strict=False).gather(codes).alias(column.name)


def nominals(columns: Sequence[pl.Series], missing: Collection[str] = ()) -> list[pl.Series]:
    """`nominal` for each of some columns of text, in one go."""
    texts = [pl.Series(dtype=pl.String), *(each.cast(pl.String) for each in columns)]
    pooled, starts = nominal(pl.concat(texts), missing), accumulate(map(len, texts))
    return [
        compacted(pooled.slice(start, len(column))).alias(column.name)
        for column, start in zip(columns, starts, strict=False)
    ]


def nominal_unless_measured(column: pl.Series, missing: Collection[str]) -> pl.Series:
    """`nominal`, or the same values as text if the first are mostly distinct numbers.

    A column that holds its own name is always nominal, so that repeated headers show.
    """
    if column.dtype == pl.String:
        sample = column.head(_SAMPLE).str.replace(",", ".").cast(pl.Float64, strict=False)
        if sample.n_unique() * 2 > _SAMPLE and not ((texts := tidied(column)) == column.name).any():
            return texts.set(texts.is_in(["", *missing]), None)
    return nominal(column, missing)


def categories(column: pl.Series) -> pl.Series:
    assert isinstance(column.dtype, pl.Enum)
    return column.dtype.categories


def spread(parsed: pl.Series, column: pl.Series) -> pl.Series:
    """From a value for each category of an Enum column to a value for each of its rows."""
    return parsed.gather(column.to_physical()).alias(column.name)


def compacted(column: pl.Series) -> pl.Series:
    """An Enum column without the categories that no row has."""
    texts, codes = categories(column), column.to_physical()
    is_used = np.zeros(len(texts), bool)
    is_used[(codes.drop_nulls() if codes.has_nulls() else codes).to_numpy()] = True
    if is_used.all():
        return column
    kept, places = texts.filter(is_used), np.cumsum(is_used, dtype=np.uint32) - is_used
    return kept.cast(pl.Enum(kept)).gather(pl.Series(places).gather(codes)).alias(column.name)


def is_marker(texts: pl.Series) -> pl.Series:
    return texts.str.to_lowercase().is_in(MARKERS) | texts.str.contains(_SPREADSHEET_ERROR)


def twins(column: pl.Series) -> list[str]:
    """Two values of an Enum column that differ only in letter case, if there are any."""
    texts = categories(column)
    folded = texts.str.to_lowercase()
    is_twin = folded.is_duplicated() & (texts.str.len_bytes() > 2)
    return texts.filter(folded == folded.filter(is_twin)[0])[:2].to_list() if is_twin.any() else []


def listing(names: Collection[str], most: int = 8) -> str:
    shown = ", ".join(name[:60] for name in list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def _factorized(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Texts, some of them null, and for each row the position of its own."""
    column = _as_text(column.fill_nan(None) if column.dtype.is_float() else column)
    coded = column.cast(pl.Categorical(pl.Categories.random())).rechunk()
    distinct = coded.unique().drop_nulls()
    places = distinct.to_physical().to_numpy()
    texts = pl.repeat(None, int(places.max(initial=0)) + 1, dtype=pl.String, eager=True)
    return texts.scatter(places, distinct.cast(pl.String)), coded.to_physical()


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return (column + 0.0).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Duration:
        return column.dt.to_string("polars")
    if column.dtype == pl.Datetime:
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return column.cast(pl.String)
