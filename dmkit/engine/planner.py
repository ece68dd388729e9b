"""Chooses the chain of steps for a task, and completes its settings from the ontology."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, combinations
from typing import TYPE_CHECKING, Any

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Algorithm, Term, Use
from dmkit.engine.chains import Chain, Kinds, after, leading_to, satisfies, traits
from dmkit.model.errors import TaskError, unknown

if TYPE_CHECKING:
    from dmkit.model.datasets import Dataset


@dataclass(frozen=True)
class Request:
    """A task without its data: a goal or an algorithm, checked settings, and further ports."""

    catalog: Catalog
    method: Term
    settings: Mapping[str, Any]
    ports: frozenset[str] = frozenset()
    earlier: frozenset[str] = frozenset()

    def on(self, data: "Dataset") -> "Request":
        """A parameter that was set when the data was read or prepared need not be set again."""
        return replace(self, earlier=frozenset(data.origin.all_settings if data.origin else ()))

    @property
    def given(self) -> set[str]:
        return {*self.settings, *self.ports}

    @property
    def algorithms(self) -> list[Algorithm]:
        if isinstance(self.method, Algorithm):
            return [self.method]
        return [a for a in self.catalog.algorithms.values() if self.method.name in a.goals]

    @cached_property
    def measures(self) -> list[str]:
        """The measures that the settings name."""
        return self.catalog.named_measures(self.settings)


@dataclass(frozen=True)
class Plan:
    """A chain for a request. `main` is the step that was asked for, and `kinds` the data's."""

    request: Request
    steps: Chain
    main: Algorithm
    kinds: Kinds = frozenset()

    @cached_property
    def run_uses(self) -> dict[str, Use]:
        """What a mining task takes beside the parameters of its steps."""
        if self.main.role in ("Reader", "Preparation"):
            return {}
        catalog = self.request.catalog
        measures = (catalog.measures[name] for name in self.request.measures)
        return catalog.run_parameters | {k: v for m in measures for k, v in m.parameters.items()}

    @cached_property
    def uses(self) -> list[Use]:
        """In the order in which defaults count: the main step, those beneath it, the rest."""
        beneath = reversed(self.steps[: self.steps.index(self.main) + 1])
        steps = (*beneath, *self.steps)
        own = (use for step in steps for use in step.uses.values() if _has_effect(use, steps))
        return [*own, *self.run_uses.values()]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The given settings and the defaults. What a step is to choose is None."""
        values = dict(self.request.settings)
        for use in self.uses:
            is_set = use.parameter.name in values or use.parameter.alternative in values
            if not is_set and use.is_filled(self.kinds):
                values[use.parameter.name] = use.default
        return values

    @cached_property
    def untaken(self) -> list[str]:
        taken = {use.parameter.name for use in self.uses}
        return sorted(self.request.given.difference(taken, *(step.ports for step in self.steps)))

    @cached_property
    def missing(self) -> list[Term]:
        """The required parameters and inputs that are not given."""
        ports = (port for step in self.steps for port in step.ports)
        lacking = [self.request.catalog.ports[p] for p in ports if p not in self.request.ports]
        return lacking + [
            use.parameter
            for use in self.uses
            if use.required and use.parameter.name not in self.request.earlier
            if not {use.parameter.name, use.parameter.alternative} & self.settings.keys()
        ]


def plan(request: Request, kinds: Kinds, reader: Algorithm | None = None) -> Plan:
    """The best chain from data of these kinds that takes every setting and lacks none.

    A `reader` that has made the data, or will, counts as the chain's first step.
    """
    options = []
    for option in candidates(request, kinds, reader):
        if not option.untaken and not option.missing:
            return option
        options.append(option)
    raise TaskError(_refusal(request, kinds, reader, options))


def candidates(request: Request, kinds: Kinds, reader: Algorithm | None = None) -> Iterator[Plan]:
    """Every chain that the data allows and that passes through `via`, best first."""
    catalog, via = request.catalog, request.settings.get("via")
    start = (reader,) if reader else ()
    mined = satisfies(catalog, kinds, ["Pattern"])

    def is_put_back(algorithm: Algorithm) -> bool:
        wish = algorithm.preferred_with
        return bool(wish) and not mined and not wish & request.given

    for main in sorted(request.algorithms, key=is_put_back):
        if main.reads:
            chains: list[Chain] = [()] if main is reader else []
        else:
            chains = [(*chain, main) for chain in leading_to(catalog, kinds, main.needs)]
        for chain in chains:
            steps = _with_optional_steps(request, kinds, start, chain)
            if via is None or via in (step.name for step in steps):
                yield Plan(request, steps, main, kinds)
    # The patterns of an earlier run meet their own goal, and need only be refined.
    is_met = any(main.produces & kinds for main in request.algorithms)
    is_goal = not isinstance(request.method, Algorithm)
    if mined and is_met and is_goal and (steps := _with_optional_steps(request, kinds, (), ())):
        yield Plan(request, steps, steps[0])


def _with_optional_steps(request: Request, kinds: Kinds, start: Chain, chain: Chain) -> Chain:
    """Add each step that keeps the kind of its input, if it alone takes something that is asked.

    A refinement goes to the end, and a preparation as late as it can.
    """
    catalog, steps = request.catalog, list(chain)
    computed = {name for name in request.measures if not catalog.measures[name].formula}
    for step in catalog.algorithms.values():
        if step.produces or step in steps:
            continue
        taken = (_offers(each) for each in (*start, *steps))
        if not (request.given | computed).difference(*taken) & _offers(step):
            continue
        states = list(accumulate(steps, lambda kind, s: after(catalog, s, kind), initial=kinds))
        places = [len(steps)] if step.role == "Refinement" else range(max(len(steps), 1))
        if fits := [i for i in places if satisfies(catalog, states[i], step.needs)]:
            extended = [*steps[: fits[-1]], step, *steps[fits[-1] :]]
            lacks = Plan(request, (step,), step).missing
            steps = steps if lacks else extended
    return (*start, *steps)


def _has_effect(use: Use, steps: Sequence[Algorithm]) -> bool:
    """A use that prepares for a later step has none in a chain that mines without that step."""
    if not use.serves or all(step.role in ("Reader", "Preparation") for step in steps):
        return True
    return any(use.serves in step.needs for step in steps)


def _offers(step: Algorithm) -> set[str]:
    return {*step.uses, *step.ports, *step.reports}


def _refusal(request: Request, kinds: Kinds, reader: Algorithm | None, options: list[Plan]) -> str:
    catalog, name = request.catalog, request.method.name
    fitting = [option for option in options if not option.untaken]
    if not fitting and (lacking := _lacking_traits(request, kinds, reader)):
        needed = " and ".join(each.label for each in lacking)
        return " ".join([f"{name} needs data with {needed}.", *(t.hint for t in lacking)]).strip()
    if fitting:
        wanted = {option.missing[0].name: option.missing[0] for option in fitting}
        others = [getattr(term, "alternative", None) for term in wanted.values()]
        names = " or ".join(dict.fromkeys(filter(None, [*wanted, *others])))
        first = next(iter(wanted.values()))
        uses = (use for use in fitting[0].uses if use.parameter is first)
        if trait := next((catalog.kinds[u.chosen_from] for u in uses if u.chosen_from), None):
            return f"{name} needs data with {trait.label}, or a value for {names}. {trait.hint}"
        return f"{name} needs a value for {names}. {first.hint or first.definition}"
    if options:
        best = min(options, key=lambda option: len(option.untaken))
        takers = [a for a in catalog.algorithms.values() if best.untaken[0] in a.uses]
        if reader is None and takers and all(each.reads for each in takers):
            return (
                f"{best.untaken[0]} acts while data is read, and this data has been. Give it to "
                f"{' or '.join(each.name for each in takers)}, or mine the file or frame itself."
            )
        valid = dict.fromkeys(use.parameter.name for use in best.uses)
        route = ", ".join(step.name for step in best.steps)
        return f"{unknown('setting', best.untaken[0], valid)} The steps of {name} here: {route}."
    (have,) = (catalog.kinds[kind] for kind in kinds - traits(catalog, kinds))
    if via := request.settings.get("via"):
        return f"No chain of steps from {have.label} to {name} passes through {via}."
    main = request.algorithms[0]
    needs = [catalog.kinds[kind] for kind in sorted(main.needs or {"Source"})]
    needed = " with ".join(each.label for each in needs)
    message = f"{name} needs {needed}, and no step makes that from {have.label}."
    return " ".join([message, *(each.hint for each in needs)]).strip()


def _lacking_traits(request: Request, kinds: Kinds, reader: Algorithm | None) -> list[Term]:
    """The fewest traits that reading could have added, with which some chain would fit."""
    catalog = request.catalog
    readable = sorted({trait for a in catalog.algorithms.values() for trait in a.may_add} - kinds)
    for size in range(1, len(readable) + 1):
        for added in combinations(readable, size):
            if any(not each.untaken for each in candidates(request, kinds.union(added), reader)):
                return [catalog.kinds[trait] for trait in added]
    return []


def requirements_of(catalog: Catalog, method: Term) -> list[set[str]]:
    """The least sets of settings and inputs with which a method can run, on some data."""
    ways = {frozenset(term.name for term in each.missing) for each in _on_any_data(catalog, method)}
    return [set(way) for way in sorted(ways, key=sorted) if not any(less < way for less in ways)]


def _on_any_data(catalog: Catalog, method: Term) -> list[Plan]:
    request = Request(catalog, method, {})
    readers = (each for each in catalog.algorithms.values() if each.reads)
    return [option for r in readers for option in candidates(request, r.produces | r.may_add, r)]


def parameters_of(catalog: Catalog, method: Term) -> tuple[dict[str, Use], list[str]]:
    """All the parameters and further ports that a goal or an algorithm takes, on any data."""
    request = Request(catalog, method, {})
    plans = _on_any_data(catalog, method)
    steps = [*request.algorithms, *(step for option in plans for step in reversed(option.steps))]
    made = {kind for step in steps for kind in step.produces}
    results = frozenset(kind for main in request.algorithms for kind in main.produces or main.needs)
    mines = satisfies(catalog, results, ["Pattern"])
    optional = [
        step
        for step in catalog.algorithms.values()
        if mines and not step.produces
        if satisfies(catalog, results if step.role == "Refinement" else frozenset(made), step.needs)
    ]
    ordered = sorted([*steps, *optional], key=lambda step: step.role in ("Reader", "Preparation"))
    uses: dict[str, Use] = {}
    for step in ordered:
        # What an optional step requires or assumes does not hold until it is asked for.
        is_certain = step in steps
        for name, use in step.uses.items():
            if _has_effect(use, steps):
                uses.setdefault(name, use if is_certain else Use(parameter=use.parameter))
    # A goal has a default only where the algorithms that take the parameter agree on it.
    for name, use in uses.items():
        own = [main.uses[name] for main in request.algorithms if name in main.uses]
        if len({(u.default, u.has_default, u.required, u.chosen) for u in own}) > 1:
            uses[name] = Use(parameter=use.parameter, varies=True)
    if mines:
        for more in (catalog.run_parameters, *(m.parameters for m in catalog.measures.values())):
            uses |= {name: use for name, use in more.items() if name not in uses}
    # Inputs are also given by position, so those of the chain come before optional ones.
    return uses, list(dict.fromkeys(port for step in (*steps, *ordered) for port in step.ports))
