"""Gives each row of a data set its period."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import DataError, TaskError, unknown
from dmkit.model.periods import CALENDAR, MAX_PERIODS, ordered_periods, starts_of

TWO_PERIODS = pl.Enum(["before", "after"])

_LABELS = dict(zip(CALENDAR, ("%Y", "%Y-Q%q", "%Y-%m", "%G-W%V", "%F", "%F %H:00"), strict=True))
_ENOUGH_PERIODS = 6


@dataclass(frozen=True, kw_only=True)
class CutPeriods:
    """At a date, by the calendar, or by a column of a table, which is then not mined."""

    split: str | None
    period: str | None

    def run(self, context: Context, data: Dataset) -> Dataset:
        period = self.period or context.earlier.get("period")
        if not self.split and isinstance(data, Table) and period in data.frame.columns:
            periods = ordered_periods(data.frame[period])
            data = replace(data, frame=data.frame.drop(period))
        elif not self.split and period and period.lower() not in CALENDAR:
            columns = data.frame.columns if isinstance(data, Table) else []
            hint = "" if columns else " A column of a log must be named when the log is read."
            raise TaskError(unknown("period", period, [*CALENDAR, *columns]) + hint)
        elif "time" not in data.about.columns or not data.about["time"].count():
            raise DataError(
                "The data has no times to cut into periods. Name the column of dates with time "
                "(and time_format, if day and month could be swapped), a column of periods with "
                "period, or later data with after."
            )
        elif self.split:
            periods = _at(data.about["time"], self.split)
        else:
            unit = period.lower() if period else _fitting_unit(data.about["time"])
            periods = _by_calendar(data.about["time"], unit)
            if not self.period:
                context.choose("period", unit)
        return data.with_about(pl.DataFrame([*data.about, periods.alias("period")]))


def _at(times: pl.Series, split: str) -> pl.Series:
    try:
        moment = datetime.fromisoformat((split + "-01-01")[:10] if len(split) in (4, 7) else split)
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise TaskError(f"split must be a date such as 2024-07-01, not {split[:80]!r}.") from None
    is_after = times >= moment
    if is_after.all() or not is_after.any():
        raise DataError(
            f"A split at {split} leaves one period empty: "
            f"the data runs from {times.min()!s} to {times.max()!s}."
        )
    return pl.Series(TWO_PERIODS.categories, dtype=TWO_PERIODS).gather(is_after.cast(pl.UInt8))


def _fitting_unit(times: pl.Series) -> str:
    """The longest unit that gives enough periods to show a trend, or else days."""
    fitting = (
        u for u in CALENDAR if starts_of(times, u).drop_nulls().n_unique() >= _ENOUGH_PERIODS
    )
    return next(fitting, "day")


def _by_calendar(times: pl.Series, unit: str) -> pl.Series:
    starts = starts_of(times, unit)
    distinct = starts.drop_nulls().unique().sort()
    if len(distinct) > MAX_PERIODS:
        raise DataError(
            f"The data has {len(distinct):,} {unit}s, and the most periods is {MAX_PERIODS:,}. "
            "Take a longer period."
        )
    labels = distinct.dt.to_string(_LABELS[unit])
    return starts.replace_strict(distinct, labels, default=None, return_dtype=pl.Enum(labels))
