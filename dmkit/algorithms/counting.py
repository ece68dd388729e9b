"""Counts patterns on data: the data that they came from, or any other.

The items of any dictionary are looked up in baskets or in a table. A missing value satisfies no
condition, not even a negated one, and an item that the data has never seen holds nowhere.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice

import numpy as np
import polars as pl

from dmkit.kernels.counting import ALL_ROWS, count_patterns, find_pivots, transpose
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets, Dataset, Table
from dmkit.model.errors import DataError
from dmkit.model.items import Item, Items
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import flatten, offsets_of

Ragged = tuple[np.ndarray, np.ndarray]
_PATTERNS_A_JOB = 20_000
_NOWHERE = np.empty(0, np.int32)


class ItemRows:
    """Where the items of a dictionary hold in a data set.

    Patterns are columns of item lists over that dictionary. Several columns are joined row by
    row, so `counts(antecedent, consequent)` counts whole rules. With a `context`, counting uses
    all workers and answers Ctrl-C. `of` spares the items that no pattern has.
    """

    def __init__(
        self,
        data: Dataset,
        items: Items,
        context: Context | None = None,
        wanted: np.ndarray | None = None,
    ) -> None:
        _check_countable(data)
        self.data, self.items, self._context = data, items, context
        self._own = data if isinstance(data, Baskets) and data.items is items else None
        self._wanted = np.arange(len(items)) if wanted is None else wanted

    @classmethod
    def of(
        cls, data: Dataset, items: Items, *columns: pl.Series, context: Context | None = None
    ) -> "ItemRows":
        """For the items in these columns alone. No other may then be counted."""
        _check_countable(data)
        used = sum(np.bincount(flatten(each)[0], minlength=len(items)) for each in columns)
        return cls(data, items, context, np.flatnonzero(used))

    @classmethod
    def behind(cls, context: Context, patterns: Patterns, *columns: pl.Series) -> "ItemRows":
        """`of`, on the data that a step's input patterns were counted on."""
        return cls.of(data_behind(context), patterns.items, *columns, context=context)

    @cached_property
    def lists(self) -> Ragged:
        """The ascending int32 rows of every item, and each item's offset in them."""
        if self._own is not None:
            return transposed(*self._own.arrays, len(self.items))
        conditions = [Item(*row[1:]) for row in self.items.frame[self._wanted].iter_rows()]
        members = [_members(each) for each in conditions]
        plain = [item for group in members for item in group]
        data = self.data
        lists = _in_baskets(data, plain) if isinstance(data, Baskets) else _in_table(data, plain)
        found = [_of_group(list(islice(lists, len(each))), each[0].negated) for each in members]
        sizes = np.zeros(len(self.items), np.int64)
        sizes[self._wanted] = [len(rows) for rows in found]
        return np.concatenate([_NOWHERE, *found], dtype=np.int32), offsets_of(sizes)

    @cached_property
    def baskets(self) -> Baskets:
        """The data as baskets over the dictionary."""
        return Baskets.of(self.items, *self._by_row, self.data.about)

    def item_sets(self) -> np.ndarray:
        """The `row_sets` of the single items, by code."""
        codes = np.arange(len(self.items) + 1)
        return self.row_sets(self.items.column(codes[:-1], codes))

    def counts(self, *all_of: pl.Series, any_of: pl.Series | None = None) -> np.ndarray:
        """How many rows hold every item of `all_of` and at least one of `any_of`.

        An empty list, in either, asks for nothing.
        """
        conjunctions, disjunctions = _conditions(all_of, any_of)
        pivots = np.empty(len(conjunctions[1]) - 1, np.int32)
        find_pivots(*conjunctions, self.lists[1], len(self.data), pivots)
        order = np.argsort(pivots, kind="stable")
        counts = np.empty(len(order), np.int64)
        counts[order] = self._search(conjunctions, disjunctions, order, pivots[order], 0)[0]
        return counts

    def rule_counts(self, antecedent: pl.Series, consequent: pl.Series) -> dict[str, np.ndarray]:
        """The three count columns of rules."""
        return {
            "count": self.counts(antecedent, consequent),
            "antecedent_count": self.counts(antecedent),
            "consequent_count": self.counts(consequent),
        }

    def row_sets(self, *all_of: pl.Series, any_of: pl.Series | None = None) -> np.ndarray:
        """The rows that `counts` counts: for each pattern, uint64 words as in `kernels.bits`."""
        conjunctions, disjunctions = _conditions(all_of, any_of)
        order = np.arange(len(conjunctions[1]) - 1)
        pivots, words = np.full(len(order), ALL_ROWS, np.int32), (len(self.data) + 63) // 64
        return self._search(conjunctions, disjunctions, order, pivots, words)[1]

    @cached_property
    def _by_row(self) -> Ragged:
        return transposed(*self.lists, len(self.data)) if self._own is None else self._own.arrays

    def _search(
        self, all_of: Ragged, any_of: Ragged, order: np.ndarray, pivots: np.ndarray, words: int
    ) -> tuple[np.ndarray, np.ndarray]:
        context = self._context
        stop = context.stop if context else np.zeros(1, np.int64)
        job = partial(_count, (self._by_row, self.lists, all_of, any_of), words, stop)
        if context is None:
            return job((order, pivots))
        pieces = min(len(order) // _PATTERNS_A_JOB + 1, 4 * context.workers)
        jobs = zip(np.array_split(order, pieces), np.array_split(pivots, pieces), strict=True)
        counts, row_sets = zip(*context.map(job, jobs, "counting"), strict=True)
        return np.concatenate(counts), np.concatenate(row_sets)


def data_behind(context: Context) -> Dataset:
    """The data that a step's input patterns were counted on."""
    if context.data is None:
        raise DataError(
            "This step needs the data of the run, which is not at hand. Recount the run on it."
        )
    return context.data


def transposed(values: np.ndarray, offsets: np.ndarray, size: int) -> Ragged:
    """For each of `size` values, the lists that hold it: from baskets to row lists, and back."""
    starts = offsets_of(np.bincount(values, minlength=size))
    lists = np.empty(len(values), np.int32)
    transpose(values, offsets, starts.copy(), lists)
    return lists, starts


def as_booleans(row_sets: np.ndarray, rows: int) -> np.ndarray:
    """One row set, or an array of them, with a Boolean for each row."""
    return np.unpackbits(row_sets.view(np.uint8), -1, rows, "little").view(bool)


def _check_countable(data: Dataset) -> None:
    if not isinstance(data, Baskets | Table):
        raise DataError(f"This step counts on baskets or on a table, and has {data.extent}.")


def _count(
    lists: tuple[Ragged, ...], words: int, stop: np.ndarray, job: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    size = len(job[0])
    counts, row_sets = np.empty(size, np.int64), np.empty((size if words else 0, words), np.uint64)
    count_patterns(*lists, *job, counts, row_sets, stop)
    return counts, row_sets


def _conditions(all_of: tuple[pl.Series, ...], any_of: pl.Series | None) -> tuple[Ragged, Ragged]:
    size = len(any_of if any_of is not None else all_of[0])
    nothing = _NOWHERE, np.zeros(size + 1, np.int64)
    if len(all_of) > 1:
        all_of = (pl.select(pl.concat_list(each.to_physical() for each in all_of)).to_series(),)
    return flatten(all_of[0]) if all_of else nothing, nothing if any_of is None else flatten(any_of)


def _members(item: Item) -> list[Item]:
    """A group is counted by its members, so that other data needs no taxonomy."""
    if item.members is None:
        return [item]
    attribute, values = json.loads(item.members)
    return [Item(attribute, value, negated=item.negated) for value in values]


def _of_group(lists: list[np.ndarray], negated: bool) -> np.ndarray:
    """The rows of any member, or for a negated group, those of all the negated members."""
    if len(lists) == 1:
        return lists[0]
    return np.flatnonzero(np.bincount(np.concatenate(lists)) >= (len(lists) if negated else 1))


def _in_baskets(data: Baskets, conditions: list[Item]) -> Iterator[np.ndarray]:
    """A negated token holds where it is absent; a negated value where its attribute has another."""
    rows, offsets = transposed(*data.arrays, len(data.items))
    codes = {text: code for code, text in enumerate(data.items.texts)}
    is_negated, siblings = data.items.frame["negated"].to_numpy(), defaultdict(list)
    if any(item.negated for item in conditions):
        for sibling, attribute in enumerate(data.items.frame["attribute"]):
            if attribute is not None:
                siblings[attribute].append(sibling)

    def holders(code: int | None) -> np.ndarray:
        return _NOWHERE if code is None else rows[offsets[code] : offsets[code + 1]]

    for item in conditions:
        code = codes.get(item.text)
        if not item.negated or (code is not None and is_negated[code]):
            yield holders(code)
            continue
        held = np.full(len(data), item.attribute is None)
        for sibling in siblings[item.attribute]:
            held[holders(sibling)] = True
        held[holders(codes.get(item._replace(negated=False).text))] = False
        yield np.flatnonzero(held)


def _in_table(data: Dataset, conditions: list[Item]) -> Iterator[np.ndarray]:
    columns = {column.name: _Column(column) for column in data.frame}
    for item in conditions:
        yield columns[item.attribute].rows(item) if item.attribute in columns else _NOWHERE


class _Column:
    """Few rows can make a numeric column look nominal, or the reverse, so it is read either way."""

    def __init__(self, values: pl.Series) -> None:
        self.values = values

    @cached_property
    def numbers(self) -> np.ndarray:
        values = self.values if self.values.dtype.is_numeric() else self.values.cast(pl.String)
        return values.cast(pl.Float64, strict=False).to_numpy()

    @cached_property
    def groups(self) -> dict[str | float, np.ndarray]:
        frame = self.values.to_frame("value").with_row_index("row").drop_nulls()
        grouped = frame.group_by("value").agg("row")
        rows, offsets = flatten(grouped["row"])
        return dict(zip(grouped["value"], np.split(rows, offsets[1:-1]), strict=False))

    def rows(self, item: Item) -> np.ndarray:
        if item.value is None:
            above = self.numbers >= -np.inf if item.lower is None else self.numbers > item.lower
            within = above if item.upper is None else above & (self.numbers <= item.upper)
            held = np.flatnonzero(within)
        elif self.values.dtype.is_numeric():
            number = pl.Series([item.value]).cast(pl.Float64, strict=False).item()
            held = self.groups.get(number, _NOWHERE)
        else:
            held = self.groups.get(item.value, _NOWHERE)
        if not item.negated:
            return held
        known = self.values.is_not_null().to_numpy(writable=True)
        known[held] = False
        return np.flatnonzero(known)
