"""Scheffer's predictive accuracy: the confidence to expect on new rows, under a drawn prior."""

import math

import numpy as np

from dmkit.algorithms.counting import ItemRows
from dmkit.model.ragged import offsets_of

BINS = 100
MIDPOINTS = (np.arange(BINS) + 0.5) / BINS
_DRAWS = 1000
_EMPTY_BIN = 0.01
_BLOCK = 4096


def prior_of(counter: ItemRows, longest: int, seed: int) -> np.ndarray:
    """The share of all possible rules with each confidence, from random rules of each length."""
    groups, random = counter.items.groups, np.random.default_rng(seed)
    members, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    lengths = range(1, min(longest, len(sizes)) + 1)
    weights = [math.comb(len(sizes), length) * (2**length - 1) for length in lengths]
    prior = np.zeros(BINS) if weights else np.full(BINS, 1 / BINS)
    for length, weight in zip(lengths, weights, strict=True):
        drawn = _distinct(random, len(sizes), length)
        codes = members[offsets_of(sizes)[drawn] + random.integers(sizes[drawn])]
        # Every body but the whole set is as likely as any other.
        splits = random.integers(2**length - 1, size=(_DRAWS, 1))
        in_body = (splits >> np.arange(length) & 1).astype(bool)
        whole = counter.items.column(codes.ravel(), np.arange(_DRAWS + 1) * length)
        left = counter.items.column(codes[in_body], offsets_of(in_body.sum(1)))
        hits, covered = counter.counts(whole), counter.counts(left)
        bins = np.minimum(hits[covered > 0] * BINS // covered[covered > 0], BINS - 1)
        histogram = np.maximum(np.bincount(bins, minlength=BINS), _EMPTY_BIN)
        prior += histogram / histogram.sum() * (weight / sum(weights))
    return prior


def merit(prior: np.ndarray, hits: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """−log of how far the accuracy is below the last midpoint.

    On thousands of rows the accuracy of every perfect rule rounds to that midpoint. This does not.
    """
    width = int(covered.max(initial=0)) + 1
    pairs, where = np.unique(hits.astype(np.int64) * width + covered, return_inverse=True)
    merits = np.empty(len(pairs))
    for start in range(0, len(pairs), _BLOCK):
        right, total = np.divmod(pairs[start : start + _BLOCK, None], width)
        logs = np.log(prior) + right * np.log(MIDPOINTS) + (total - right) * np.log1p(-MIDPOINTS)
        shortfalls = logs[:, :-1] + np.log(MIDPOINTS[-1] - MIDPOINTS[:-1])
        merits[start : start + _BLOCK] = _log_sum(logs) - _log_sum(shortfalls)
    return merits[where]


def accuracy(merits: np.ndarray) -> np.ndarray:
    return MIDPOINTS[-1] - np.exp(-merits)


def _log_sum(logs: np.ndarray) -> np.ndarray:
    largest = logs.max(1)
    # Terms this small change nothing, and smaller ones take the slow path of exp.
    return largest + np.log(np.exp(np.maximum(logs - largest[:, None], -100)).sum(1))


def _distinct(random: np.random.Generator, choices: int, length: int) -> np.ndarray:
    """For each draw, `length` distinct numbers below `choices`, in random order."""
    drawn = np.empty((_DRAWS, length), np.int64)
    for position in range(length):
        drawn[:, position] = random.integers(choices - position, size=_DRAWS)
        for earlier in np.sort(drawn[:, :position]).T:
            drawn[:, position] += drawn[:, position] >= earlier
    return drawn
