"""The conditions that descriptions are made of, and the rows on which each holds."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.preparation.columns import (
    MISSING,
    cells_between,
    cells_of,
    is_identifier,
    quantile_cuts,
    without_identifiers,
)
from dmkit.algorithms.subgroups.targets import Target
from dmkit.kernels.covers import Grid, mark_conditions
from dmkit.model.contract import Context
from dmkit.model.items import Item, Items
from dmkit.model.ragged import offsets_of

MAX_VALUES = 1_000


class Attribute(NamedTuple):
    """A column as the cell of each row: a value, a stretch between two cuts, or −1 if missing.

    Each condition holds from its first to its last cell, or if it is negated in all others.
    """

    cells: np.ndarray
    size: int
    conditions: list[tuple[Item, int, int]]


class RowSets(NamedTuple):
    """The layout of `kernels.covers`, with the first word of each class."""

    sets: np.ndarray
    grid: Grid
    starts: np.ndarray


@dataclass(frozen=True, eq=False)
class Conditions:
    """The conditions on a table's columns. A code is a place in `items`, which is in item order.

    `cells`, `size` and `tests` are those of a grid, and `choices` each attribute's conditions.
    """

    items: list[Item]
    choices: list[list[Item]]
    cells: np.ndarray
    size: int
    tests: np.ndarray

    @classmethod
    def of(
        cls,
        target: Target,
        numeric: Callable[[pl.Series], Attribute],
        negations: bool = False,
        context: Context | None = None,
    ) -> "Conditions":
        """With a `context`, what is left out is recorded."""
        frame = pl.DataFrame([each for each in target.table.frame if each.name != target.column])
        if context:
            frame = without_identifiers(context, frame)
        else:
            frame = pl.DataFrame(list(filterfalse(is_identifier, frame)))
        cells = np.ones((len(target), max(frame.width, 1)), np.uint32)
        choices: list[list[Item]] = []
        tests, size = [], 0
        for column, kind in zip(frame.select(pl.all().to_physical()), frame.dtypes, strict=True):
            if isinstance(kind, pl.Enum):
                attribute = _nominal(column, kind.categories.to_list(), negations, context)
            else:
                attribute = numeric(column)
            if not attribute.conditions:
                continue
            missing, last = size + 1, size + 1 + attribute.size
            cells[:, len(choices)] = attribute.cells + (missing + 1)
            choices.append([item for item, _, _ in attribute.conditions])
            for item, first, final in attribute.conditions:
                ends = missing + first, missing + final + 1
                tests.append((missing, last, *ends) if item.negated else (*ends, 0, 0))
            size = last
        items = [item for each in choices for item in each]
        order = sorted(range(len(items)), key=[item.text for item in items].__getitem__)
        cells = np.ascontiguousarray(cells[:, : max(len(choices), 1)])
        everywhere = 0, int(cells[:, 0].max()), 0, 0
        table = np.array([*(tests[i] for i in order), everywhere], np.uint32)
        return cls([items[i] for i in order], choices, cells, max(size, 1), table)

    def __len__(self) -> int:
        return len(self.items)

    def row_sets(self, labels: np.ndarray, classes: int) -> RowSets:
        members = [np.flatnonzero(labels == label) for label in range(classes)]
        starts = offsets_of(np.array([(len(each) + 63) // 64 for each in members]))
        rows = np.full(64 * starts[-1], -1, np.int32)
        for start, each in zip(starts, members, strict=False):
            rows[64 * start :][: len(each)] = each
        sets = np.empty((len(self) + 1, starts[-1]), np.uint64)
        grid = self.cells, self.size, self.tests, rows
        mark_conditions(grid, sets)
        return RowSets(sets, grid, starts)

    def rules(
        self, codes: np.ndarray, offsets: np.ndarray, classes: list[Item], labels: np.ndarray
    ) -> tuple[Items, dict[str, pl.Series]]:
        """The two sides of some rules, over a dictionary of the classes and the conditions used."""
        used, places = np.unique(codes, return_inverse=True)
        known = [*(self.items[code] for code in used), *classes]
        items = Items.of(known)
        recoded = items.codes([item.text for item in known])
        return items, {
            "antecedent": items.column(recoded[places], offsets),
            "consequent": items.column(recoded[len(used) + labels], np.arange(len(labels) + 1)),
        }

    def descriptions(self, longest: int) -> np.ndarray:
        """For each length up to `longest`, how many descriptions have no needless condition.

        Of one attribute such a description has a value, or some negated values, or one or two
        bounds.
        """
        counts = np.zeros(longest + 1)
        counts[0] = 1
        with np.errstate(over="ignore", invalid="ignore"):
            for items in self.choices:
                counts = np.convolve(counts, _ways(items, longest))[: longest + 1]
        return counts


def bounds(column: pl.Series, max_cuts: int) -> Attribute:
    """A numeric column with the conditions ≤ and > for each of its cuts."""
    name, cuts = column.name, quantile_cuts(column, max_cuts + 1)
    below = [(Item(name, upper=cut), 0, cell) for cell, cut in enumerate(cuts.tolist())]
    above = [(Item(name, lower=item.upper), cell + 1, len(cuts)) for item, _, cell in below]
    return Attribute(cells_between(cuts, column.to_numpy()), len(cuts) + 1, below + above)


def _nominal(
    column: pl.Series, values: list[str], negations: bool, context: Context | None
) -> Attribute:
    """`column` has each row's place in `values`."""
    cells = cells_of(column)
    counts = np.bincount(cells + 1, minlength=len(values) + 1)[1:]
    telling = np.flatnonzero((counts > 0) & (counts < len(cells)))
    size = len(values)
    their_cells: np.ndarray = telling
    if len(telling) > MAX_VALUES:
        if context:
            context.bound_reached(
                f"{column.name} has {len(telling):,} values; only the {MAX_VALUES:,} commonest "
                "were tried."
            )
        telling = telling[np.argsort(-counts[telling], kind="stable")[:MAX_VALUES]]
        renumbered = np.full(size + 1, MAX_VALUES, np.int32)
        renumbered[telling], renumbered[MISSING] = np.arange(MAX_VALUES), MISSING
        cells, size, their_cells = renumbered[cells], MAX_VALUES + 1, renumbered[telling]
    placed = zip(telling.tolist(), their_cells.tolist(), strict=True)
    conditions = [(Item(column.name, values[value]), cell, cell) for value, cell in placed]
    if negations and len(telling) > 2:  # Of two values, each is the negation of the other.
        conditions += [(item._replace(negated=True), cell, cell) for item, cell, _ in conditions]
    return Attribute(cells, size, conditions)


def _ways(items: list[Item], longest: int) -> np.ndarray:
    """How many ways there are to take 0, 1, 2, ... of the conditions on one attribute."""
    cuts = sum(item.upper is not None for item in items)
    negated = sum(item.negated for item in items)
    ways = [1.0, float(len(items)), cuts * (cuts - 1) / 2]
    if negated:
        taken = np.arange(1, min(negated, longest) + 1)
        ways[2:] = np.cumprod((negated + 1 - taken) / taken)[1:]
    return np.array(ways)
