"""Trends: a line of support through the periods for each leading itemset."""

from collections.abc import Iterator
from functools import partial

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from dmkit.report.drawing import PALETTE, Picture, Subject, label
from dmkit.report.pictures import supports

_CONSIDERED = 1000
_TICKS = 6


def pictures(subject: Subject) -> Iterator[Picture]:
    if "supports" not in subject.frame:
        yield from supports.pictures(subject)
        return
    frame, periods = subject.best(_CONSIDERED), subject.record.patterns.facts["periods"]
    trend = pl.col("trend").cast(pl.String)
    groups = {
        "Rising": frame.filter(trend.is_in(["jumping", "increasing"])),
        "Falling": frame.filter(trend.is_in(["disappearing", "decreasing"])),
    }
    groups = {title: rows for title, rows in groups.items() if len(rows)} or {"Support": frame}
    for title, rows in groups.items():
        lines = rows.head(len(PALETTE))
        caption = f"The leading {len(lines)} of their kind, among {len(subject.frame):,} itemsets."
        yield Picture(title, caption, partial(_draw, lines, periods), 3.2 + 0.18 * len(lines))


def _draw(lines: pl.DataFrame, periods: list[str], axes: Axes) -> None:
    for series, colour in zip(lines["supports"], PALETTE, strict=False):
        axes.plot(series, "o-", color=colour, markersize=3, linewidth=1.5, clip_on=False)
    ticks = range(0, len(periods), -(-len(periods) // _TICKS))
    axes.set_xticks(ticks, [label(periods[tick], 12) for tick in ticks])
    axes.set_ylim(bottom=0)
    axes.set_ylabel("support")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    names = [label(text, 62, 1) for text in lines["pattern"]]
    axes.legend(axes.lines, names, loc="upper left", bbox_to_anchor=(0, -0.1), fontsize=8)
