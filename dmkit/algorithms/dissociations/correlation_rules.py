"""Correlated itemsets and negative rules, after Brin, Motwani and Silverstein.

Beyond the paper, p-values are corrected for the search, and a pair whose table is too thin for
chi-squared gets Fisher's exact test. A longer set with such a table is not tested.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms import significance
from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.dissociations.batches import in_batches
from dmkit.algorithms.dissociations.ranked import RankedBaskets
from dmkit.algorithms.itemsets.tree import ranked
from dmkit.kernels.contingency import score_tables
from dmkit.kernels.pairs import count_pairs
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.hierarchy import has_groups, mixes_levels
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import frequent_count

_LEAST_EXPECTED = 5
_ROUNDING = 1 - 1e-12  # Keeps an expected cell of exactly 5 from falling short.
_TABLES_A_JOB = 10_000
_REMEDY = "Set max_length, or raise min_support or min_count."


@dataclass(frozen=True, kw_only=True)
class CorrelationRules:
    min_support: Decimal | None
    min_count: int | None
    max_length: int | None
    alpha: Decimal

    def run(self, context: Context, data: Baskets) -> Patterns:
        min_count = frequent_count(self.min_support, self.min_count, len(data))
        search = _Search(data, min_count, self.max_length, float(self.alpha))
        sets = pl.concat(search.levels(context))
        ties = pl.col("items").list.len(), pl.col("items").to_physical()
        sets = sets.sort("adjusted_p", "p_value", -pl.col("chi_squared"), *ties)
        frame = _with_negative_rules(sets, data)
        context.check_budget(len(frame), _REMEDY)
        if not len(frame):
            context.note(
                f"Correlated sets: none at alpha {self.alpha}. "
                "Raise alpha, or lower min_support or min_count."
            )
        else:
            pairs = (len(frame) - len(sets)) // 2
            context.note(
                f"Correlated sets: {len(sets):,}. Pairs that are rarer than chance explains, "
                f"each followed by its two negative rules: {f'{pairs:,}' if pairs else 'none'}."
            )
        return Patterns(data.items, frame, len(data))


class _Search:
    """Itemsets are the rows of a matrix of ranks, ascending in each row."""

    def __init__(self, data: Baskets, min_count: int, max_length: int | None, alpha: float) -> None:
        self.min_count, self.alpha = min_count, alpha
        self.rows, self.items = len(data), data.items
        # An item that is in every row or in none is independent of everything.
        self.ranked = RankedBaskets(data, ranked(data.counts * (data.counts < len(data)), 1))
        self.shares = self.ranked.counts / self.rows
        self.minorities = np.minimum(self.ranked.counts, self.rows - self.ranked.counts) / self.rows
        thickest = self.rows * np.cumprod(np.sort(self.minorities)[::-1])
        longest = max(2, int(np.count_nonzero(_is_thick(thickest))))
        self.longest = min(longest, max_length or longest)
        self.candidates = significance.combinations(np.bincount(self.ranked.groups), self.longest)

    def levels(self, context: Context) -> Iterator[pl.DataFrame]:
        """The correlated sets of each length."""
        found, open_sets = self._pairs(context)
        yield found
        total = len(found)
        while len(open_sets) and open_sets.shape[1] < self.longest:
            found, open_sets = self._test(context, self._extended(context, open_sets))
            total += len(found)
            context.check_budget(total, _REMEDY)
            yield found

    def _pairs(self, context: Context) -> tuple[pl.DataFrame, np.ndarray]:
        counts, groups = self.ranked.counts, self.ranked.groups
        # Two items that are not frequent can fill only the cell that has neither.
        frequent = int(np.count_nonzero(counts >= self.min_count)) * (self.longest > 1)
        lists = self.ranked.rows, self.ranked.holders
        chi_squared = context.measure("chi_squared")

        def search(first: int, last: int, room: int) -> tuple[np.ndarray, ...]:
            tallies = np.zeros((last - first, frequent), np.int32)
            count_pairs(*lists, first, tallies)
            is_pair = np.tri(last - first, frequent, first - 1, bool)
            rarer, commoner = np.nonzero(is_pair & (groups[first:last, None] != groups[:frequent]))
            both, rarer = tallies[rarer, commoner].astype(np.int64), rarer + first
            left, right = counts[commoner], counts[rarer]
            cells = both, left - both, right - both, self.rows - left - right + both
            kept = sum(cell >= self.min_count for cell in cells) > 1
            pairs = np.column_stack([commoner[kept], rarer[kept]])
            table = {
                "count": both[kept],
                "antecedent_count": left[kept],
                "consequent_count": right[kept],
                "rows": self.rows,
            }
            statistics = chi_squared(table)
            p_values = self._pair_p_values(pairs, table, statistics)
            return self._judged(pairs, both[kept], statistics, p_values)

        partners = np.minimum(np.arange(len(counts)), frequent)
        return self._described(*in_batches(context, search, partners, _REMEDY))

    def _pair_p_values(
        self, pairs: np.ndarray, table: dict[str, np.ndarray], statistics: np.ndarray
    ) -> np.ndarray:
        is_thin = ~_is_thick(self._least_expected(pairs))
        both, left, right = (table[name][is_thin] for name in list(table)[:3])
        # Where the items avoid each other, the first attracts the absence of the second.
        avoid = both * self.rows < left * right
        both, right = np.where(avoid, left - both, both), np.where(avoid, self.rows - right, right)
        p_values = np.empty(len(pairs))
        p_values[is_thin] = np.fmin(
            2 * significance.fisher_greater(both, left, right, self.rows), 1
        )
        p_values[~is_thin] = _upper_tail(statistics[~is_thin], 2)
        return p_values

    def _extended(self, context: Context, itemsets: np.ndarray) -> np.ndarray:
        """The testable sets, one item longer, of which every subset is among these."""
        names = [f"item{position}" for position in range(itemsets.shape[1])]
        # Sets are joined on their rarest items, which have the fewest partners.
        known = pl.DataFrame(itemsets[:, ::-1].copy(), names, orient="row")
        siblings = known.group_by(names[:-1]).len()["len"].cast(pl.Int64)
        context.check_budget(int((siblings * (siblings - 1) // 2).sum()), _REMEDY)
        joined = known.lazy().join(known.lazy().rename({names[-1]: "added"}), names[:-1])
        joined = joined.filter(pl.col(names[-1]) > pl.col("added"))
        for omitted in names[:-1]:
            subset = [name for name in (*names, "added") if name != omitted]
            joined = joined.join(known.lazy(), left_on=subset, right_on=names, how="semi")
        longer = joined.collect().to_numpy()[:, ::-1]
        return longer[_is_thick(self._least_expected(longer))]

    def _test(self, context: Context, itemsets: np.ndarray) -> tuple[pl.DataFrame, np.ndarray]:
        is_used = np.bincount(itemsets.ravel(), minlength=len(self.shares)) > 0
        singles = self.items.column(self.ranked.code_of[is_used], np.arange(is_used.sum() + 1))
        bits = ItemRows.of(self.ranked.baskets, self.items, singles).row_sets(singles)
        row_of, stop = np.cumsum(is_used) - 1, context.stop
        arguments = bits, self.shares[is_used], self.rows, self.min_count

        def test(some: np.ndarray) -> tuple[np.ndarray, ...]:
            results = np.zeros((len(some), 3))
            score_tables(*arguments, np.ascontiguousarray(row_of[some]), stop, results)
            kept = 4 * results[:, 1] > 2 ** some.shape[1]
            counts, _, statistics = results[kept].T
            p_values = _upper_tail(statistics, some.shape[1])
            return self._judged(some[kept], counts, statistics, p_values)

        jobs = np.array_split(itemsets, len(itemsets) // _TABLES_A_JOB + 1)
        return self._described(*map(np.concatenate, zip(*context.map(test, jobs), strict=True)))

    def _judged(
        self, itemsets: np.ndarray, counts: np.ndarray, statistics: np.ndarray, p_values: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Of some supported sets, those worth extending, the correlated ones, and their figures."""
        length = itemsets.shape[1]
        candidates = self.candidates[min(length, self.longest)]
        adjusted = significance.layered(p_values, candidates, self.longest - 1)
        found = adjusted <= self.alpha
        figures = np.column_stack(
            [each[found] for each in (counts, statistics, p_values, adjusted)]
        )
        could_grow = _is_thick(self._least_expected(itemsets) * self.minorities.max(initial=0))
        return itemsets[~found & could_grow & (length < self.longest)], itemsets[found], figures

    def _described(
        self, open_sets: np.ndarray, found: np.ndarray, figures: np.ndarray
    ) -> tuple[pl.DataFrame, np.ndarray]:
        if has_groups(self.items):
            is_kept, is_open = (
                ~mixes_levels(self.items, self._column(x)) for x in (found, open_sets)
            )
            found, figures, open_sets = found[is_kept], figures[is_kept], open_sets[is_open]
        counts, statistics, p_values, adjusted = figures.T
        columns = {
            "items": self._column(found),
            "count": counts.astype(np.int64),
            "expected_count": self.rows * self.shares[found].prod(axis=1),
            "chi_squared": statistics,
            "p_value": p_values,
            "adjusted_p": adjusted,
        }
        return pl.DataFrame(columns), open_sets

    def _column(self, itemsets: np.ndarray) -> pl.Series:
        codes, offsets = np.sort(self.ranked.code_of[itemsets]), np.arange(len(itemsets) + 1)
        return self.items.column(codes.ravel(), offsets * itemsets.shape[1])

    def _least_expected(self, itemsets: np.ndarray) -> np.ndarray:
        return self.rows * self.minorities[itemsets].prod(axis=1)


