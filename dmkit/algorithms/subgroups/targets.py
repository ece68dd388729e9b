"""The class of each row of a table, from the `target` setting."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Table
from dmkit.model.errors import DataError, TaskError, unknown
from dmkit.model.items import Item, number_text

MAX_CLASSES = 1_000
MAX_NUMERIC_CLASSES = 20
_SIGNS = ("=", "<=", ">")
_VALUES_LISTED = 20


@dataclass(frozen=True, eq=False)
class Target:
    """The rows of a table whose class is known.

    `labels` has each row's place in `classes`, and `wanted` the places of the classes of
    interest. One class of interest stands against all other rows as one class.
    """

    table: Table
    column: str
    classes: list[Item]
    labels: np.ndarray
    wanted: list[int]

    @classmethod
    def of(cls, table: Table, text: str, context: Context | None = None) -> "Target":
        """Read `column`, `column=value`, `column>number` or `column<=number`.

        With a `context`, rows that are dropped for a missing class are recorded.
        """
        name, sign, operand = parsed(text, table.frame.columns)
        if missing := table.frame[name].null_count():
            if missing == len(table):
                raise DataError(f"The target {name} is missing in every row.")
            table = table.take(table.frame[name].is_not_null().arg_true().to_numpy())
        if context:
            context.dropped(missing, f"rows with no value for {name}")
        column = table.frame[name]
        split = _by_value if sign in ("", "=") else _by_threshold
        target = cls(table, name, *split(column, sign, operand))
        if np.count_nonzero(target.sizes) < 2:
            raise DataError(f"The target {text} needs two classes, and all rows are of one.")
        return target

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def names(self) -> list[str]:
        """The classes as a prediction names them: by their value, if they have one."""
        return [c.text if c.negated or c.value is None else c.value for c in self.classes]

    def take(self, rows: np.ndarray) -> "Target":
        return replace(self, table=self.table.take(rows), labels=self.labels[rows])

    def dealt(self, seed: int) -> np.ndarray:
        """The rows class by class, each class shuffled: any stride of them is stratified.

        The shuffle starts from the rows' values, so their order in the table has no effect.
        """
        frame = self.table.frame
        keys = pl.DataFrame({str(i): frame[name] for i, name in enumerate(sorted(frame.columns))})
        ordered = keys.select(pl.arg_sort_by(keys.columns)).to_series()
        shuffled = np.random.default_rng(seed).permutation(ordered.to_numpy())
        return shuffled[np.argsort(self.labels[shuffled], kind="stable")]


Classes = tuple[list[Item], np.ndarray, list[int]]


def parsed(text: str, columns: list[str]) -> tuple[str, str, str]:
    """Column names and values may hold signs too, so the longest name that fits is the column."""
    if text in columns:
        return text, "", ""
    for name in sorted(filter(text.startswith, columns), key=len, reverse=True):
        rest = text.removeprefix(name).lstrip()
        for sign in filter(rest.startswith, _SIGNS):
            return name, sign, rest.removeprefix(sign)
        if rest.startswith(("<", "!=")):
            raise TaskError(f"Write the target as {name}, {name}=v, {name}>c or {name}<=c.")
    raise TaskError(unknown("target column", text.partition("=")[0], columns))


def _by_value(column: pl.Series, sign: str, operand: str) -> Classes:
    is_numeric = column.dtype.is_numeric()
    distinct = column.unique().sort()
    if not sign and len(distinct) > (MAX_NUMERIC_CLASSES if is_numeric else MAX_CLASSES):
        example = f">{number_text(distinct[len(distinct) // 2])}" if is_numeric else "=value"
        raise TaskError(
            f"{column.name} has {len(distinct):,} values, too many to take each as a class. "
            f"Name one class, as in {column.name}{example}."
        )
    values = [number_text(each) for each in distinct] if is_numeric else distinct.to_list()
    labels = np.searchsorted(distinct.to_physical().to_numpy(), column.to_physical().to_numpy())
    if not sign:
        return [Item(column.name, value) for value in values], labels, list(range(len(values)))
    place = _place(column.name, operand, values)
    if len(values) <= 2:
        return [Item(column.name, value) for value in values], labels, [place]
    one = Item(column.name, values[place])
    return [one, one._replace(negated=True)], (labels != place).astype(np.int64), [0]


def _place(name: str, operand: str, values: list[str]) -> int:
    for spelling in (operand, operand.strip()):
        if spelling in values:
            return values.index(spelling)
    texts = pl.Series(values, dtype=pl.String)
    same = texts.str.to_lowercase() == operand.strip().lower()
    same |= texts.cast(pl.Float64, strict=False) == _number(operand)
    if same.sum() == 1:
        return int(same.arg_true()[0])
    listed = ", ".join(values[:_VALUES_LISTED]) + (", ..." if len(values) > _VALUES_LISTED else "")
    raise TaskError(f"No row has {name}={operand[:200]}. Its values are: {listed or 'none'}.")


def _by_threshold(column: pl.Series, sign: str, operand: str) -> Classes:
    cut = _number(operand)
    numbers = column if column.dtype.is_numeric() else column.cast(pl.String)
    numbers = numbers.cast(pl.Float64, strict=False)
    if not math.isfinite(cut) or numbers.has_nulls():
        raise TaskError(
            f"The target {column.name}{sign}{operand[:200]} must compare numbers. "
            f"For a value, write {column.name}=value."
        )
    classes = [Item(column.name, upper=cut), Item(column.name, lower=cut)]
    return classes, (numbers.to_numpy() > cut).astype(np.int64), [int(sign == ">")]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
