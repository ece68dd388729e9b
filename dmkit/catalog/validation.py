"""Checks a task's settings against the ontology, and gives each value its one Python type."""

import re
import sys
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import ROUND_FLOOR, Context, Decimal, InvalidOperation
from fractions import Fraction
from numbers import Number
from typing import Any

from dmkit.catalog.catalog import Catalog, find
from dmkit.catalog.terms import Parameter
from dmkit.model.errors import TaskError, unknown

_MAX_EXPONENT = 400
_MAX_DENOMINATOR = 10**8
_LARGEST_INTEGER = 2**63 - 1
_WANTED = {
    "decimal": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "string": "text",
}


def checked(catalog: Catalog, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are given. None counts as given only where it lifts a limit."""
    given = {}
    for name, value in settings.items():
        parameter = find("parameter", name, catalog.parameters)
        value = checked_value(catalog, parameter, value)
        if value is not None or parameter.allows_none:
            given[parameter.name] = value
    for name in given:
        if (other := catalog.parameters[name].alternative) in given:
            raise TaskError(f"Give {name} or {other}, not both.")
    return given


def is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def checked_value(catalog: Catalog, parameter: Parameter, value: Any) -> Any:
    if value is None:
        return None
    several = is_several(value)
    if parameter.many:
        values = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        found = (_one(catalog, parameter, each) for each in (values if several else [value]))
        return tuple(dict.fromkeys(found)) or None
    if several:
        raise TaskError(f"{parameter.name} takes one value, not several.")
    if parameter.allows_none and str(value).lower() == "none":
        return None
    return _one(catalog, parameter, value)


def _one(catalog: Catalog, parameter: Parameter, value: Any) -> Any:
    if parameter.datatype == "Measure":
        return find("measure", value, catalog.measures).name
    if parameter.datatype == "Algorithm":
        return find("algorithm", value, catalog.algorithms).name
    typed = _typed(parameter.datatype, value)
    if typed is None:
        raise _refusal(parameter, _WANTED[parameter.datatype], value)
    if isinstance(value, float | Fraction) and parameter.name.startswith("min_"):
        typed = _not_above_quotient(typed, value)
    if parameter.choices:
        choices = {each.lower(): each for each in parameter.choices}
        if typed.lower() not in choices:
            raise TaskError(unknown(parameter.name, typed, parameter.choices))
        return choices[typed.lower()]
    if parameter.matches and not re.fullmatch(parameter.matches, typed):
        raise _refusal(parameter, "well formed", value)
    if parameter.datatype in ("decimal", "integer") and typed not in parameter.range:
        raise _refusal(parameter, str(parameter.range), value)
    return typed


def _not_above_quotient(typed: Any, value: float | Fraction) -> Any:
    """Nobody types all the digits of 5/6. Its float is a little more, and 5 of 6 would miss it."""
    quotient = Fraction(value).limit_denominator(_MAX_DENOMINATOR)
    is_quotient = len(str(typed)) > sys.float_info.dig and float(quotient) == float(value)
    if not is_quotient or typed <= quotient:
        return typed
    return Context(sys.float_info.dig + 1, ROUND_FLOOR).divide(*quotient.as_integer_ratio())


def _refusal(parameter: Parameter, wanted: str, value: Any) -> TaskError:
    shown = repr(value[:200]) if isinstance(value, str) and _number(value) is None else value
    return TaskError(f"{parameter.name} must be {wanted}, not {shown}. {parameter.hint}".strip())


def _typed(datatype: str, value: Any) -> Any:
    """The value as its datatype, or None if it is no such thing."""
    if datatype == "boolean":
        return {"true": True, "false": False}.get(str(value).lower())
    if datatype == "string":
        if isinstance(value, timedelta):
            return f"{Decimal(value // timedelta(microseconds=1)) / 10**6:f}s"
        is_text = isinstance(value, str | Number | date)
        return str(value).encode(errors="replace").decode() if is_text else None
    number = _number(value)
    if number is None or datatype == "decimal":
        return number
    return int(number) if number == int(number) and abs(number) <= _LARGEST_INTEGER else None


def _number(value: Any) -> Decimal | None:
    """The decimal that the user typed: for a float, the shortest that gives it."""
    try:
        text = str(float(value) if isinstance(value, Fraction) else value).strip()
        number = Decimal(text[:-1]) / 100 if text.endswith("%") else Decimal(text)
    except (InvalidOperation, ArithmeticError, ValueError):
        return None
    sane = number.is_finite() and abs(number.adjusted()) + len(text) <= _MAX_EXPONENT
    return number if sane else None
