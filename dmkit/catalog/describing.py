"""The ontology's terms in words, for help, docstrings and reference pages."""

from typing import Any

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Algorithm, Measure, Parameter, Term, Use


def methods(catalog: Catalog) -> list[Term]:
    """What a user can ask to mine: the goals, then the algorithms that give patterns."""
    mining = (a for a in catalog.algorithms.values() if a.role in ("Miner", "Refinement"))
    return [*catalog.goals.values(), *sorted(mining, key=lambda each: each.name)]


def value_text(value: Any) -> str:
    """A setting as a user would type it."""
    if isinstance(value, tuple):
        return ",".join(map(value_text, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def allowed(parameter: Parameter) -> str:
    values = ", ".join(parameter.choices) or str(parameter.range)
    return ", or ".join(filter(None, [values, "none" * parameter.allows_none]))


def fallback(use: Use) -> str:
    """What holds when a task gives no value."""
    if use.varies:
        return "the default depends on the algorithm"
    if use.has_default:
        return f"default {value_text(use.default)}"
    if use.required:
        other = use.parameter.alternative
        return f"required, or {other}" if other else "required"
    return "chosen from the data" if use.chosen else ""


def explained(use: Use) -> str:
    terms = "; ".join(filter(None, [allowed(use.parameter), fallback(use)]))
    return f"{use.parameter.definition} [{terms}]" if terms else use.parameter.definition


def threshold_hint(catalog: Catalog, name: str) -> str:
    """What to write for a setting such as min_lift, which other tools have."""
    measure = name.strip("-").replace("-", "_").removeprefix("min_")
    hint = f"For a threshold on {measure}, set quality to {measure} and give min_quality."
    return hint if measure in catalog.measures and "min" in name else ""


def facts(catalog: Catalog, term: Term) -> dict[str, str]:
    """What the ontology says of a term, beside its definition and its parameters."""
    algorithms = catalog.algorithms.values()
    found: dict[str, Any]
    if isinstance(term, Algorithm):
        found = {
            "Goal": term.goals,
            "Needs": sorted(catalog.kinds[kind].label for kind in term.needs),
            "Gives": sorted(catalog.kinds[kind].label for kind in term.produces),
            "Reports": term.reports,
            **{key.capitalize(): labels for key, labels in term.traits.items()},
        }
    elif isinstance(term, Measure):
        found = {
            "Formula": term.formula,
            "Range": str(term.range),
            "Better": "higher" if term.sign > 0 else "lower",
            "Under independence": term.independence,
            "Bound": term.bound,
            "Reported by": [each.name for each in algorithms if term.name in each.reports],
        }
    elif isinstance(term, Parameter):
        uses = {each.name: each.uses[term.name] for each in algorithms if term.name in each.uses}
        if term.name in catalog.run_parameters:
            uses["every run"] = catalog.run_parameters[term.name]
        users = [f"{name} ({fallback(use) or 'optional'})" for name, use in uses.items()]
        found = {"Values": allowed(term), "Used by": users}
    else:
        found = {"Algorithms": [each.name for each in algorithms if term.name in each.goals]}
    found |= {"Source": term.citation, "Plug-in": term.plugin}
    return {k: v if isinstance(v, str) else ", ".join(v) for k, v in found.items() if v}
