"""The data that algorithms mine."""

import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from dmkit.model.digest import digest
from dmkit.model.items import Items
from dmkit.model.ragged import flatten, list_column, unnest
from dmkit.model.step import Step

_TRAITS = {"time": "DatedData", "customer": "CustomerData", "period": "PeriodData"}


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows to mine. The name of each subclass is its data kind in the ontology.

    `about` tells more of each row, in any of these columns: `key` (String, such as an invoice
    number), `time` (Datetime in microseconds, without zone), `customer` (String) and `period`
    (an Enum whose categories are the periods in order). The dispatcher sets `origin`.
    """

    frame: pl.DataFrame
    items: Items = field(default_factory=lambda: Items.of([]))
    about: pl.DataFrame = field(default_factory=pl.DataFrame)
    origin: Step | None = None

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return f"<dmkit data: {self.extent}>"

    def _repr_html_(self) -> str:
        rows = self.frame.head(10).with_columns(
            self.about.head(10).drop(self.frame.columns, strict=False)
        )
        return f"<p>{self.extent}</p>{rows._repr_html_()}"

    @property
    def extent(self) -> str:
        return f"{len(self):,} {type(self).__name__.lower()} of {len(self.items):,} items"

    @property
    def kinds(self) -> frozenset[str]:
        traits = (_TRAITS[name] for name in self.about.columns if name in _TRAITS)
        return frozenset({type(self).__name__, *traits})

    @cached_property
    def digest(self) -> str:
        return digest(self.about, facts=self._content_digest)

    @cached_property
    def _content_digest(self) -> str:
        return digest(self.frame, self.items.frame, facts=type(self).__name__)

    def with_about(self, about: pl.DataFrame) -> Self:
        """The same rows with other traits, and with what has been computed of their content."""
        twin = copy.copy(self)
        vars(twin).update(about=about, origin=None)
        vars(twin).pop("digest", None)
        return twin

    def made_by(self, origin: Step) -> Self:
        """The same data with its provenance, and with what has been computed of it so far."""
        twin = copy.copy(self)
        vars(twin)["origin"] = origin
        return twin

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these positions, with the same dictionary."""
        about = self.about[rows] if self.about.width else self.about
        return replace(self, frame=self.frame[rows], about=about, origin=None)


class Baskets(Dataset):
    """`frame` has one column, `items`: each basket's distinct items in ascending order."""

    @classmethod
    def of(
        cls, items: Items, codes: np.ndarray, offsets: np.ndarray, about: pl.DataFrame | None = None
    ) -> Self:
        frame = items.column(codes, offsets).to_frame("items")
        return cls(frame, items, pl.DataFrame() if about is None else about)

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """The int32 codes and int64 offsets. Kernels must not write to them."""
        return flatten(self.frame["items"])

    @cached_property
    def narrow_arrays(self) -> tuple[np.ndarray, np.ndarray]:
        """`arrays` without a copy of the codes, which keep the type that the frame has them in."""
        elements, offsets = unnest(self.frame["items"])
        return elements.to_physical().to_numpy(), offsets

    @cached_property
    def counts(self) -> np.ndarray:
        """How many baskets hold each item."""
        counts = np.zeros(len(self.items), np.int64)
        np.add.at(counts, self.narrow_arrays[0], 1)  # bincount would widen all the codes first.
        return counts


class Table(Dataset):
    """A nominal column is an Enum with ascending categories, a numeric one is Float64.

    Null is a missing value. Each method makes its own conditions: `items` has only those that
    stand for the groups of a taxonomy.
    """

    @property
    def extent(self) -> str:
        return f"{len(self):,} rows of {self.frame.width:,} columns"


class Sequences(Dataset):
    """`frame` has `events`, a list of baskets for each sequence, and `times`, ascending.

    A time is an Int64: microseconds where `about` has a `time` (that of the first event),
    and otherwise a plain number.
    """

    @classmethod
    def of(cls, items: Items, lines: pl.DataFrame, size: int, about: pl.DataFrame) -> Self:
        """`size` sequences from a `sequence` number, `time` and item `code` for each line.

        Lines may come in any order, and repeat. Those with equal times are one event.
        """
        ordered = lines.select("sequence", "time", "code").unique().sort(pl.all())
        sequences, times, codes = (column.to_numpy() for column in ordered)
        opens = np.ones(len(codes) + 1, bool)
        opens[1:-1] = (sequences[1:] != sequences[:-1]) | (times[1:] != times[:-1])
        event_offsets = np.flatnonzero(opens)
        offsets = np.searchsorted(sequences[opens[:-1]], np.arange(size + 1))
        events = items.column(codes, event_offsets, offsets)
        event_times = list_column(times[opens[:-1]].astype(np.int64), offsets)
        return cls(pl.DataFrame({"events": events, "times": event_times}), items, about)

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The int32 codes, each event's offset in them, and each sequence's offset in events."""
        events, offsets = unnest(self.frame["events"])
        return *flatten(events), offsets

    @cached_property
    def counts(self) -> np.ndarray:
        """How many sequences hold each item."""
        codes, event_offsets, offsets = self.arrays
        sequences = np.repeat(np.arange(len(self)), np.diff(event_offsets[offsets]))
        pairs = pl.Series(sequences << 32 | codes).unique().to_numpy()
        return np.bincount(pairs & 0xFFFFFFFF, minlength=len(self.items))


class Taxonomy(Dataset):
    """A row for each `name` with its `iri`, and for each `group` above it, at some `level`."""

    @property
    def extent(self) -> str:
        return f"{self.frame['name'].n_unique():,} names in a taxonomy"
