"""The rule classifiers as a scikit-learn estimator. It needs the `sklearn` extra."""

import inspect
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

import dmkit
from dmkit.model.datasets import Table

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )
except ImportError as error:
    raise ImportError(
        "RuleClassifier needs scikit-learn: install dmkit's sklearn extra."
    ) from error


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Learns with the goal or algorithm `method`. Each of its settings is a parameter.

    `X` is a pandas or polars frame, whose columns may be nominal or have missing values, or an
    array. After `fit`, `run_` is the run, with its rules and provenance.
    """

    def __init__(self, method: str = "classifier", **settings: Any) -> None:
        self.method = method
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"method": self.method, **self._settings}

    def set_params(self, **parameters: Any) -> Self:
        self.method = parameters.pop("method", self.method)
        self._settings = self._settings | parameters
        return self

    def fit(self, X: Any, y: Any) -> Self:
        name = str(getattr(y, "name", None) or "class")
        y = column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        table = self._table(X, reset=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class.")
        while name in table.frame.columns:
            name += "_"
        names = pl.Series(name, [str(each) for each in self.classes_])
        frame = table.frame.hstack([names.cast(pl.Enum(names.sort()))[labels]])
        settings = {key: value for key, value in self._settings.items() if not _is_for_reading(key)}
        mine = getattr(dmkit.mine, self.method.replace("-", "_"))
        self.run_ = mine(replace(table, frame=frame, origin=None), target=name, **settings)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        predictions = self.run_.predict(self._table(X, reset=False))
        return np.column_stack([predictions[f"probability_{each!s}"] for each in self.classes_])

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _table(self, X: Any, reset: bool) -> Table:
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
            names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(X.shape[1])])
            columns = (each.tolist() if each.dtype == object else each for each in X.T)
            X = pl.DataFrame(dict(zip(names, columns, strict=True)), strict=False)
        reading = {key: value for key, value in self._settings.items() if _is_for_reading(key)}
        reading.setdefault("time", "none")
        return dmkit.read_table(X, **reading)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _is_for_reading(setting: str) -> bool:
    return setting in inspect.signature(dmkit.read_table).parameters
