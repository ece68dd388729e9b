"""A measure's formula, checked against an allow-list and written out over the four counts."""

import ast
import copy
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Measure
from dmkit.model.errors import OntologyError, unknown
from dmkit.model.patterns import COUNTS

MAX_CHARACTERS = 2_000
MAX_NODES = 5_000
MAX_DEPTH = 150
MAX_POWER = 16

# `xlogy(x, y)` is x·log(y), and 0 where x is 0. `where(a < b, x, y)` picks.
_FUNCTIONS = {"sqrt": 1, "log": 1, "log2": 1, "abs": 1, "min": 2, "max": 2, "xlogy": 2, "where": 3}
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


def expanded(
    catalog: Catalog, measure: Measure, text: str, settings: Mapping[str, Any]
) -> ast.expr:
    """One of a measure's formulas, with other measures and parameters replaced by what they are.

    What remains is counts, Decimal constants, arithmetic and the allowed functions. A measure may
    be called with other counts, as in `lift(antecedent_count=count)`.
    """
    counts: dict[str, ast.expr] = {name: ast.Name(name, ast.Load()) for name in COUNTS}
    return _Expansion(catalog, settings, measure.name).formula(measure, text, counts, 0)


class _Expansion:
    def __init__(self, catalog: Catalog, settings: Mapping[str, Any], name: str) -> None:
        self.catalog, self.settings, self.name = catalog, settings, name
        self.nodes = 0

    def refuse(self, cause: str) -> OntologyError:
        return OntologyError(f"The formula of {self.name} is not allowed: {cause}")

    def formula(
        self, measure: Measure, text: str, counts: dict[str, ast.expr], depth: int
    ) -> ast.expr:
        if len(text) > MAX_CHARACTERS:
            raise self.refuse(f"it is longer than {MAX_CHARACTERS:,} characters.")
        try:
            tree = ast.parse(" ".join(text.split()), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self.refuse(f"{text!r} is not arithmetic.") from None
        names = dict(counts)
        for name, use in measure.parameters.items():
            value: Any = Decimal(
                use.default if self.settings.get(name) is None else self.settings[name]
            )
            names[name] = ast.Constant(value)
        return self.node(tree, names, depth)

    def node(self, node: ast.expr, names: dict[str, ast.expr], depth: int) -> ast.expr:
        self.grow(1, depth)

        def inner(child: ast.expr) -> ast.expr:
            return self.node(child, names, depth + 1)

        match node:
            case ast.Constant(value) if type(value) in (int, float) and abs(value) < 1e300:  # type: ignore[arg-type]
                exact: Any = Decimal(str(value))
                return ast.Constant(exact)
            case ast.Name(name) if name in names:
                self.grow(sum(1 for _ in ast.walk(names[name])), depth)
                return copy.deepcopy(names[name])
            case ast.UnaryOp(ast.USub() as sign, operand):
                return ast.UnaryOp(sign, inner(operand))
            case ast.BinOp(left, operator, right) if isinstance(operator, _ARITHMETIC):
                return ast.BinOp(inner(left), operator, inner(right))
            case ast.BinOp(base, ast.Pow(), ast.Constant(int() as power)) if (
                1 <= power <= MAX_POWER
            ):
                product = inner(base)
                for _ in range(power - 1):
                    product = ast.BinOp(product, ast.Mult(), inner(base))
                return product
            case ast.Call(ast.Name("where") as call, [ast.Compare(a, [test], [b]), yes, no], []):
                if isinstance(test, _COMPARISONS):
                    condition = ast.Compare(inner(a), [test], [inner(b)])
                    return ast.Call(call, [condition, inner(yes), inner(no)], [])
            case ast.Call(ast.Name(name) as call, arguments, []) if name in _FUNCTIONS:
                if len(arguments) == _FUNCTIONS[name] and name != "where":
                    return ast.Call(call, [inner(each) for each in arguments], [])
            case ast.Name(name):
                return self.measure(name, names, depth)
            case ast.Call(ast.Name(name), [], keywords) if all(k.arg in COUNTS for k in keywords):
                return self.measure(
                    name, names | {str(k.arg): inner(k.value) for k in keywords}, depth
                )
        raise self.refuse(
            f"it may hold numbers, + - * /, whole powers up to {MAX_POWER} and "
            f"{', '.join(_FUNCTIONS)}, but not this {type(node).__name__.lower()}."
        )

    def measure(self, name: str, names: dict[str, ast.expr], depth: int) -> ast.expr:
        usable = {key: each for key, each in self.catalog.measures.items() if each.formula}
        if name not in usable:
            raise self.refuse(unknown("name", name, [*COUNTS, *usable]))
        counts = {count: names[count] for count in COUNTS}
        return self.formula(usable[name], usable[name].formula, counts, depth + 2)

    def grow(self, nodes: int, depth: int) -> None:
        self.nodes += nodes
        if self.nodes > MAX_NODES or depth > MAX_DEPTH:
            raise self.refuse(
                f"it refers to itself, or written out has more than {MAX_NODES:,} terms "
                f"or {MAX_DEPTH} levels."
            )
