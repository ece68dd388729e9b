"""Bars for any pattern that has a support."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from dmkit.report.drawing import BLUE, Picture, Subject, label_rows, row_height

_BARS = 15
_SHARES = {"count": "support", "antecedent_count": "coverage"}


def pictures(subject: Subject) -> Iterator[Picture]:
    """A rule that was applied to rows of unknown class has only the rows that it covers."""
    counted = next((name for name in _SHARES if name in subject.frame), None)
    if counted is None:
        return
    frame = subject.best(_BARS)
    shares = frame.get_column("support", default=frame[counted] / subject.record.patterns.rows)

    def draw(axes: Axes) -> None:
        bars = axes.barh(label_rows(axes, frame["pattern"]), shares, 0.65, color=BLUE)
        axes.bar_label(bars, [f"{count:,}" for count in frame[counted]], padding=3, fontsize=8)
        axes.margins(x=0.15)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel(_SHARES[counted])

    caption = f"{subject.which(len(frame))} Each bar ends in the number of rows."
    yield Picture("How often each occurs", caption, draw, row_height(len(frame)))
