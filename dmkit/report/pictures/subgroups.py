"""Subgroups: in ROC space, and each one's confidence against the base rate."""

import math
from collections.abc import Iterator

import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from dmkit.model.roc import Point, upper_hull
from dmkit.report.drawing import (
    GREY,
    PALETTE,
    Picture,
    Subject,
    label,
    label_rows,
    row_height,
)

_POINTS = 1500
_ROWS = 12
_NEAR = 0.04


def pictures(subject: Subject) -> Iterator[Picture]:
    positives, rows = pl.col("consequent_count"), subject.record.patterns.rows
    frame = subject.best(_POINTS).with_columns(
        target=pl.col("consequent").list.first().cast(pl.String),
        true_rate=(pl.col("count") / positives).fill_nan(0),
        false_rate=((pl.col("antecedent_count") - pl.col("count")) / (rows - positives)).fill_nan(
            0
        ),
        base_rate=positives / rows,
    )
    targets = frame["target"].unique(maintain_order=True)
    colours = {target: PALETTE[i % len(PALETTE)] for i, target in enumerate(targets)}
    # Each class gets its share of the rows.
    turn = pl.int_range(pl.len()).over("target").rank("ordinal")
    leading = frame.filter(turn <= _ROWS).with_row_index("number", 1)

    def roc(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], ":", color=GREY)
        for (target,), own in frame.group_by("target", maintain_order=True):
            points = own.select("false_rate", "true_rate")
            hull = upper_hull(points.rows(), (1, 1))
            axes.plot(*zip(*hull, strict=True), color=colours[target], linewidth=1)
            axes.scatter(
                own["false_rate"],
                own["true_rate"],
                22,
                color=colours[target],
                label=label(target),
                clip_on=False,
            )
        for place, numbers in _clusters(leading).items():
            axes.annotate(", ".join(numbers), place, (9, -8), textcoords="offset points", size=7.5)
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.set(xlabel="share of the other rows covered", ylabel="share of the class covered")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        axes.legend(handles=axes.collections[: len(PALETTE)], loc="lower right")

    def intervals(axes: Axes) -> None:
        texts = leading.select(
            pl.format("{}. {}", "number", pl.col("pattern").str.replace(r" => .*$", ""))
        )
        places = label_rows(axes, texts.to_series())
        shades = [colours[target] for target in leading["target"]]
        if "confidence_lower" in leading:
            axes.hlines(places, leading["confidence_lower"], leading["confidence_upper"], shades)
        axes.scatter(leading["confidence"], places, 26, shades, clip_on=False)
        for target, rate in (
            leading.select("target", "base_rate").unique(maintain_order=True).iter_rows()
        ):
            axes.axvline(rate, color=colours[target], linestyle="--", linewidth=1)
        axes.set(xlim=(0, 1), xlabel="share of the subgroup in the class")
        axes.xaxis.set_major_formatter(PercentFormatter(1))

    caption = "Up and to the left is better. The line is the convex hull; the dotted one is chance."
    yield Picture("ROC space", f"{subject.which(len(frame))} {caption}", roc)
    caption = "A line is the interval of a confidence. The dashed one is the rate in all rows."
    title, height = "Against the base rate", row_height(len(leading))
    yield Picture(title, f"{subject.which(len(leading))} {caption}", intervals, height)


def _clusters(leading: pl.DataFrame) -> dict[Point, list[str]]:
    """The numbers of points that lie too close for a label each, by the first one's place."""
    clusters: dict[Point, list[str]] = {}
    for number, x, y in leading.select("number", "false_rate", "true_rate").iter_rows():
        near = (place for place in clusters if math.dist(place, (x, y)) < _NEAR)
        clusters.setdefault(next(near, (x, y)), []).append(str(number))
    return clusters
