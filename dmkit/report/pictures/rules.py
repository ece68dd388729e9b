"""Rules: all of them as a scatter plot, and the best as a graph of items."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from dmkit.report.cells import cell
from dmkit.report.drawing import BLUE, GREY, INK, ORANGE, Picture, Subject, label, row_height
from dmkit.report.pictures import supports

_POINTS = 1500
_GRAPH_RULES = 12
_GRAPH_ITEMS = 18
_SHADES = LinearSegmentedColormap.from_list("lift", ["#c6dbef", BLUE, "#0b2545"])


def pictures(subject: Subject) -> Iterator[Picture]:
    if not {"support", "confidence", "lift"} <= set(subject.frame.columns):
        yield from supports.pictures(subject)
        return
    leading = subject.best(_GRAPH_RULES)
    yield _scatter(subject, leading)
    yield _graph(subject, leading)


def _scatter(subject: Subject, leading: pl.DataFrame) -> Picture:
    total = len(subject.frame)
    every = subject.frame.select("support", "confidence", "lift")
    points = (every.sample(_POINTS, seed=0) if total > _POINTS else every).drop_nulls().sort("lift")

    def draw(axes: Axes) -> None:
        x, y, lift = points
        dots = axes.scatter(x, y, 20, lift, cmap=_SHADES, linewidths=0)
        axes.scatter(leading["support"], leading["confidence"], 50, "none", edgecolors=ORANGE)
        axes.figure.colorbar(dots, label="lift", aspect=30).outline.set_visible(False)
        if len(x) and 0 < 10 * x.to_numpy().min() < x.to_numpy().max():
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            axes.locator_params(axis="x", nbins=5)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.3g}%"))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel="support", ylabel="confidence")

    which = (
        f"A sample of {_POINTS:,} of {total:,} rules." if total > _POINTS else subject.which(total)
    )
    return Picture(
        "How common and how reliable", f"{which} Rings mark the leading {len(leading)}.", draw
    )


def _graph(subject: Subject, leading: pl.DataFrame) -> Picture:
    """Items on the left feed rules in the middle, which lead to items on the right."""
    items = subject.record.patterns.items
    names = dict(zip(items.texts, items.names, strict=True))
    while len(leading) > 1 and leading["antecedent"].explode().n_unique() > _GRAPH_ITEMS:
        leading = leading.head(-1)
    rules = leading.sort(pl.col("consequent", "antecedent").to_physical())
    heights = _spread(len(rules))
    sides = [_places(rules[side], heights) for side in ("antecedent", "consequent")]

    def draw(axes: Axes) -> None:
        for places, column, x in zip(sides, ("antecedent", "consequent"), (-1, 1), strict=True):
            colour = GREY if x < 0 else ORANGE
            for item, y in places.items():
                align = "right" if x < 0 else "left"
                axes.text(1.1 * x, y, label(names[item], 24), ha=align, va="center", fontsize=8)
            axes.plot([x] * len(places), list(places.values()), "o", color=colour, markersize=4)
            for height, side in zip(heights, rules[column], strict=True):
                for item in side:
                    _curve(axes, (0, height), (x, places[item]), colour)
        box = {"boxstyle": "round,pad=0.3", "facecolor": "#e3eefa", "edgecolor": BLUE, "lw": 0.6}
        for height, lift in zip(heights, rules["lift"], strict=True):
            axes.text(
                0, height, f"×{cell(lift)}", ha="center", va="center", size=8, color=INK, bbox=box
            )
        axes.set(xlim=(-1.05, 1.05), ylim=(1, 0))
        axes.axis("off")

    caption = f"{subject.which(len(rules))} A box is a rule with its lift, read from left to right."
    return Picture(
        "Which items lead to which",
        caption,
        draw,
        row_height(max(len(rules), *map(len, sides))) - 0.4,
    )


def _spread(size: int) -> np.ndarray:
    return (np.arange(size) + 0.5) / max(size, 1)


def _places(side: pl.Series, heights: np.ndarray) -> dict[str, float]:
    """Each item in the order of the mean height of its rules, which keeps crossings few."""
    pulls = defaultdict(list)
    for items, height in zip(side, heights, strict=True):
        for item in items:
            pulls[item].append(height)
    ordered = sorted(pulls, key=lambda item: fmean(pulls[item]))
    return dict(zip(ordered, _spread(len(ordered)), strict=True))


def _curve(axes: Axes, start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
    middle = (start[0] + end[0]) / 2
    points = [start, (middle, start[1]), (middle, end[1]), end]
    path = Path(points, [Path.MOVETO, *[Path.CURVE4] * 3])
    axes.add_artist(PathPatch(path, fill=False, edgecolor=colour, linewidth=1))
