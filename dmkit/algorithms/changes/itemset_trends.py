"""Trends in the support of itemsets, after Somaraki, Coenen and others."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.changes.differences import conditions_of, equal_supports_p, log_trend_p
from dmkit.algorithms.changes.periods import Periods, PeriodSearch
from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.significance import combinations, layered
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import list_column

KINDS = ("jumping", "increasing", "disappearing", "decreasing", "fluctuating", "constant")
_WORKABLE_ITEMSETS = 2_000
_SUPPORTS_A_PATTERN = 10  # How many numbers take the memory of one pattern of the budget.


@dataclass(frozen=True, kw_only=True)
class ItemsetTrends(PeriodSearch):
    """The authors compare each period with the next. Here a trend must pass a corrected test."""

    alpha: Decimal

    def run(self, context: Context, data: Baskets) -> Patterns:
        periods = Periods.of(context, data)
        sizes, trees = periods.sizes, self.itemsets(context, periods, _WORKABLE_ITEMSETS)
        frame = pl.concat(tree.frame.select("items") for tree in trees).unique()
        frame = frame.sort(pl.col("items").list.len(), pl.col("items").to_physical())
        context.check_budget(
            len(frame) * max(len(sizes), _SUPPORTS_A_PATTERN) // _SUPPORTS_A_PATTERN,
            "Raise min_support or min_count, lower max_length, or take longer periods.",
        )
        counts = np.column_stack(
            [ItemRows(part, data.items, context).counts(frame["items"]) for part in periods.parts]
        )
        supports = context.measure("support")({"count": counts, "rows": sizes})
        log_p, z = log_trend_p(counts, sizes)
        p_values = np.exp(log_p), equal_supports_p(counts, sizes)
        adjusted_p, fluctuation_p = (self._adjusted(data, frame["items"], p) for p in p_values)
        rises, falls = ((adjusted_p <= float(self.alpha)) & (side > 1e-9) for side in (z, -z))
        varies = (fluctuation_p <= float(self.alpha)) & (np.ptp(supports, axis=1) > 0)
        tests = [rises & (counts[:, 0] == 0), rises, falls & (counts[:, -1] == 0), falls, varies]
        kinds = np.select(tests, range(len(tests)), len(tests))
        first, last = pl.Series(supports[:, 0]), pl.Series(supports[:, -1])
        frame = frame.with_columns(
            count=counts.sum(axis=1),
            trend=pl.Series(KINDS).gather(kinds),
            growth=((last - first) / first).fill_nan(None),
            adjusted_p=adjusted_p,
            fluctuation_p=fluctuation_p,
            supports=list_column(supports.ravel(), np.arange(len(frame) + 1) * len(sizes)),
        )
        tally = zip(np.bincount(kinds), KINDS, strict=False)
        context.note(
            ", ".join(f"{size:,} {kind}" for size, kind in tally if size) + "."
            if len(frame)
            else "No item is frequent in any period. Lower min_support or min_count."
        )
        # Among p-values too small for a double, or all corrected to 1, the statistic decides.
        order = np.lexsort([-np.abs(z).round(9), adjusted_p.astype(np.float32)])
        facts = {"periods": periods.labels, "sizes": sizes.tolist()}
        return Patterns(data.items, frame[order], int(sizes.sum()), facts)

    def _adjusted(self, data: Baskets, itemsets: pl.Series, p_values: np.ndarray) -> np.ndarray:
        conditions, lengths = conditions_of(data.items), itemsets.list.len().to_numpy()
        longest = int(lengths.max(initial=1))
        layers = min(self.max_length or longest, len(conditions))
        return layered(p_values, combinations(conditions, longest)[lengths], layers)
