"""Cuts a numeric column where the classes change, by Fayyad and Irani's MDL rule (1993)."""

import math

import numpy as np

_TIE = 1e-9


def entropy_cuts(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The ascending cuts, each the greatest value on its lower side. NaN is a missing value."""
    distinct, below = class_counts_below(values, labels)
    cuts, stretches = [], [(0, len(distinct))]
    while stretches:
        start, end = stretches.pop()
        if end - start > 1 and (split := _accepted_split(below[start : end + 1] - below[start])):
            cuts.append(distinct[start + split - 1])
            stretches += [(start, start + split), (start + split, end)]
    return np.sort(np.array(cuts, np.float64))


def class_counts_below(values: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, and in row `i` how often each class has one of the first `i`."""
    known, classes = ~np.isnan(values), int(labels.max(initial=0)) + 1
    distinct, places = np.unique(values[known], return_inverse=True)
    cells = (places + 1) * classes + labels[known]
    counts = np.bincount(cells, minlength=(len(distinct) + 1) * classes)
    return distinct, counts.reshape(-1, classes).cumsum(axis=0)


def information(counts: np.ndarray) -> np.ndarray:
    """The bits that it takes to tell the class of every row: rows × entropy, along the last axis.

    >>> float(information(np.array([4, 4])))
    8.0
    """
    totals = counts.sum(axis=-1)
    own = (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)
    return totals * np.log2(np.maximum(totals, 1)) - own


def _accepted_split(below: np.ndarray) -> int:
    """How many values lie below the first best cut, or 0 if it does not pay for itself."""
    whole = below[-1]
    costs = information(below[1:-1]) + information(whole - below[1:-1])
    split = int(np.argmax(costs <= costs.min() + _TIE)) + 1
    parts = np.array([whole, below[split], whole - below[split]])
    bits, classes = information(parts), np.count_nonzero(parts, axis=1)
    coded = classes * bits / parts.sum(axis=1)
    overhead = math.log2(3 ** int(classes[0]) - 2) - (coded[0] - coded[1] - coded[2])
    gain = bits[0] - bits[1] - bits[2]
    return split if gain > math.log2(whole.sum() - 1) + overhead + _TIE else 0
