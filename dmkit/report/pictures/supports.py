"""Bars for any pattern that has a support."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from dmkit.report.drawing import BLUE, Picture, Subject, label_rows, row_height

_BARS = 15


def pictures(subject: Subject) -> Iterator[Picture]:
    if "support" not in subject.frame:
        return
    frame = subject.best(_BARS)

    def draw(axes: Axes) -> None:
        bars = axes.barh(label_rows(axes, frame["pattern"]), frame["support"], 0.65, color=BLUE)
        axes.bar_label(bars, [f"{count:,}" for count in frame["count"]], padding=3, fontsize=8)
        axes.margins(x=0.15)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel("support")

    caption = f"{subject.which(len(frame))} Each bar ends in the number of rows."
    yield Picture("How often each occurs", caption, draw, row_height(len(frame)))
