"""Computes a measure: on columns, exactly at a threshold, and as source for a kernel."""

import ast
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.formulas import expanded
from dmkit.catalog.terms import Measure
from dmkit.model.errors import TaskError
from dmkit.model.patterns import COUNTS

_CLOSE = 1e-9
_KEPT = 256  # Formulas: writing one out takes longer than a small run's search.
_OPERATORS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}

# How each way of computing spells a constant and the functions that it has no plain name for.
_COLUMNS = {
    "constant": "float64({})",
    "min": "minimum({}, {})",
    "max": "maximum({}, {})",
    "xlogy": "where({0} == 0, 0.0, {0} * log({1}))",
}
_SCALARS = _COLUMNS | {
    "constant": "({})",
    "where": "({1} if {0} else {2})",
    "xlogy": "(0.0 if {0} == 0 else {0} * log({1}))",
}
_FRACTIONS = {"constant": "Fraction('{}')", "where": _SCALARS["where"]}


class Scorer:
    """A measure with its parameters set. See `dmkit.model.contract.Measure`.

    A measure with a binding in place of a formula is a function of the four counts, by keyword,
    as float64 arrays. A measure with neither is read from the column of its name.
    """

    def __init__(self, catalog: Catalog, measure: Measure, settings: Mapping[str, Any]) -> None:
        self.name, self.sign = measure.name, measure.sign
        self._catalog, self._measure = catalog, measure
        used = {name for each in catalog.measures.values() for name in each.parameters}
        values = frozenset((name, settings.get(name)) for name in used)
        self._expand = partial(_expanded, catalog, measure, values)
        self._tree = self._expand(measure.formula) if measure.formula else None

    @cached_property
    def needs(self) -> frozenset[str]:
        """The counts that the measure is computed from."""
        if self._tree is None:
            return frozenset(COUNTS if self._measure.binding else [self.name])
        return _counts_in(self._tree)

    def __call__(self, counts: Mapping[str, Any]) -> np.ndarray:
        if self.name in self.needs.difference(counts):
            raise TaskError(f"These patterns have no {self.name}. {self._origin()}")
        if missing := self.needs.difference(counts):
            raise TaskError(f"{self.name} needs {min(missing)}, which these patterns do not have.")
        columns = {name: np.asarray(counts[name], np.float64) for name in self.needs}
        with np.errstate(all="ignore"):
            values = self._on_columns(**columns)
        shape = np.broadcast_shapes(*(np.shape(counts[name]) for name in COUNTS if name in counts))
        return values if np.shape(values) == shape else np.full(shape, values)

    def reaches(self, threshold: Decimal, counts: Mapping[str, Any]) -> np.ndarray:
        values, limit = self(counts), float(threshold)
        passed = self.sign * values >= self.sign * limit
        close = np.flatnonzero(np.abs(values - limit) <= _CLOSE * (abs(limit) + 1e-3))
        if self._tree is None or not len(close) or not self.needs:
            return passed
        names = sorted(self.needs)
        tables = np.stack([np.broadcast_to(counts[name], values.shape)[close] for name in names], 1)
        distinct, where = np.unique(tables.astype(np.int64), axis=0, return_inverse=True)
        exact = [self._exactly(dict(zip(names, row, strict=True))) for row in distinct.tolist()]
        known = np.array([value is not None for value in exact])[where]
        verdicts = np.array([self.sign * ((v or 0) - Fraction(threshold)) >= 0 for v in exact])
        passed[close[known]] = verdicts[where][known]
        return passed

    def source(self, *, bound: bool = False) -> str:
        if self._tree is None:
            raise TaskError(
                f"This search cannot rank by {self.name}, which has no formula. {self._origin()}"
            )
        if bound and not self._measure.bound:
            return "inf"
        tree = self._expand(self._measure.bound) if bound else self._tree
        text = f"{self.sign:.1f} * {_spelled(tree, _SCALARS, float)}"
        return f"({text} if {text} < inf else inf)" if bound else text  # Undefined bounds nothing.

    def _origin(self) -> str:
        owners = [a.name for a in self._catalog.algorithms.values() if self.name in a.reports]
        if self._measure.binding:
            return f"Mine at a support or by another measure, then rank that run by {self.name}."
        return f"It comes from {', '.join(owners)}."

    @cached_property
    def _on_columns(self) -> Callable[..., Any]:
        if self._tree is None:
            return self._measure.load() if self._measure.binding else lambda **own: own[self.name]
        return _column_function(self._tree)

    @cached_property
    def _on_fractions(self) -> Callable[..., Any]:
        assert self._tree is not None
        names = {"Fraction": Fraction, "sqrt": _exact_root, "abs": abs, "min": min, "max": max}
        return _function(self._tree, _spelled(self._tree, _FRACTIONS, str), names)

    def _exactly(self, counts: dict[str, int]) -> Fraction | None:
        """The exact value, or None where it is irrational or divides by zero on the way."""
        try:
            return self._on_fractions(**{name: Fraction(each) for name, each in counts.items()})
        except (NameError, ValueError, ZeroDivisionError):
            return None


@lru_cache(maxsize=_KEPT)
def _expanded(
    catalog: Catalog, measure: Measure, settings: frozenset[tuple[str, Any]], text: str
) -> ast.expr:
    return expanded(catalog, measure, text, dict(settings))


@lru_cache(maxsize=_KEPT)
def _counts_in(tree: ast.expr) -> frozenset[str]:
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return frozenset(names.intersection(COUNTS))


@lru_cache(maxsize=_KEPT)
def _column_function(tree: ast.expr) -> Callable[..., Any]:
    return _function(tree, _spelled(tree, _COLUMNS, float), vars(np))


def _function(tree: ast.expr, expression: str, names: Mapping[str, Any]) -> Callable[..., Any]:
    # The expression is built from a checked tree, never from the user's text.
    return eval(
        f"lambda {', '.join(_counts_in(tree))}: {expression}", {**names, "__builtins__": {}}
    )


def _exact_root(number: Fraction) -> Fraction:
    root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
    if root * root != number:
        raise ValueError("The root is irrational.")
    return root


def _spelled(node: ast.expr, forms: Mapping[str, str], number: Callable[[Any], object]) -> str:
    def spell(each: ast.expr) -> str:
        return _spelled(each, forms, number)

    match node:
        case ast.Constant(value):
            return forms["constant"].format(number(value))
        case ast.UnaryOp(_, operand):
            return f"(-{spell(operand)})"
        case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
            return f"({spell(left)} {_OPERATORS[type(operator)]} {spell(right)})"
        case ast.Call(ast.Name(name), arguments):
            texts = [spell(each) for each in arguments]
            return forms[name].format(*texts) if name in forms else f"{name}({', '.join(texts)})"
    assert isinstance(node, ast.Name)
    return node.id
