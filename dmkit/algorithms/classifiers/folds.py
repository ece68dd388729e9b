"""Stratified cross-validation of a classifier."""

from collections.abc import Callable

import numpy as np
import polars as pl

from dmkit.algorithms.classifiers.prediction import probabilities
from dmkit.algorithms.subgroups.targets import Target
from dmkit.model.contract import Context
from dmkit.model.errors import DataError
from dmkit.model.patterns import Patterns


def cross_validate(
    context: Context, target: Target, folds: int, learn: Callable[[Target], Patterns]
) -> None:
    """Record `accuracy` and `auc` over all rows, each predicted by a classifier that lacked it.

    `learn` sees the other folds alone, so it must choose its cuts too.
    """
    if folds > len(target):
        raise DataError(f"folds is {folds:,}, but there are only {len(target):,} rows.")
    dealt, shares = target.dealt(context.seed), np.empty((len(target), len(target.classes)))
    for fold in range(folds):
        tested = dealt[fold::folds]
        training = target.take(np.delete(dealt, slice(fold, None, folds)))
        if training.sizes[target.wanted].sum() == 0 or np.count_nonzero(training.sizes) < 2:
            raise DataError("A class has one row, so some fold would have to learn without it.")
        shares[tested] = probabilities(learn(training), target.table.take(tested))
    context.evaluation("accuracy", np.mean(shares.argmax(axis=1) == target.labels))
    areas = [auc(share, target.labels == label) for label, share in enumerate(shares.T)]
    context.evaluation("auc", np.average(areas, weights=target.sizes))


def auc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """The chance that a positive scores higher than a negative, a tie counting half.

    >>> auc(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False]))
    0.875
    """
    ranks, positives = pl.Series(scores).rank().to_numpy(), int(is_positive.sum())
    wins = ranks[is_positive].sum() - positives * (positives + 1) / 2
    return float(wins / (positives * (len(scores) - positives)))
