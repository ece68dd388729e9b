"""Tertius: the rules that the data confirms best, with a disjunction as head."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.rules.clauses import DECIMALS, figures, is_subsumed, opposites
from dmkit.algorithms.rules.sides import side_codes
from dmkit.kernels.tertius import Language, refine
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.hierarchy import has_groups, mixes_levels
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import offsets_of

_NONE = -1
_FIRST_BATCH = 256
_PARENTS_A_JOB = 512
_SLACK = 0.9 * 10.0**-DECIMALS  # Covers the rounding, and stays above the next rounded value.
_REMEDY = "Lower max_length, raise min_confirmation, or name a target."


class _Hypotheses(NamedTuple):
    """As `dmkit.kernels.tertius.refine` writes them."""

    table: np.ndarray
    scores: np.ndarray


class _Rules(NamedTuple):
    """The literals of a rule are in ascending order, after `_NONE` if it is a short one."""

    literals: np.ndarray
    counters: np.ndarray
    confirmations: np.ndarray

    def take(self, places: np.ndarray) -> "_Rules":
        return _Rules(*(each[places] for each in self))

    def reaching(self, least: float) -> "_Rules":
        return self.take(np.flatnonzero(self.confirmations >= least))

    def widened(self) -> "_Rules":
        return self._replace(literals=np.insert(self.literals, 0, _NONE, axis=1))


@dataclass(frozen=True, kw_only=True)
class Tertius:
    """Propositional, as in Weka. The search is best first within each length.

    A rule is never subsumed by a longer one, so each length settles a threshold for the next.
    A rule whose body holds nowhere, or whose head is never contradicted, says nothing and is
    left out.
    """

    top: int | None
    max_length: int | None
    min_confirmation: Decimal
    max_noise: Decimal
    target: str | None

    def run(self, context: Context, data: Baskets) -> Patterns:
        search = _Search(self, context, data)
        rules = search.best()
        if not len(rules.literals):
            context.note("No rule is confirmed. Lower min_confirmation, or raise max_noise.")
        elif len(np.unique(rules.confirmations)) == self.top:
            context.bound_reached(f"Kept the rules with the {self.top:,} best confirmations (top).")
        bodies, heads = search.sides(rules.literals)
        columns = figures(*search.rows, bodies, heads)
        frame = pl.DataFrame({"antecedent": bodies, "consequent": heads, **columns})
        return Patterns(data.items, frame, len(data))


class _Search:
    def __init__(self, settings: Tertius, context: Context, data: Baskets) -> None:
        self.settings, self.context, self.items = settings, context, data.items
        size, groups = len(data.items), data.items.groups
        self.bodies, heads = side_codes(data.items, settings.target)
        context.check_budget(len(self.bodies) * len(heads), "Tertius suits fewer items.")
        is_allowed = np.isin(np.arange(2 * size), np.concatenate([self.bodies, size + heads]))
        self.rows = ItemRows(data, data.items), ItemRows(data, opposites(data.items))
        sets = [each.item_sets() for each in self.rows]
        self.language = Language(np.concatenate(sets), np.tile(groups, 2), is_allowed, len(data))
        # In a clause, a body item is negated: on a two-valued attribute, it is the other value.
        codes = np.arange(size)
        other = np.bincount(groups, codes).astype(np.int64)[groups] - codes
        negations = np.where(np.bincount(groups)[groups] == 2, size + other, codes)
        marks = np.random.default_rng(0).integers(2**64, size=2 * size, dtype=np.uint64)
        self.marks = np.append(marks[np.concatenate([negations, size + codes])], np.uint64(0))

    def sides(self, literals: np.ndarray) -> tuple[pl.Series, pl.Series]:
        in_head, codes = literals >= len(self.items), literals % max(len(self.items), 1)
        bodies, heads = (
            self.items.column(codes[is_on_side], offsets_of(is_on_side.sum(axis=1)))
            for is_on_side in (~in_head & (literals != _NONE), in_head)
        )
        return bodies, heads

    def best(self) -> _Rules:
        parents, bounds = self.bodies[:, None].astype(np.int32), np.full(len(self.bodies), np.inf)
        rules = _Rules(np.empty((0, 1), np.int32), np.empty(0, np.int32), np.empty(0))
        settled = self._least(rules)
        while len(parents) and parents.shape[1] != self.settings.max_length:
            lengthen = partial(self._lengthen, rules.widened(), settled, parents, bounds)
            rules, children, least = lengthen(eager=True)
            # A late rule can replace an early one of the same clause, and so lower the threshold.
            if (settled := self._least(rules)) < least:
                rules, children, _ = lengthen(eager=False)
                settled = self._least(rules)
            bounds = children.scores[:, 1]
            order = np.argsort(-bounds, kind="stable")[: np.count_nonzero(bounds >= settled)]
            parents, bounds = children.table[order, :-3], bounds[order]
            if self.settings.target:  # The head has its one literal.
                self.language.is_allowed[len(self.items) :] = False
        return self._kept(rules.reaching(settled))

    def _lengthen(
        self,
        rules: _Rules,
        least: float,
        parents: np.ndarray,
        bounds: np.ndarray,
        *,
        eager: bool,
    ) -> tuple[_Rules, _Hypotheses, float]:
        """Refine the parents in order of their bounds, while these can reach the threshold."""
        is_last = parents.shape[1] + 1 == self.settings.max_length
        start, size = 0, _FIRST_BATCH
        found: list[_Hypotheses] = []
        while not found or (start < len(parents) and bounds[start] >= least):
            batch = parents[start : start + size][bounds[start : start + size] >= least]
            jobs = np.array_split(batch, len(batch) // _PARENTS_A_JOB + 1)
            job = partial(_refined, self.language, least, is_last, self.context.stop)
            found.append(_joined(self.context.map(job, jobs)))
            self.context.check_budget(sum(len(each.table) for each in found), _REMEDY)
            fresh = self._rules(found[-1], least)
            rules = _joined([rules, fresh])
            start += size
            size = min(4 * size, self.context.max_patterns // len(self.items) + 1)
            if eager and len(fresh.literals) and start < len(parents):
                least = max(least, self._least(rules))
        return rules, _joined(found), least

    def _least(self, rules: _Rules) -> float:
        """Just under the confirmation that a rule needs to be among the best of these."""
        top, values, size = self.settings.top, np.sort(rules.confirmations), 0
        while top and size < len(values):
            leading = rules.reaching(values[-min(max(16 * top, 4 * size), len(values))])
            distinct, size = np.unique(self._kept(leading).confirmations), len(leading.literals)
            if len(distinct) >= top:
                return distinct[-top] - _SLACK
        return float(self.settings.min_confirmation) - _SLACK

    def _kept(self, rules: _Rules) -> _Rules:
        """By merit, then the shorter first, then in item order."""
        size, literals = len(self.items), rules.literals
        # A body that ends comes before one that goes on.
        spelling = np.where(literals >= size, literals - size, literals + size)
        lengths = (literals != _NONE).sum(axis=1)
        keys = *spelling.T[::-1], lengths, rules.counters, -rules.confirmations
        literals, *merits = rules = rules.take(np.lexsort(keys))
        return rules.take(~is_subsumed(self.marks[literals], literals >= size, *merits))

    def _rules(self, hypotheses: _Hypotheses, least: float) -> _Rules:
        """The hypotheses that count as rules."""
        rows, settings = self.language.rows, self.settings
        body, head, counters = hypotheses.table[:, -3:].T
        values = hypotheses.scores[:, 0].round(DECIMALS)
        is_rule = (values >= max(least, float(settings.min_confirmation))) & (body < rows)
        is_rule &= (head < rows) & (counters <= math.floor(Fraction(settings.max_noise) * rows))
        rules = _Rules(np.sort(hypotheses.table[is_rule, :-3]), counters[is_rule], values[is_rule])
        if has_groups(self.items):
            return rules.take(~mixes_levels(self.items, *self.sides(rules.literals)))
        return rules


def _refined(
    language: Language, least: float, is_last: bool, stop: np.ndarray, parents: np.ndarray
) -> _Hypotheses:
    room = len(parents) * len(language.sets)
    table, scores = np.empty((room, parents.shape[1] + 4), np.int32), np.empty((room, 2))
    size = refine(language, np.ascontiguousarray(parents), least, is_last, stop, table, scores)
    return _Hypotheses(table[:size].copy(), scores[:size].copy())


def _joined(pieces: list[Any]) -> Any:
    return type(pieces[0])(*map(np.concatenate, zip(*pieces, strict=True)))
