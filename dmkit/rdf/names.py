"""The IRIs of what a run makes. Those of patterns and items are the same in every run."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import quote

import numpy as np
import polars as pl
from pyoxigraph import NamedNode

from dmkit.model.items import Items
from dmkit.model.ragged import binary_column, unnest
from dmkit.model.vocabulary import RESOURCES

RUNS = RESOURCES + "run/"
PATTERNS = RESOURCES + "pattern/"


def item_iri(base: str, text: str) -> str:
    """An item whose text is an IRI is that IRI."""
    if text.startswith(("http://", "https://", "urn:")):
        with suppress(ValueError):
            return NamedNode(text).value
    encoded = quote(text, safe="")
    # A parser may resolve the path segments . and .. away.
    return base + (encoded.replace(".", "%2E") if text in (".", "..") else encoded)


def used_codes(frame: pl.DataFrame, items: Items) -> np.ndarray:
    """The codes of the items that stand anywhere in a frame, ascending."""
    used = np.zeros(len(items), bool)
    for column in frame:
        for leaf in _item_leaves(column):
            used[leaf.unique().drop_nulls().to_physical().to_numpy()] = True
    return np.flatnonzero(used)


def _item_leaves(column: pl.Series, in_list: bool = False) -> Iterator[pl.Series]:
    if isinstance(column.dtype, pl.List):
        yield from _item_leaves(unnest(column)[0], True)
    elif isinstance(column.dtype, pl.Struct):
        for field in column.struct.unnest():
            yield from _item_leaves(field)
    elif in_list and isinstance(column.dtype, pl.Enum):
        yield column


class PatternHashes:
    """A 128-bit hash of a pattern's type and items, for whole columns at a time.

    Each item has a BLAKE2 hash of its part's name and its IRI. A set is the sum of its items'
    hashes, in two 64-bit lanes; an event is scrambled with its position before it is added.
    """

    def __init__(self, iris: dict[int, str], lanes: int = 2) -> None:
        self._iris, self._lanes = iris, lanes
        self._table = cache(self._hashes_of_items)

    def __call__(self, type_iri: str, parts: pl.DataFrame) -> pl.Series:
        return binary_column(self.words(type_iri, parts)).bin.encode("hex")

    def words(self, type_iri: str, parts: pl.DataFrame) -> np.ndarray:
        """A row for each pattern, with a word for each lane."""
        total = np.tile(_hashed([type_iri])[: self._lanes], parts.height)
        for part in parts:
            total += _scrambled(self._sums(part.name, part))
        return np.ascontiguousarray(_scrambled(total).T, "<u8")

    def _hashes_of_items(self, part: str) -> np.ndarray:
        table = np.zeros((2, max(self._iris, default=0) + 1), np.uint64)
        table[:, list(self._iris)] = _hashed([f"{part} {iri}" for iri in self._iris.values()])
        return table[: self._lanes]

    def _sums(self, part: str, column: pl.Series) -> np.ndarray:
        elements, offsets = unnest(column)
        if isinstance(elements.dtype, pl.List):
            positions = np.arange(len(elements)) - np.repeat(offsets[:-1], np.diff(offsets))
            hashes = _scrambled(self._sums(part, elements) + positions.astype(np.uint64))
        else:
            hashes = self._table(part).take(elements.to_physical().to_numpy(), axis=1)
        running = np.zeros((self._lanes, len(elements) + 1), np.uint64)
        np.cumsum(hashes, axis=1, out=running[:, 1:])
        return np.diff(running.take(offsets, axis=1), axis=1)


def _hashed(texts: list[str]) -> np.ndarray:
    digests = (hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8").reshape(-1, 2).T


def _scrambled(words: np.ndarray) -> np.ndarray:
    """A one-to-one mix of each word's bits, with the constants of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return words ^ (words >> np.uint64(31))
