"""The items that a run's association rules suggest for baskets."""

from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows, Ragged, transposed
from dmkit.kernels.recommending import fire
from dmkit.model.datasets import Baskets, Dataset
from dmkit.model.errors import TaskError
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten
from dmkit.model.record import Record

_STEPS_A_CALL = 20_000_000
"""Bounds the rules tried in one call of the kernel, between which Ctrl-C is answered."""


class _RuleIndex:
    """Rules from best to worst, each filed under the least used item of its antecedent."""

    def __init__(self, rules: Patterns, quality: str, sign: int) -> None:
        if quality not in rules.frame:
            raise TaskError(f"These rules have no {quality}. Mine them with measures={quality}.")
        sides = pl.col("antecedent", "consequent")
        merit = [-sign * pl.col(quality), -pl.col("count"), pl.sum_horizontal(sides.list.len())]
        self.frame = rules.frame.sort(*merit, sides.to_physical(), nulls_last=True)
        codes, offsets = flatten(self.frame["antecedent"])
        self.consequents = flatten(self.frame["consequent"])
        size, is_filled = len(rules.items), np.diff(offsets) > 0
        uses = np.bincount(codes, minlength=size)
        triggers = np.full(len(rules), size, np.int32)
        keys = uses[codes] << 32 | codes
        triggers[is_filled] = np.minimum.reduceat(keys, offsets[:-1][is_filled]) & 0xFFFFFFFF
        self.triggered = transposed(triggers, np.arange(len(rules) + 1), size + 1)
        self.antecedents = flatten(self.frame["antecedent"].gather(self.triggered[0]))
        self.groups = rules.items.groups
        self.offered = np.count_nonzero(np.bincount(self.consequents[0]))

    def suggestions(self, baskets: Ragged, top: int | None) -> pl.DataFrame:
        """Each `basket`'s `item` codes, best first, with the row of their `rule`."""
        size, step = len(baskets[1]) - 1, max(1, _STEPS_A_CALL // (len(self.frame) + 1))
        arguments = self.antecedents, self.consequents, self.triggered, self.groups, baskets
        parts = []
        for first in range(0, size, step):
            last = min(first + step, size)
            found = np.empty(((last - first) * self.offered, 3), np.int32)
            found = found[: fire(*arguments, first, last, found)]
            part = pl.DataFrame(found, ["basket", "item", "rule"], orient="row")
            part = part.sort("basket", "rule", "item")
            parts.append(part.filter(pl.row_index().over("basket") < top) if top else part)
        return pl.concat(parts)


_indexes: WeakKeyDictionary[Patterns, dict[str, _RuleIndex]] = WeakKeyDictionary()


def recommend(
    record: Record, data: Dataset, top: int | None, quality: str, sign: int
) -> pl.DataFrame:
    """For each row of the data, the items that it lacks, each with its best rule by `quality`.

    `sign` is that measure's. A row that has a value of some column gets no other value of it.
    """
    rules, items = record.patterns, record.patterns.items
    known = _indexes.setdefault(rules, {})
    if quality not in known:
        known[quality] = _RuleIndex(rules, quality, sign)
    wanted = None
    if isinstance(data, Baskets):
        could_hold = items.texts.is_in(data.items.texts.implode()) | items.frame["negated"]
        wanted = could_hold.arg_true().to_numpy()
    found = known[quality].suggestions(ItemRows(data, items, wanted=wanted).baskets.arrays, top)
    columns = [found["basket"], items.texts.cast(items.dtype).gather(found["item"]).alias("item")]
    if items.frame["label"].count():
        columns.append(items.frame["label"].gather(found["item"]))
    if "key" in data.about:
        columns.insert(1, data.about["key"].gather(found["basket"]))
    return pl.DataFrame([*columns, *known[quality].frame[found["rule"]]])
