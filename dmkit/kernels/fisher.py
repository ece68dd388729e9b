"""The upper tail of the hypergeometric distribution, as a logarithm."""

import math

import numpy as np

from dmkit.kernels.compiler import inlined, kernel

_NEGLIGIBLE = 1e-17
_SERIES_FROM = 32


@kernel
def log_upper_tails(
    both: np.ndarray, left: np.ndarray, right: np.ndarray, rows: np.ndarray, tails: np.ndarray
) -> None:
    """log P(at least `both` shared rows), for sets of `left` and `right` rows drawn from `rows`."""
    for i in range(len(tails)):
        a, b, c = both[i], left[i] - both[i], right[i] - both[i]
        d = rows[i] - a - b - c
        if a <= 0 or d <= 0:
            tails[i] = 0.0
        elif b < 0 or c < 0:
            tails[i] = -math.inf
        elif a * d >= b * c:
            tails[i] = _log_falling_tail(a, b, c, d)
        else:
            # Below the mean, the terms fall in the other direction: that of the mirrored table.
            tails[i] = math.log1p(-math.exp(_log_falling_tail(b + 1, a - 1, d - 1, c + 1)))


@inlined
def _log_falling_tail(a: float, b: float, c: float, d: float) -> float:
    first = _log_probability(a, b, c, d)
    total = term = 1.0
    while term > _NEGLIGIBLE * total:
        a, d = a + 1, d + 1
        term *= b * c / (a * d)
        b, c = b - 1, c - 1
        total += term
    return min(first + math.log(total), 0.0)


@inlined
def _log_probability(a: float, b: float, c: float, d: float) -> float:
    """Each log n! is split into n·log n − n and a small rest, so that no large terms cancel."""
    excess = a * d - b * c
    margins = _rest(a + b) + _rest(c + d) + _rest(a + c) + _rest(b + d) - _rest(a + b + c + d)
    return margins - (
        _cell(a, excess / ((a + b) * (a + c)))
        + _cell(b, -excess / ((a + b) * (b + d)))
        + _cell(c, -excess / ((c + d) * (a + c)))
        + _cell(d, excess / ((c + d) * (b + d)))
    )


@inlined
def _cell(count: float, relative_excess: float) -> float:
    return count * math.log1p(relative_excess) + _rest(count) if count else 0.0


@inlined
def _rest(n: float) -> float:
    if n < _SERIES_FROM:
        return math.lgamma(n + 1) - n * math.log(max(n, 1.0)) + n
    square = n * n
    series = (1 / 12 - (1 / 360 - (1 / 1260 - 1 / (1680 * square)) / square) / square) / n
    return 0.5 * math.log(2 * math.pi * n) + series
