"""Decision trees in the manner of C4.5 (Quinlan 1993), over cuts that are fixed beforehand."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dmkit.algorithms.classifiers.entropy_cuts import information
from dmkit.model.items import Item

_SPLIT_ALPHA = 0.05
_TIE = 1e-9

Path = Mapping[int, range]
"""For each attribute on the way to a node, the levels that lead there."""


class Attribute(NamedTuple):
    """A column as a level for each row: a value, an interval between `cuts`, or −1 if missing."""

    name: str
    levels: np.ndarray
    values: Sequence[str] = ()
    cuts: Sequence[float] = ()

    @property
    def size(self) -> int:
        return len(self.values) or len(self.cuts) + 1

    @property
    def conditions(self) -> int:
        """How many conditions a path could put on it."""
        return len(self.values) or self.size * (self.size + 1) // 2 - 1

    def condition(self, levels: range) -> Item:
        if self.values:
            return Item(self.name, self.values[levels.start])
        ends = [None, *self.cuts, None]
        return Item(self.name, lower=ends[levels.start], upper=ends[levels.stop])

    def among(self, rows: np.ndarray, levels: range) -> np.ndarray:
        found = self.levels[rows]
        return rows[(found >= levels.start) & (found < levels.stop)]


class _Split(NamedTuple):
    attribute: int
    branches: list[range]
    gain: float
    ratio: float


@dataclass(frozen=True)
class TreeGrower:
    """Splits by gain ratio, among the splits of at least average gain.

    In place of pruning afterwards, a split must be more than chance explains. A row with a
    missing value goes down no branch.
    """

    attributes: Sequence[Attribute]
    labels: np.ndarray
    min_count: int
    max_conditions: int

    def leaves(self, rows: np.ndarray, start: Path) -> Iterator[tuple[Path, np.ndarray]]:
        """The path and the rows of each leaf that grows from the node at `start`."""
        for attribute, levels in start.items():
            rows = self.attributes[attribute].among(rows, levels)
        nodes = [(start, rows)]
        while nodes:
            path, rows = nodes.pop()
            if (split := self._best_split(path, rows)) is None:
                yield path, rows
                continue
            among = self.attributes[split.attribute].among
            nodes += [({**path, split.attribute: b}, among(rows, b)) for b in split.branches]

    def _best_split(self, path: Path, rows: np.ndarray) -> _Split | None:
        if len(rows) < 2 * self.min_count:
            return None
        has_room = len(path) < self.max_conditions
        free = range(len(self.attributes)) if has_room else sorted(path)
        splits = [split for each in free if (split := self._split(each, path, rows))]
        gains = [split.gain for split in splits]
        good = [split for split in splits if split.gain >= np.mean(gains) - _TIE]
        return max(good, key=lambda split: round(split.ratio, 9), default=None)

    def _split(self, position: int, path: Path, rows: np.ndarray) -> _Split | None:
        from scipy.special import chdtrc

        attribute, labels = self.attributes[position], self.labels[rows]
        classes = int(labels.max()) + 1
        cells = (attribute.levels[rows] + 1) * classes + labels
        counts = np.bincount(cells, minlength=(attribute.size + 1) * classes)
        counts = counts.reshape(-1, classes)[1:]
        whole = counts.sum(axis=0)
        below = counts.cumsum(axis=0)[:-1]
        options = counts[None] if attribute.values else np.stack([below, whole - below], axis=1)
        is_allowed = (options.sum(axis=2) >= self.min_count).sum(axis=1) >= 2
        if not is_allowed.any() or np.count_nonzero(whole) < 2:
            return None
        gains = np.where(is_allowed, information(whole) - information(options).sum(axis=1), -1)
        best = int(np.argmax(gains >= gains.max() - _TIE))
        sizes = options[best].sum(axis=1)
        freedom = (np.count_nonzero(sizes) - 1) * (np.count_nonzero(whole) - 1)
        p_value = chdtrc(freedom, 2 * np.log(2) * max(gains[best], 0))
        if p_value * is_allowed.sum() * len(self.attributes) > _SPLIT_ALPHA:
            return None
        levels = path.get(position, range(attribute.size))
        if attribute.values:
            branches = [range(level, level + 1) for level in levels]
        else:
            branches = [range(levels.start, best + 1), range(best + 1, levels.stop)]
        return _Split(position, branches, gains[best], gains[best] / information(sizes))
