"""Two figures for each pattern: observed against expected, and before against after."""

from collections.abc import Callable, Iterator

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from dmkit.report.drawing import BLUE, GREY, Picture, Subject, label_rows, row_height
from dmkit.report.pictures import supports

_ROWS = 14


def observed_and_expected(subject: Subject) -> Iterator[Picture]:
    if "expected_count" not in subject.frame:
        yield from supports.pictures(subject)
        return
    frame = subject.best(_ROWS)
    draw = _dumbbells(
        frame, {"expected by chance": "expected_count", "observed": "count"}, "rows with both"
    )
    caption = f"{subject.which(len(frame))} The longer the line, the further from chance."
    yield Picture("Observed against expected", caption, draw, row_height(len(frame)) + 0.3)


def before_and_after(subject: Subject) -> Iterator[Picture]:
    if "support_before" not in subject.frame:
        yield from supports.pictures(subject)
        return
    frame = subject.best(_ROWS)
    if "change" in frame:
        kind = pl.col("change").cast(pl.String).str.replace("_", " ")
        frame = frame.with_columns(pattern=kind + ": " + pl.col("pattern"))
    for name in ("support", "confidence"):
        ends = {"before": f"{name}_before", "after": f"{name}_after"}
        draw, height = _dumbbells(frame, ends, name, shares=True), row_height(len(frame)) + 0.3
        yield Picture(
            f"{name.capitalize()} before and after", subject.which(len(frame)), draw, height
        )


def _dumbbells(
    frame: pl.DataFrame, ends: dict[str, str], title: str, shares: bool = False
) -> Callable[[Axes], None]:
    def draw(axes: Axes) -> None:
        rows = label_rows(axes, frame["pattern"])
        first, second = (frame[column].to_numpy() for column in ends.values())
        axes.hlines(rows, first, second, GREY, zorder=1)
        hollow = axes.scatter(
            first, rows, 30, "white", edgecolors=GREY, linewidths=1.5, clip_on=False
        )
        solid = axes.scatter(second, rows, 30, BLUE, clip_on=False, zorder=3)
        axes.legend(
            [hollow, solid],
            ends,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=2,
            handletextpad=0,
        )
        axes.set_xlim(left=0)
        axes.set_xlabel(title)
        axes.locator_params(axis="x", nbins=4)
        if shares:
            axes.xaxis.set_major_formatter(PercentFormatter(1))

    return draw
