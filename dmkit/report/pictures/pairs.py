"""Two figures for each pattern: observed against expected, and before against after."""

from collections.abc import Callable, Iterator

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from dmkit.report.drawing import BLUE, GREY, Picture, Subject, label_rows, row_height
from dmkit.report.pictures import supports

_ROWS = 14
_PATTERNS_A_TEST = 3  # At most: a correlated pair and its two negative rules.


def observed_and_expected(subject: Subject) -> Iterator[Picture]:
    if "expected_count" not in subject.frame:
        yield from supports.pictures(subject)
        return
    leading = subject.best(_ROWS * _PATTERNS_A_TEST).with_row_index()
    firsts = leading.filter(_tests(leading).is_first_distinct())
    frame = firsts.head(_ROWS)
    shown = firsts["index"][_ROWS] if len(firsts) > _ROWS else len(leading)
    caption = subject.which(shown)
    if len(frame) < shown:
        caption += " Those with the same sides share a line."
    alpha = subject.record.step.all_settings["alpha"]
    colours = [BLUE if p <= float(alpha) else GREY for p in frame["adjusted_p"]]
    if GREY in colours:
        caption += f" Chance can explain a grey dot: its adjusted p is above {alpha}."
    ends = {"expected by chance": "expected_count", "observed": "count"}
    draw = _dumbbells(frame, ends, "rows with all the items", colours=colours)
    yield Picture("Observed against expected", caption, draw, row_height(len(frame)) + 0.3)


def _tests(frame: pl.DataFrame) -> pl.Series:
    """A key that is the same for a rule and its reverse, which have one count and one test."""
    parts = ["items"] if "items" in frame else ["antecedent", "consequent"]
    return pl.Series([repr(sorted(sides)) for sides in frame.select(parts).iter_rows()])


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
    frame: pl.DataFrame,
    ends: dict[str, str],
    title: str,
    shares: bool = False,
    colours: str | list[str] = BLUE,
) -> Callable[[Axes], None]:
    def draw(axes: Axes) -> None:
        rows = label_rows(axes, frame["pattern"])
        first, second = (frame[column].to_numpy() for column in ends.values())
        axes.hlines(rows, first, second, GREY, zorder=1)
        hollow = axes.scatter(
            first, rows, 30, "white", edgecolors=GREY, linewidths=1.5, clip_on=False
        )
        solid = axes.scatter(second, rows, 30, colours, clip_on=False, zorder=3)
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
