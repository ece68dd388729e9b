"""The values of a column as ordered periods."""

import re

import polars as pl

from dmkit.model.errors import DataError

MAX_PERIODS = 1_000
CALENDAR = ("year", "quarter", "month", "week", "day", "hour")

_LENGTHS = dict(zip(CALENDAR, ("1y", "1q", "1mo", "1w", "1d", "1h"), strict=True))
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_STAGES = "before pre old baseline early during mid after post new late"
_SEASONS = "spring summer autumn fall winter"
_PLACES = {
    spelling: place
    for words in (_MONTHS, _DAYS, _STAGES, _SEASONS)
    for place, word in enumerate(words.split(), 1)
    for spelling in (word, word[:3])
}


def starts_of(times: pl.Series, unit: str) -> pl.Series:
    """The start of the calendar period that each time falls in."""
    return times.dt.truncate(_LENGTHS[unit])


def ordered_periods(column: pl.Series) -> pl.Series:
    """An Enum in the order that people mean: by year, and then by number, month or name.

    >>> ordered_periods(pl.Series(["Q1 2025", "Q4 2024"])).dtype.categories.to_list()
    ['Q4 2024', 'Q1 2025']
    >>> ordered_periods(pl.Series(["after", "before"])).dtype.categories.to_list()
    ['before', 'after']
    """
    if column.dtype.is_nested():
        raise DataError(f"Column {column.name!r} holds lists, not periods.")
    texts = column.cast(pl.String)
    texts = texts.str.strip_suffix(".0") if column.dtype.is_float() else texts
    distinct = texts.drop_nulls().unique().sort()
    if len(distinct) > MAX_PERIODS:
        raise DataError(
            f"{column.name} has {len(distinct):,} values, and the most periods is {MAX_PERIODS:,}."
        )
    numbers = distinct.cast(pl.Float64, strict=False)
    order = sorted(distinct, key=_key) if numbers.has_nulls() else distinct[numbers.arg_sort()]
    return texts.cast(pl.Enum(order)).alias("period")


def _key(label: str) -> tuple[list[str], list[tuple[float, str]]]:
    words = re.findall(r"[0-9]+|[^\W0-9_]+", label.lower())
    years = [word for word in words if re.fullmatch(r"(19|20)[0-9][0-9]", word)]
    places = (float(w) if w.isascii() and w.isdigit() else _PLACES.get(w) for w in words)
    return years, [(0, w) if at is None else (at, "") for w, at in zip(words, places, strict=True)]
