"""The ontology's terms in words, for help, docstrings and reference pages."""

from typing import Any

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Term, Use


def methods(catalog: Catalog) -> list[Term]:
    """What a user can ask to mine: the goals, then the algorithms that give patterns."""
    mining = (a for a in catalog.algorithms.values() if a.role in ("Miner", "Refinement"))
    return [*catalog.goals.values(), *sorted(mining, key=lambda each: each.name)]


def value_text(value: Any) -> str:
    """A setting as a user would type it."""
    if isinstance(value, tuple):
        return ",".join(map(value_text, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def allowed(use: Use) -> str:
    parameter = use.parameter
    values = ", ".join(parameter.choices) or str(parameter.range)
    return f"{values}, or none" if parameter.allows_none else values


def fallback(use: Use) -> str:
    """What holds when a task gives no value."""
    if use.has_default:
        return f"default {value_text(use.default)}"
    if use.required:
        other = use.parameter.alternative
        return f"required, or {other}" if other else "required"
    return "chosen from the data" if use.chosen else ""


def explained(use: Use) -> str:
    terms = "; ".join(filter(None, [allowed(use), fallback(use)]))
    return f"{use.parameter.definition} [{terms}]" if terms else use.parameter.definition
