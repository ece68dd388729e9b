"""A few good patterns that cover different rows."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.refinements.rank import chosen_measure, figures_for
from dmkit.model.contract import Context
from dmkit.model.ordering import best_first
from dmkit.model.patterns import Patterns

_FIRST_BATCH = 256
_WORDS_AT_ONCE = 1 << 19


@dataclass(frozen=True, kw_only=True)
class SelectDiverse:
    """A rule covers the rows of its antecedent. A pattern of undefined quality is never picked."""

    diverse: int
    quality: str | None

    def run(self, context: Context, data: Patterns) -> Patterns:
        measure, frame = chosen_measure(context, self.quality), data.frame
        merit = measure.sign * measure(figures_for(measure, data))
        order = best_first(frame.select(context.parts), merit)[: np.count_nonzero(~np.isnan(merit))]
        covers = frame[context.parts[0]].gather(order)
        counter = ItemRows.behind(context, data, covers)
        picks = order[_picks(counter, covers, merit[order], self.diverse)]
        if len(picks) < len(frame):
            context.bound_reached(f"Picked {len(picks):,} of {len(frame):,} patterns (diverse).")
        return data.with_frame(frame[picks])


def _picks(counter: ItemRows, covers: pl.Series, merit: np.ndarray, size: int) -> list[int]:
    """Scores only fall, so a pattern is scored again only while its last score could still win."""
    words = (len(counter.data) + 63) // 64
    layers = [np.full(words, ~np.uint64(0))]  # The rows covered never, once, twice, ...
    block = _WORDS_AT_ONCE // words + 1
    # Among infinite merits, novelty alone decides.
    finite = np.abs(merit[np.isfinite(merit)]).max(initial=1.0)
    merit = np.clip(merit, -1e30 * finite, 1e30 * finite)
    scores, picks = merit.copy(), list[int]()
    while len(picks) < min(size, len(merit)):
        is_stale, batch = ~np.isnan(scores), _FIRST_BATCH
        while picks and is_stale[_leader(scores)]:
            stale = np.flatnonzero(is_stale)
            some = stale[scores[stale] >= np.sort(scores[stale])[-min(batch, len(stale))]]
            blocks = np.array_split(some, len(some) // block + 1)
            novelty = np.concatenate(
                [_novelty(counter.row_sets(covers[b]), layers) for b in blocks]
            )
            # Below zero, as where lower values are better, a worse score is a larger one.
            scores[some] = merit[some] * np.where(merit[some] < 0, 1 / novelty, novelty)
            is_stale[some], batch = False, 4 * batch
        picks.append(leader := _leader(scores))
        scores[leader] = np.nan
        (covered,) = counter.row_sets(covers.gather([leader]))
        pairs = zip([*layers, np.uint64(0)], [np.uint64(0), *layers], strict=True)
        layers = [same & ~covered | below & covered for same, below in pairs]
        layers = layers if layers[-1].any() else layers[:-1]
    return picks


def _leader(scores: np.ndarray) -> int:
    """The first of the highest scores, so that rounding does not break a tie."""
    highest = np.nanmax(scores)
    return int(np.argmax(scores >= highest - 1e-12 * abs(highest)))


def _novelty(row_sets: np.ndarray, layers: list[np.ndarray]) -> np.ndarray:
    sizes = np.stack([np.bitwise_count(row_sets & layer).sum(1) for layer in layers], 1)
    weighted = (sizes / np.arange(1, len(layers) + 1)).sum(1)
    return np.maximum(weighted / np.maximum(sizes.sum(1), 1), 1e-30)
