"""Times as people write them."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from dmkit.model.errors import DataError
from dmkit.readers.values import categories, is_marker, nominal, spread

TIME = pl.Datetime("us")
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[aApP]\.?[mM]\.?)?"

_PARTS = (
    r"^(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?(?<day>.*?)"
    rf"(?:(?:T|,?\s+(?:at )?)(?<clock>{CLOCK})\s*(?:Z|UTC|GMT)?(?<zone>[-+]\d\d(?::?\d\d)?)?)?$"
)
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f%p", "%I:%M%p")
# The shape of a day, once its separators are single spaces, and its format.
_PLAIN_DAYS = {
    r"^\d{4} \d\d? \d\d?$": "%Y %m %d",
    r"^(19|20)\d{6}$": "%Y%m%d",
    r"^\d{4} \d\d?$": "%Y %m",
    r"^\d\d? \p{L}+ \d{4}$": "%d %B %Y",
    r"^\d\d? \p{L}+ \d\d$": "%d %B %y",
    r"^\p{L}+ \d\d? \d{4}$": "%B %d %Y",
    r"^\d{4} \p{L}+ \d\d?$": "%Y %B %d",
    r"^\p{L}+ \d{4}$": "%B %Y",
}
_ORDERS = {"day-first": "%d %m", "month-first": "%m %d"}
# Where a count starts, and the microseconds in its unit.
_COUNTS = {
    "seconds": (datetime(1970, 1, 1), 10**6),
    "milliseconds": (datetime(1970, 1, 1), 10**3),
    "days": (datetime(1970, 1, 1), 86_400 * 10**6),
    "excel": (datetime(1899, 12, 30), 86_400 * 10**6),
}
_EVIDENT_COUNTS = {
    "excel": r"^[2-5]\d{4}([.,]\d+)?$",
    "seconds": r"^\d{9,10}(\.\d+)?$",
    "milliseconds": r"^\d{12,13}$",
}
_LATEST = 250 * 10**15  # In microseconds: about the year 9900.


def times(column: pl.Series, time_format: str | None) -> pl.Series:
    """A column as times without a zone. One that states its offset becomes UTC."""
    if column.dtype in (pl.Date, pl.Datetime):
        stamps = column.cast(TIME) if column.dtype == pl.Date else column
        return stamps.dt.replace_time_zone(None).cast(TIME)
    column = column if isinstance(column.dtype, pl.Enum) else nominal(column)
    texts = categories(column).alias(column.name)
    texts = texts.set(is_marker(texts), None)
    readings = list(_readings(texts, time_format))
    whole = [each for each in readings if each.null_count() == texts.null_count()]
    if not whole:
        best = min(readings, key=pl.Series.null_count)
        stray = texts.filter(best.is_null()).drop_nulls()[0]
        raise DataError(
            f"{stray[:80]!r} in column {column.name!r} is not a time"
            f"{f' of the form {time_format}' if time_format else ''}. --time-format takes a "
            f"pattern such as '%d/%m/%Y %H:%M', or one of {', '.join([*_ORDERS, *_COUNTS])}."
        )
    if not whole[0].equals(whole[-1]):
        raise DataError(
            f"{texts.filter(whole[0] != whole[-1])[0]!r} in column {column.name!r} could have the "
            "day or the month first. Say which with --time-format day-first or month-first."
        )
    return spread(whole[0], column)


def _readings(texts: pl.Series, time_format: str | None) -> Iterator[pl.Series]:
    """The texts as times, in each way that they could be meant. What does not fit is null."""
    evident = (name for name, shape in _EVIDENT_COUNTS.items() if texts.str.contains(shape).all())
    time_format = time_format or next(evident, None)
    if time_format in _COUNTS:
        start, unit = _COUNTS[time_format]
        elapsed = pl.first().str.replace(",", ".").cast(pl.Float64, strict=False) * unit
        rounded = pl.when(elapsed.abs() < _LATEST).then((elapsed / 1000).round() * 1000)
        yield _evaluated(texts, pl.lit(start) + rounded.cast(pl.Int64).cast(pl.Duration("us")))
    elif time_format and time_format not in _ORDERS:
        yield _formatted(texts, time_format)
    elif texts.str.contains(r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$").all():
        yield _formatted(texts, "%Y-%m-%d %H:%M:%S")
    elif texts.str.contains(r"^(19|20)\d\d$").all():
        yield _formatted(texts, "%Y")
    else:
        yield from _freely(texts, [time_format] if time_format else list(_ORDERS))


def _formatted(texts: pl.Series, pattern: str) -> pl.Series:
    try:
        stamps = texts.str.to_datetime(pattern.replace(".%f", "%.f"), time_unit="us", strict=False)
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise DataError(f"The time format {pattern!r} cannot be used: {cause}") from None
    return stamps.dt.replace_time_zone(None)


def _freely(texts: pl.Series, orders: list[str]) -> Iterator[pl.Series]:
    parts = texts.str.extract_groups(_PARTS).struct.unnest()
    clock = pl.col("clock").str.replace_all(r"\s|\.(\D|$)", "$1").str.replace(",", ".")
    clocks = pl.coalesce(clock.fill_null("0:00").str.to_time(f, strict=False) for f in _CLOCKS)
    zone = pl.col("zone").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64, strict=False)
    minutes = zone.sign() * (zone.abs() // 100 * 60 + zone.abs() % 100)
    since_midnight = clocks.cast(pl.Duration("us")) - pl.duration(minutes=minutes.fill_null(0))
    elapsed = parts.select(since_midnight).to_series()
    days = parts["day"].str.replace(r"(\d)(st|nd|rd|th)\b", "$1")
    days = nominal(days.str.replace_all(r"[\s,./-]+", " "))
    for order in map(_ORDERS.get, orders):
        shapes = {r"^\d\d? \d\d? \d{4}$": f"{order} %Y", r"^\d\d? \d\d? \d\d$": f"{order} %y"}
        dates = pl.coalesce(
            pl.first().str.extract(shape, 0).str.to_date(pattern, strict=False)
            for shape, pattern in (_PLAIN_DAYS | shapes).items()
        )
        yield spread(_evaluated(categories(days), dates.cast(TIME)), days) + elapsed


def _evaluated(texts: pl.Series, expression: pl.Expr) -> pl.Series:
    return texts.to_frame().select(expression).to_series()
