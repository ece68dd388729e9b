"""When two itemsets are rare together, and whether chance explains it."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.dissociations.frequent import OnItemsets, distinct
from dmkit.algorithms.dissociations.ranked import RankedBaskets
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.algorithms.significance import layered
from dmkit.kernels.strata import count_by_stratum, fill_log_factorials, lower_tails
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import TaskError
from dmkit.model.periods import starts_of
from dmkit.model.ragged import flatten
from dmkit.model.thresholds import least_count

_PAIRS_A_JOB = 20_000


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
    context: Context, tree: ItemsetTree, ranked: RankedBaskets, pairs: np.ndarray, span: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The expected count and the p-value for rows of (node, node, count together)."""
    if not len(pairs):
        return np.empty(0), np.empty(0)
    margins, sizes = tree.nodes.counts.astype(np.int64)[:, None], np.array([tree.rows])
    if span:
        starts = starts_of(ranked.baskets.about["time"], span)
        # Rows without a time are a stratum of their own.
        numbers = starts.rank("dense").fill_null(0).to_numpy().astype(np.int64)
        stratum_of, sizes = numbers - numbers.min(), np.bincount(numbers)[numbers.min() :]
        nodes = distinct(pairs[:, :2], tree)
        codes, offsets = flatten(tree.column(nodes))
        margins = np.zeros((len(nodes), len(sizes)), np.int64)
        count_by_stratum((ranked.rank_of[codes], offsets), ranked.holders, stratum_of, margins)
        row_of = np.zeros(len(tree), np.int32)
        row_of[nodes] = np.arange(len(nodes))
        pairs = np.column_stack([row_of[pairs[:, :2]], pairs[:, 2]])
    log_factorials, stop = np.empty(sizes.max() + 1), context.stop
    fill_log_factorials(log_factorials)

    def test(some: np.ndarray) -> np.ndarray:
        results = np.empty((len(some), 2))
        lower_tails(margins, sizes, log_factorials, np.ascontiguousarray(some), stop, results)
        return results

    jobs = np.array_split(pairs, len(pairs) // _PAIRS_A_JOB + 1)
    expected, p_values = np.concatenate(context.map(test, jobs, "testing")).T.copy()
    return expected, p_values


def by_surprise(
    expected: np.ndarray,
    p_values: np.ndarray,
    candidates: np.ndarray | int,
    lengths: int,
    *ties: np.ndarray,
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The order of the results, and the columns of the test in that order.

    The correction is compared before it is capped at 1, so the weaker results have an order too.
    """
    keys = pl.DataFrame([p_values * candidates, -expected, *ties], orient="col")
    order = keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy()
    columns = {
        "expected_count": expected,
        "p_value": p_values,
        "adjusted_p": layered(p_values, candidates, lengths),
    }
    return order, {name: values[order] for name, values in columns.items()}
