"""When two itemsets are rare together, and whether chance explains it."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.dissociations.frequent import OnItemsets
from dmkit.algorithms.dissociations.ranked import RankedBaskets
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.algorithms.significance import layered
from dmkit.kernels.strata import count_by_stratum, fill_log_factorials, lower_tails
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import TaskError
from dmkit.model.periods import starts_of
from dmkit.model.ragged import flatten
from dmkit.model.threads import side_by_side
from dmkit.model.thresholds import least_count

_PAIRS_A_JOB = 20_000
_PAIRS_A_PIECE = 60_000


@dataclass(frozen=True, kw_only=True)
class OnRarePairs(OnItemsets):
    epsilon: Decimal
    within: str | None
    alpha: Decimal

    def rare_below(self, rows: int) -> int:
        """The least count that is not rare."""
        return max(1, least_count(self.epsilon, rows))

    def lowest_count(self, rows: int) -> int:
        """A side that is nearly rare itself is rare with anything."""
        return 2 * self.rare_below(rows)

    def span(self, context: Context, baskets: Baskets) -> str | None:
        """The calendar span inside which chance is judged."""
        is_dated = "time" in baskets.about
        if self.within == "auto":
            context.choose("within", span := "month" if is_dated else None)
            return span
        if self.within and not is_dated:
            raise TaskError(
                f"within={self.within} needs data with times. "
                "Name the column that holds the dates with time."
            )
        return self.within

    def summarise(self, context: Context, frame: pl.DataFrame, what: str, span: str | None) -> int:
        """Say how many results are significant, and return that number."""
        significant = int(np.count_nonzero(frame["adjusted_p"].to_numpy() <= float(self.alpha)))
        amount = f"{significant:,}" if significant else "none"
        where = f" within each {span}" if span else ""
        context.note(
            f"Rarer than chance explains{where}: {amount} of {len(frame):,} "
            f"(adjusted_p at most {self.alpha})."
            if len(frame)
            else f"{what}: none."
        )
        return significant


def chance(
    context: Context,
    tree: ItemsetTree,
    ranked: RankedBaskets,
    nodes: np.ndarray,
    pairs: np.ndarray,
    span: str | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Expected counts and p-values, for rows that start with two places in `nodes` and a count."""
    if not len(pairs):
        return np.empty(0), np.empty(0)
    margins, sizes = tree.nodes.counts[nodes].astype(np.int64)[:, None], np.array([tree.rows])
    if span:
        # Rows without a time are a stratum of their own.
        starts = starts_of(ranked.baskets.about["time"], span).to_numpy().view(np.int64)
        _, stratum_of, sizes = np.unique(starts, return_inverse=True, return_counts=True)
        codes, offsets = flatten(tree.column(nodes))
        margins = np.zeros((len(nodes), len(sizes)), np.int64)
        count_by_stratum((ranked.rank_of[codes], offsets), ranked.holders, stratum_of, margins)
    log_factorials, stop = np.empty(sizes.max() + 1), context.stop
    fill_log_factorials(log_factorials)

    def test(some: np.ndarray) -> np.ndarray:
        order = np.argsort(np.minimum(some[:, 2], 0xFFFF).astype(np.uint16), kind="stable")
        results = np.empty((2, len(some)))
        lower_tails(
            margins, sizes, log_factorials, np.ascontiguousarray(some), order, stop, results
        )
        return results

    jobs = np.array_split(pairs, len(pairs) // _PAIRS_A_JOB + 1)
    expected, p_values = np.hstack(context.map(test, jobs, "testing"))
    return expected, p_values


def by_surprise(
    context: Context,
    describe: Callable[[np.ndarray, dict[str, np.ndarray]], pl.DataFrame],
    tested: tuple[np.ndarray, np.ndarray],
    candidates: np.ndarray,
    lengths: int,
    ties: np.ndarray,
) -> pl.DataFrame:
    """The frames that `describe` makes of some pairs' positions and test columns, in order.

    The correction is compared before it is capped at 1, so the weaker results have an order too.
    P-values too small for a float go by the expected count, and equal ones by the distinct `ties`.
    """
    expected, p_values = tested
    keys = np.where(p_values > 0, p_values * candidates, -expected)
    order = pl.DataFrame({"key": keys, "tie": ties}).select(pl.arg_sort_by("key", "tie"))

    def piece(positions: np.ndarray) -> pl.DataFrame:
        pairs = positions.astype(np.intp)
        tests = {"expected_count": expected.take(pairs), "p_value": p_values.take(pairs)}
        tests["adjusted_p"] = layered(tests["p_value"], candidates.take(pairs), lengths)
        return describe(pairs, tests)

    pieces = np.array_split(order.to_series().to_numpy(), len(keys) // _PAIRS_A_PIECE + 1)
    return pl.concat(side_by_side(piece, pieces, context.workers))
