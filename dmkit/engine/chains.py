"""The chains of steps that the kinds of data allow, whatever the settings."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Algorithm

Kinds = frozenset[str]
Chain = tuple[Algorithm, ...]


def satisfies(catalog: Catalog, kinds: Kinds, needs: Iterable[str]) -> bool:
    """A trait meets only the need for a trait: patterns of dated data are no data set."""
    forms = kinds - traits(catalog, kinds)
    return all(
        any(catalog.is_a(kind, need) for kind in (kinds if catalog.is_a(need, "Trait") else forms))
        for need in needs
    )


def traits(catalog: Catalog, kinds: Iterable[str]) -> Kinds:
    return frozenset(kind for kind in kinds if catalog.is_a(kind, "Trait"))


def after(catalog: Catalog, step: Algorithm, kinds: Kinds) -> Kinds:
    """A step that makes a new form replaces the old one. Traits stay."""
    makes_form = step.produces != traits(catalog, step.produces)
    return step.produces | (traits(catalog, kinds) if makes_form else kinds)


def leading_to(catalog: Catalog, kinds: Kinds, needs: Kinds) -> list[Chain]:
    """Every chain from `kinds` to something with `needs` in which no step is idle.

    Shorter chains come first, then those with steps of higher priority.
    """
    return list(_leading_to(catalog, kinds, needs))


@lru_cache(maxsize=1024)
def _leading_to(catalog: Catalog, kinds: Kinds, needs: Kinds) -> tuple[Chain, ...]:
    def works(chain: Chain) -> bool:
        state = kinds
        for step in chain:
            if not satisfies(catalog, state, step.needs):
                return False
            state = after(catalog, step, state)
        return satisfies(catalog, state, needs)

    return tuple(
        chain
        for chain in _walks(catalog, kinds, needs)
        if not any(works(chain[:i] + chain[i + 1 :]) for i in range(len(chain)))
    )


def _walks(catalog: Catalog, kinds: Kinds, needs: Kinds) -> Iterator[Chain]:
    steps = [each for each in catalog.algorithms.values() if each.produces and not each.reads]
    queue: list[tuple[Chain, tuple[Kinds, ...]]] = [((), (kinds,))]
    for chain, states in queue:
        if satisfies(catalog, states[-1], needs):
            yield chain
            continue
        for step in steps:
            # A step that sets two runs side by side starts from those that the task gives.
            joins_runs = any(satisfies(catalog, each, ["Pattern"]) for each in step.ports.values())
            if satisfies(catalog, states[-1], step.needs) and not (chain and joins_runs):
                state = after(catalog, step, states[-1])
                if state not in states:
                    queue.append(((*chain, step), (*states, state)))
