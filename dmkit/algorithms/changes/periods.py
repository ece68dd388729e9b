"""The periods of a data set, and a support that suits them all."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from decimal import Context as Rounding
from typing import Generic, TypeVar

import numpy as np

from dmkit.algorithms.itemsets.eclat import frequent_itemsets
from dmkit.algorithms.itemsets.miner import REMEDY
from dmkit.algorithms.itemsets.tree import ItemsetTree
from dmkit.algorithms.itemsets.workable import workable_count
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets, Dataset
from dmkit.model.errors import DataError
from dmkit.model.thresholds import frequent_count
from dmkit.model.wording import counted

Data = TypeVar("Data", bound=Dataset)

_TELLING_COUNT = 20  # A rarer pattern hardly ever passes a corrected test.
_TINY = 10  # A period is tiny when the largest has this many times its rows.
_LISTED = 4


@dataclass(frozen=True)
class Periods(Generic[Data]):
    """The periods that have rows, in order."""

    labels: list[str]
    parts: list[Data]

    @classmethod
    def of(cls, context: Context, data: Data, *, pair: bool = False) -> "Periods[Data]":
        column = data.about["period"]
        context.dropped(column.null_count(), "rows in no period")
        groups = column.to_frame().with_row_index().drop_nulls().group_by("period").agg("index")
        labels, rows = groups.sort("period")
        periods = cls(labels.to_list(), [data.take(each.to_numpy()) for each in rows])
        if len(labels) < 2:
            raise DataError(f"A comparison needs two periods, and the data has {periods}.")
        if pair and len(labels) > 2:
            raise DataError(
                f"Changes are between two periods, and the data has {periods}. "
                "Give a date with split or later data with after, or mine trends."
            )
        context.note(f"Compared {periods}.")
        return periods

    def __str__(self) -> str:
        each = [f"{k} ({counted(n, 'rows')})" for k, n in zip(self.labels, self.sizes, strict=True)]
        if len(each) > _LISTED:
            return f"{len(each):,} periods: {', '.join(each[:2])}, ..., {each[-1]}"
        return ", ".join(each) or "none"

    @property
    def sizes(self) -> np.ndarray:
        return np.array([len(part) for part in self.parts], np.int64)


@dataclass(frozen=True, kw_only=True)
class PeriodSearch:
    """A support is a share of each period's own rows, and a count holds in each period alike."""

    min_support: Decimal | None
    min_count: int | None
    max_length: int | None

    def itemsets(self, context: Context, periods: Periods[Baskets], most: int) -> list[ItemsetTree]:
        """Each period's frequent itemsets. A chosen threshold leaves at most `most` in each."""
        min_support, min_count = self.min_support, self.min_count
        if min_support is None and min_count is None:
            min_support, min_count = self._workable(context, periods, most)
        trees = []
        for part in periods.parts:
            count = frequent_count(min_support, min_count, len(part))
            trees.append(frequent_itemsets(context, part, count, self.max_length))
            context.check_budget(sum(map(len, trees)), REMEDY)
        return trees

    def _workable(
        self, context: Context, periods: Periods[Baskets], most: int
    ) -> tuple[Decimal | None, int | None]:
        largest = int(periods.sizes.max())
        count = max(2, min(_TELLING_COUNT, largest // 10))
        support = min(_rounded_share(count, largest), Decimal(1))
        # Among many periods, a share that suits a tiny one would leave nothing in the others.
        by_count = len(periods.parts) > 2 and periods.sizes.min() * _TINY < largest
        for part in periods.parts:
            floor = count if by_count else frequent_count(support, None, len(part))
            if (needed := workable_count(context, part, most, self.max_length, floor)) > floor:
                count, support = needed, _rounded_share(needed, len(part))
        name, value = ("min_count", count) if by_count else ("min_support", support)
        context.choose(name, value)
        context.note(
            f"The chosen {name} is workable in every period. "
            "Set min_support or min_count for more or fewer patterns."
        )
        return (None, count) if by_count else (support, None)


def _rounded_share(count: int, rows: int) -> Decimal:
    """The least share of two digits that asks for at least `count` of `rows`."""
    rounding = Rounding(prec=2, rounding=ROUND_FLOOR)
    return rounding.next_plus(rounding.divide(count - 1, rows))
