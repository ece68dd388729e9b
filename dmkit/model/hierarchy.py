"""What a taxonomy alone implies: an item beside a group that it is in."""

import json
from collections import defaultdict
from functools import lru_cache

import numpy as np
import polars as pl

from dmkit.model.items import Items
from dmkit.model.ragged import flatten


def has_groups(items: Items) -> bool:
    return bool(items.frame["members"].count())


def mixes_levels(items: Items, *parts: pl.Series) -> np.ndarray:
    """Which patterns hold, anywhere in these parts, two items of which one is inside the other."""
    mixes = np.zeros(len(parts[0]), bool)
    if not has_groups(items):
        return mixes
    whole = pl.select(pl.concat_list(part.to_physical().fill_null([]) for part in parts))
    codes, offsets = flatten(whole.to_series())
    lengths, pairs = np.diff(offsets), np.array([len(items), 1]) @ nested_pairs(items)
    for later in range(1, lengths.max(initial=0)):
        for earlier in range(later):
            rows = np.flatnonzero((lengths > later) & ~mixes)
            first, second = (codes[offsets[rows] + place] for place in (earlier, later))
            mixes[rows] = np.isin(first.astype(np.int64) * len(items) + second, pairs)
    return mixes


@lru_cache(maxsize=4)
def nested_pairs(items: Items) -> np.ndarray:
    """Both orders of each such pair, as a row of first codes and a row of second ones."""
    extents, groups_of = [], defaultdict(list)
    fields = items.frame.select("attribute", "value", "members").iter_rows()
    for code, (attribute, value, members) in enumerate(fields):
        attribute, values = json.loads(members) if members else (attribute, [value])
        extents.append({(attribute, each) for each in values})
        for member in extents[-1] if members else ():
            groups_of[member].append(code)
    pairs = [
        (inner, outer)
        for inner, extent in enumerate(extents)
        for outer in groups_of[next(iter(extent))]
        if inner != outer and extent <= extents[outer]
    ]
    codes = np.array(pairs, np.int64).reshape(-1, 2).T
    return np.hstack([codes, codes[::-1]])
