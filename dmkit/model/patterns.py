"""What algorithms find."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from dmkit.model.digest import digest
from dmkit.model.items import Items

COUNTS = ("count", "antecedent_count", "consequent_count", "rows")


class Patterns:
    """A row for each pattern, counted on `rows` rows of data.

    The frame starts with the parts that the pattern type's notation names, as lists of items in
    ascending order. Every other column is a property of the ontology: the integer counts
    (`count`, and for rules `antecedent_count` and `consequent_count`) and what the algorithm
    alone can compute. The dispatcher adds the measures that have a formula. Where the rows are
    of several subtypes, the String column `pattern_type` names each row's.

    `facts` is JSON that belongs to the set as a whole, such as a classifier's default class.
    Its entry `periods` labels the positions of columns that hold a list of numbers.

    A function in place of the frame is called when someone first needs the columns, so a
    compact form can pass from step to step unexpanded. It comes with its `size`. A subclass
    passes None and overrides `frame`: one of its own methods would tie it in a cycle, and keep
    its arrays until the garbage collector runs.
    """

    def __init__(
        self,
        items: Items,
        frame: pl.DataFrame | Callable[[], pl.DataFrame] | None,
        rows: int,
        facts: Mapping[str, Any] | None = None,
        size: int | None = None,
    ) -> None:
        self.items = items
        self.rows = rows
        self.facts = dict(facts or {})
        self._frame = frame
        self._size = size

    def __len__(self) -> int:
        return self.frame.height if self._size is None else self._size

    @cached_property
    def frame(self) -> pl.DataFrame:
        assert self._frame is not None
        return self._frame if isinstance(self._frame, pl.DataFrame) else self._frame()

    @property
    def counts(self) -> dict[str, Any]:
        """What a measure is computed from."""
        names = (name for name in COUNTS if name in self.frame.columns)
        return {name: self.frame[name].to_numpy() for name in names} | {"rows": self.rows}

    @cached_property
    def digest(self) -> str:
        # Single precision, because the last bit of a logarithm varies between processors.
        columns = self.frame.select(sorted(self.frame.columns))
        return digest(columns, facts=[self.rows, self.facts], precision=np.float32)

    def with_frame(self, frame: pl.DataFrame) -> "Patterns":
        """Other rows or columns over the same dictionary and data."""
        return Patterns(self.items, frame, self.rows, self.facts)
