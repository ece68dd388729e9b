"""Thresholds as exact integer counts."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np


def least_count(share: Decimal | Fraction, total: int) -> int:
    """The smallest count that is at least `share` of `total`.

    >>> least_count(Decimal("0.07"), 100)
    7
    """
    return math.ceil(Fraction(share) * total)


def least_counts(share: Decimal | Fraction, largest: int) -> np.ndarray:
    """`least_count` for every total from 0 to `largest`, as a table for kernels to look up."""
    numerator, denominator = Fraction(share).as_integer_ratio()
    fits = max(abs(numerator) * max(largest, 1), denominator) < 2**63
    totals = np.arange(largest + 1, dtype=np.int64 if fits else object)
    return (-(-totals * numerator // denominator)).astype(np.int64)


def frequent_count(min_support: Decimal | None, min_count: int | None, rows: int) -> int:
    """The count at which a pattern is frequent, from whichever setting is given."""
    return min_count or max(1, least_count(min_support or Decimal(0), rows))
