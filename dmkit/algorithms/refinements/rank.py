"""An order and a threshold on any measure."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from dmkit.model.contract import Context, Measure
from dmkit.model.errors import TaskError
from dmkit.model.ordering import best_first
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class Rank:
    quality: str | None
    min_quality: Decimal | None
    top: int | None

    def run(self, context: Context, data: Patterns) -> Patterns:
        frame = data.frame
        if not (self.quality or context.ranking) and self.min_quality is None:
            ranked = frame[: self.top]  # Patterns with no measure to rank by are in order already.
        else:
            measure = chosen_measure(context, self.quality)
            figures = figures_for(measure, data)
            merit = measure.sign * measure(figures)
            if self.min_quality is not None:
                passed = measure.reaches(self.min_quality, figures)
                if not passed.any() and not np.isnan(merit).all():
                    best = measure.sign * np.nanmax(merit)
                    context.note(
                        f"Nothing reaches min_quality: the best {measure.name} is {best:g}."
                    )
                frame, merit = frame.filter(passed), merit[passed]
            ranked = frame[best_first(frame.select(context.parts), merit, top=self.top)]
        if len(ranked) < len(frame):
            context.bound_reached(
                f"Kept the best {len(ranked):,} of {len(frame):,} patterns (top)."
            )
        return data.with_frame(ranked)


def chosen_measure(context: Context, quality: str | None) -> Measure:
    """The measure that was named, or else the one that the patterns are judged by."""
    if quality is None:
        if (quality := context.ranking) is None:
            raise TaskError("Name the measure to judge these patterns by, with quality.")
        context.choose("quality", quality)
    return context.measure(quality)


def figures_for(measure: Measure, patterns: Patterns) -> dict[str, Any]:
    """The counts, and the measure's own column in case no formula gives it."""
    own = patterns.frame.get_column(measure.name, default=None)
    return patterns.counts | ({} if own is None else {measure.name: own.to_numpy()})
