"""Turns the pictures that the ontology binds to a pattern type into matplotlib figures."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmkit.catalog.catalog import Catalog
from dmkit.model.errors import StoreError, unknown
from dmkit.model.record import Record
from dmkit.model.wording import counted
from dmkit.report.cells import visible
from dmkit.report.ranking import best
from dmkit.report.text import pattern_text

BLUE, ORANGE, GREY, INK = "#2166ac", "#d9730d", "#a3abb5", "#1f2933"
PALETTE = [BLUE, ORANGE, "#2e8b57", "#8e44ad", "#8c564b", "#17a2b8"]

_WIDTH = 5.4  # Inches. Text is still readable when this is scaled to a phone's screen.
_FORMATS = (".svg", ".png", ".pdf")
_STYLE: Any = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dmkit",
}
_STYLE_LOCK = threading.RLock()


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    draw: Callable[[Axes], None]
    height: float = 3.9


@dataclass(frozen=True)
class Subject:
    """The run that a picture is of."""

    record: Record
    catalog: Catalog

    @property
    def frame(self) -> pl.DataFrame:
        return self.record.patterns.frame

    def best(self, size: int) -> pl.DataFrame:
        return self.named(best(self.record, self.catalog, size))

    def named(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Some of the run's rows, with their labelled text in the column `pattern`."""
        texts = self.record.patterns.items.names
        return frame.with_columns(pattern_text(self.record, self.catalog, frame, texts))

    def which(self, shown: int) -> str:
        """Says how much of the run a picture holds."""
        noun, total = self.catalog.kinds[self.record.pattern_type].label, len(self.frame)
        if shown < total:
            return f"The leading {shown} of {total:,} {noun}."
        return f"{'All' if total > 1 else 'The'} {counted(total, noun)}."


def pictures(record: Record, catalog: Catalog) -> list[Picture]:
    if not len(record.patterns):
        return []
    algorithms = (step.algorithm_iri for step in record.step.makers())
    return list(
        catalog.operation("plot", record.pattern_type, algorithms)(Subject(record, catalog))
    )


def label(text: str, width: int = 38, lines: int = 2) -> str:
    """A user's text, short enough to stand beside an axis."""
    return textwrap.fill(
        visible(text), width, max_lines=lines, placeholder=" …", break_on_hyphens=False
    )


def row_height(rows: int) -> float:
    """The height of a picture with a labelled row for each pattern."""
    return 0.9 + 0.31 * rows


def label_rows(axes: Axes, texts: pl.Series) -> range:
    """Name a row for each pattern, from the top down, and return their positions."""
    rows = range(len(texts))
    axes.set_yticks(rows, [label(text) for text in texts], fontsize=8)
    axes.set_ylim(len(texts) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color="#e6e9ed")
    axes.set_axisbelow(True)
    return rows


class Drawing(Figure):
    """A figure that a notebook shows without pyplot."""

    def image(self, extension: str) -> bytes:
        if extension.lower() not in _FORMATS:
            raise StoreError(unknown("picture format", extension, _FORMATS))
        buffer = io.BytesIO()
        undated = {"Date": None, "Creator": None, "Type": None, "Format": None}
        metadata = undated if extension.lower() == ".svg" else None
        with _styled():
            self.savefig(buffer, format=extension[1:].lower(), dpi=160, metadata=metadata)
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.image(".png")


def figure(panels: Sequence[Picture], titled: bool = True) -> Drawing:
    """The pictures side by side."""
    with _styled():
        height = max((panel.height for panel in panels), default=0.5) + 0.6 * titled
        drawing = Drawing((_WIDTH * max(len(panels), 1), height), layout="constrained")
        if not panels:
            drawing.text(0.5, 0.5, "This run found no patterns.", ha="center")
            return drawing
        for panel, part in zip(
            panels, drawing.subfigures(1, len(panels), squeeze=False)[0], strict=True
        ):
            panel.draw(part.subplots())
            if titled:
                part.suptitle(panel.title, fontweight="bold")
                part.supxlabel(textwrap.fill(panel.caption, 85), fontsize=8)
        return drawing


@contextmanager
def _styled() -> Iterator[None]:
    """matplotlib's settings are global, and the server draws on several threads."""
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A browser has more fonts.
        yield
