"""Trends in the support of itemsets, after Somaraki, Coenen and others."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.changes.differences import (
    adjusted_chi_square,
    conditions_of,
    trend_z,
    unevenness,
)
from dmkit.algorithms.changes.periods import Periods, PeriodSearch
from dmkit.algorithms.changes.pooling import column_of, counts_in, distinct, lengths_of, matrix_of
from dmkit.algorithms.significance import combinations
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import TaskError
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import list_column

KINDS = ("jumping", "increasing", "disappearing", "decreasing", "fluctuating", "constant")
_WORKABLE_ITEMSETS = 2_000
_SUPPORTS_A_PATTERN = 10  # How many numbers take the memory of one pattern of the budget.


@dataclass(frozen=True, kw_only=True)
class ItemsetTrends(PeriodSearch):
    """The authors compare each period with the next. Here a trend must pass a corrected test."""

    alpha: Decimal
    period: str | None  # Only trends can do with the periods that cut-periods picks by itself.

    def run(self, context: Context, data: Baskets) -> Patterns:
        if self.period not in (None, context.earlier.get("period")):
            raise TaskError(
                f"The data is in periods already, so period={self.period} would have no effect. "
                "Set it where the data is read or cut into periods."
            )
        periods = Periods.of(context, data)
        sizes, trees = periods.sizes, self.itemsets(context, periods, _WORKABLE_ITEMSETS)
        itemsets, _ = distinct(matrix_of([(tree.codes, tree.offsets) for tree in trees]))
        context.check_budget(
            len(itemsets) * max(len(sizes), _SUPPORTS_A_PATTERN) // _SUPPORTS_A_PATTERN,
            "Raise min_support or min_count, lower max_length, or take longer periods.",
        )
        counts = counts_in(context, periods.parts, itemsets)[:, 0]
        tested, order = self._tested(context, data, lengths_of(itemsets), counts, sizes)
        counts = counts.T.take(order, axis=0)
        supports = context.measure("support")({"count": counts, "rows": sizes})
        first, last = pl.Series(supports[:, 0]), pl.Series(supports[:, -1])
        frame = pl.DataFrame({"items": column_of(data.items, itemsets.take(order, axis=0))})
        frame = frame.with_columns(
            *tested[order],
            growth=((last - first) / first).fill_nan(None),
            supports=list_column(supports.ravel(), np.arange(len(frame) + 1) * len(sizes)),
        )
        facts = {"periods": periods.labels, "sizes": sizes.tolist()}
        return Patterns(data.items, frame, int(sizes.sum()), facts)

    def _tested(
        self,
        context: Context,
        data: Baskets,
        lengths: np.ndarray,
        counts: np.ndarray,
        sizes: np.ndarray,
    ) -> tuple[pl.DataFrame, np.ndarray]:
        """Each itemset's count, trend and p-values, and the order of the itemsets."""
        conditions, longest = conditions_of(data.items), int(lengths.max(initial=1))
        layers = min(self.max_length or longest, len(conditions))
        space = lengths, combinations(conditions, longest), layers
        z, uneven = context.map(lambda test: test(counts, sizes), [trend_z, unevenness])
        adjusted_p, fluctuation_p = context.map(
            lambda test: adjusted_chi_square(test[0], test[1], *space),
            [(z**2, 1), (uneven, len(sizes) - 1)],
        )
        rises, falls = ((adjusted_p <= float(self.alpha)) & (side > 0) for side in (z, -z))
        varies = (fluctuation_p <= float(self.alpha)) & (uneven > 0)
        tests = [rises & (counts[0] == 0), rises, falls & (counts[-1] == 0), falls, varies]
        kinds = np.select(tests, range(len(tests)), len(tests))
        tally = zip(np.bincount(kinds), KINDS, strict=False)
        context.note(
            ", ".join(f"{size:,} {kind}" for size, kind in tally if size) + "."
            if len(kinds)
            else "No item is frequent in any period. Lower min_support or min_count."
        )
        columns = {
            "count": counts.sum(axis=0),
            "trend": pl.Series(KINDS).gather(kinds),
            "adjusted_p": adjusted_p,
            "fluctuation_p": fluctuation_p,
        }
        # Among p-values too small for a double, the statistic decides.
        telling = np.flatnonzero(adjusted_p < 1)
        telling = telling[np.lexsort([-np.abs(z[telling]), adjusted_p[telling]])]
        return pl.DataFrame(columns), np.concatenate([telling, np.flatnonzero(adjusted_p == 1)])
