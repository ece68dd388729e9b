"""The steps as a STRIPS domain, a task as a problem in it, and a solution as steps again."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Algorithm
from dmkit.engine.chains import Kinds, satisfies, traits
from dmkit.engine.planner import Request
from dmkit.model.errors import TaskError

_SUPPLY = "supply"
_PREDICATES = {
    "readable-by": "the source is still unread, and this reader reads it",
    "has": "what the steps have made so far is of this kind, or has this trait",
    "new": "no step has made this form yet",
    "used": "no step has added this trait without a later one needing it",
    "given": "the task has this further input",
    "valued": "the task or a step has a value for this parameter",
    "supplied": "no step lacks a value for this parameter",
    "taken": "a step takes this setting or input",
    "achieved": "the patterns so far are those of this goal or algorithm",
    "done": "this step is in the plan",
    "in-phase": "making, or refining, after which nothing more is made",
}

Fact = tuple[str, str]


def domain(catalog: Catalog) -> str:
    """An action for each algorithm, and `supply`, which gives a required parameter its value."""
    actions = {step.name: _action(catalog, step) for step in catalog.algorithms.values()}
    names = (*catalog.kinds, *catalog.parameters, *catalog.ports, *catalog.goals, *actions)
    constants = sorted({name.lower() for name in names} | {"making", "refining"})
    lines = ["(define (domain dmkit)", "  (:requirements :strips)"]
    lines += [_wrapped("(:constants", constants, "  "), "  (:predicates"]
    lines += [f"    ({name} ?x) ; {meaning}" for name, meaning in _PREDICATES.items()]
    lines += ["  )", f"  (:action {_SUPPLY} :parameters (?parameter)"]
    lines += ["    :precondition (valued ?parameter) :effect (supplied ?parameter))"]
    for name, (needs, adds, deletes) in actions.items():
        effects = [*_atoms(adds), *(f"(not {each})" for each in _atoms(deletes - adds))]
        lines += [f"  (:action {name} :parameters ()"]
        lines += [_wrapped(":precondition (and", _atoms(needs), "    ")]
        lines += [_wrapped(":effect (and", effects, "    ") + ")"]
    return "\n".join([*lines, ")\n"])


def _action(catalog: Catalog, step: Algorithm) -> tuple[set[Fact], set[Fact], set[Fact]]:
    added = traits(catalog, step.produces)
    form = step.produces - added
    needs = _facts("has", step.needs) | _facts("given", step.ports)
    adds = _facts("has", _lineage(catalog, step.produces)) | _facts("done", [step.name])
    adds |= _facts("taken", [*step.uses, *step.ports]) | _facts("used", traits(catalog, step.needs))
    adds |= _facts("achieved", [*step.goals, step.name])
    valued = (name for name, use in step.uses.items() if use.is_filled(()))
    adds |= _valued(catalog, valued)
    deletes = _facts("supplied", _required(step))
    deletes |= _facts("used", added) | _facts("new", form)
    if step.reads:
        needs |= _facts("readable-by", [step.name])
        adds |= _facts("in-phase", ["making"])
        deletes |= _facts("readable-by", [step.name])
    elif step.role == "Refinement":
        adds |= _facts("in-phase", ["refining"])
        deletes |= _facts("in-phase", ["making"])
    else:
        needs |= _facts("in-phase", ["making"]) | _facts("new", form - step.needs)
        for earlier in _feeding(catalog, step) if form else ():
            deletes |= _facts(
                "has", _lineage(catalog, earlier.produces - traits(catalog, earlier.produces))
            )
            deletes |= _facts("achieved", [*earlier.goals, earlier.name])
    return needs, adds, deletes


def _required(step: Algorithm) -> list[str]:
    return [name for name, use in step.uses.items() if use.required]


def _feeding(catalog: Catalog, step: Algorithm) -> Iterator[Algorithm]:
    """The steps whose form this one can take."""
    needs = step.needs - traits(catalog, step.needs)
    return (
        each for each in catalog.algorithms.values() if satisfies(catalog, each.produces, needs)
    )


def problem(request: Request, kinds: Kinds, reader: Algorithm | None) -> str:
    """To meet a request from data of these kinds, which `reader` has still to read if given."""
    catalog, steps = request.catalog, request.catalog.algorithms.values()
    held = traits(catalog, kinds)
    required = {name for step in steps for name in _required(step)}
    uses = (each for step in request.algorithms for each in step.uses.items())
    from_traits = (name for name, use in uses if use.chosen_from in kinds)
    made = frozenset(kind for step in steps for kind in step.produces)
    debts = _facts("supplied", required) | _facts("used", traits(catalog, made))
    start = (
        debts
        | _facts("given", request.ports)
        | _valued(catalog, [*request.settings, *request.earlier, *from_traits])
    )
    start |= _facts("has", held if reader else _lineage(catalog, kinds))
    start |= _facts("new", made - traits(catalog, made) - kinds)
    start |= _facts("readable-by", [reader.name]) if reader else _facts("in-phase", ["making"])
    of_measures = (name for each in request.measures for name in catalog.measures[each].parameters)
    goal = debts | _facts("achieved", [request.method.name])
    goal |= _facts("taken", request.given.difference(catalog.run_parameters, of_measures))
    goal |= _facts("done", filter(None, [request.settings.get("via")]))
    lines = [f"(define (problem {request.method.name})", "  (:domain dmkit)", "  (:objects)"]
    lines += [
        _wrapped("(:init", _atoms(start), "  "),
        _wrapped("(:goal (and", _atoms(goal), "  ") + ")",
    ]
    return "\n".join([*lines, ")\n"])


def steps_of(solution: str) -> list[str]:
    """The steps in a planner's list of actions.

    >>> steps_of("(read-log)\\n(eclat )\\n(supply min_support)\\n; cost = 3")
    ['read-log', 'eclat']
    """
    names = re.findall(r"\(\s*([^\s()]+)[^()]*\)", re.sub(";.*", "", solution).lower())
    if not names:
        raise TaskError("The plan has no action. It lists them in brackets, as in (read-log).")
    return [name for name in names if name != _SUPPLY]


def _lineage(catalog: Catalog, kinds: Kinds) -> set[str]:
    """A form with all that it is a kind of. A trait stands alone."""
    held = traits(catalog, kinds)
    return {*held, *(each for kind in kinds - held for each in catalog.kinds[kind].lineage)}


def _valued(catalog: Catalog, names: Iterable[str]) -> set[Fact]:
    pairs = ((name, catalog.parameters[name].alternative) for name in names)
    return _facts("valued", (name for pair in pairs for name in pair if name))


def _facts(predicate: str, names: Iterable[str]) -> set[Fact]:
    return {(predicate, name.lower()) for name in names}


def _atoms(facts: set[Fact]) -> list[str]:
    return [f"({predicate} {name})" for predicate, name in sorted(facts)]


def _wrapped(opening: str, words: Iterable[str], indent: str) -> str:
    text = " ".join([opening, *(word.replace(" ", "\0") for word in words)]) + ")"
    indents = {"initial_indent": indent, "subsequent_indent": indent + "  "}
    return textwrap.fill(text, 96, break_on_hyphens=False, **indents).replace("\0", " ")  # type: ignore[arg-type]