def _is_thick(least_expected: np.ndarray) -> np.ndarray:
    return least_expected >= _LEAST_EXPECTED * _ROUNDING


def _upper_tail(statistics: np.ndarray, length: int) -> np.ndarray:
    from scipy.special import chdtrc

    return chdtrc(2**length - length - 1, statistics)


def _with_negative_rules(sets: pl.DataFrame, data: Baskets) -> pl.DataFrame:
    """Each pair that is seen less often than expected is followed by its two rules."""
    items, counts = pl.col("items"), pl.Series(data.counts)
    sides = [items.list.slice(position, 1) for position in (0, 1)]
    margins = [pl.lit(counts).gather(items.list.get(i).to_physical()) for i in (0, 1)]
    sets = sets.with_row_index()
    pairs = sets.filter(
        items.list.len() == 2, pl.col("count") * len(data) < margins[0] * margins[1]
    )
    rules = (
        pairs.with_columns(
            pattern_type=pl.lit("NegativeRule"),
            antecedent=sides[left],
            consequent=sides[1 - left],
            antecedent_count=margins[left],
            consequent_count=margins[1 - left],
        )
        for left in (0, 1)
    )
    kinds = [sets.with_columns(pattern_type=pl.lit("CorrelatedItemset")), *rules]
    return pl.concat(kinds, how="diagonal").sort("index", maintain_order=True).drop("index")
