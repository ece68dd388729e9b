"""Tertius: the rules that the data confirms best, with a disjunction as head."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.rules.clauses import DECIMALS, figures, is_subsumed, opposites
from dmkit.algorithms.rules.sides import side_codes
from dmkit.kernels.tertius import Language, refine
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.hierarchy import mixes_levels
from dmkit.model.ordering import best_first
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import list_column, offsets_of

_FIRST_BATCH = 256
_PARENTS_A_JOB = 512
_SLACK = 0.9 * 10.0**-DECIMALS  # Covers the rounding, and stays above the next rounded value.
_REMEDY = "Lower max_length, raise min_confirmation, or name a target."


class _Hypotheses(NamedTuple):
    """As `dmkit.kernels.tertius.refine` writes them."""

    table: np.ndarray
    scores: np.ndarray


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
        if not len(rules):
            context.note("No rule is confirmed. Lower min_confirmation, or raise max_noise.")
        elif rules["confirmation"].n_unique() == self.top:
            context.bound_reached(f"Kept the rules with the {self.top:,} best confirmations (top).")
        sides = rules.select("antecedent", "consequent")
        frame = sides.with_columns(**figures(data, data.items, *sides.get_columns()))
        return Patterns(data.items, frame, len(data))


class _Search:
    def __init__(self, settings: Tertius, context: Context, data: Baskets) -> None:
        self.settings, self.context, self.items = settings, context, data.items
        size, groups = len(data.items), data.items.groups
        self.bodies, heads = side_codes(data.items, settings.target)
        context.check_budget(len(self.bodies) * len(heads), "Tertius suits fewer items.")
        is_allowed = np.isin(np.arange(2 * size), np.concatenate([self.bodies, size + heads]))
        sets = [ItemRows(data, each).item_sets() for each in (data.items, opposites(data.items))]
        self.language = Language(np.concatenate(sets), np.tile(groups, 2), is_allowed, len(data))
        # In a clause, a body item is negated: on a two-valued attribute, it is the other value.
        codes = np.arange(size)
        other = np.bincount(groups, codes).astype(np.int64)[groups] - codes
        negations = np.where(np.bincount(groups)[groups] == 2, size + other, codes)
        self.in_clause = np.concatenate([negations, size + codes])

    def best(self) -> pl.DataFrame:
        parents, bounds = self.bodies[:, None].astype(np.int32), np.full(len(self.bodies), np.inf)
        rules = self._rules(_Hypotheses(np.empty((0, 5), np.int32), np.empty((0, 2))), 0.0)
        settled = self._least(rules)
        while len(parents) and parents.shape[1] != self.settings.max_length:
            lengthen = partial(self._lengthen, rules, settled, parents, bounds)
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
        return self._kept(rules.filter(pl.col("confirmation") >= settled))

    def _lengthen(
        self,
        rules: pl.DataFrame,
        least: float,
        parents: np.ndarray,
        bounds: np.ndarray,
        *,
        eager: bool,
    ) -> tuple[pl.DataFrame, _Hypotheses, float]:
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
            rules = pl.concat([rules, fresh])
            start += size
            size = min(4 * size, self.context.max_patterns // len(self.items) + 1)
            if eager and len(fresh) and start < len(parents):
                least = max(least, self._least(rules))
        return rules, _joined(found), least

    def _least(self, rules: pl.DataFrame) -> float:
        """Just under the confirmation that a rule needs to be among the best of these."""
        top, least = self.settings.top, float(self.settings.min_confirmation)
        size = min(16 * (top or 0), len(rules))
        while top and len(rules):
            leading = rules.filter(
                pl.col("confirmation") >= pl.col("confirmation").top_k(size).min()
            )
            values = self._kept(leading)["confirmation"].unique(maintain_order=True)
            if len(values) >= top:
                return values[top - 1] - _SLACK
            if len(leading) == len(rules):
                break
            size = 4 * len(leading)
        return least - _SLACK

    def _kept(self, rules: pl.DataFrame) -> pl.DataFrame:
        merits = rules["confirmation"].to_numpy(), -rules["counter_instances"].to_numpy()
        rules = rules[best_first(rules.select("antecedent", "consequent"), *merits)]
        return rules.filter(~is_subsumed(rules))

    def _rules(self, hypotheses: _Hypotheses, least: float) -> pl.DataFrame:
        """The hypotheses that count as rules."""
        rows, settings = self.language.rows, self.settings
        body, head, counters = hypotheses.table[:, -3:].T
        values = hypotheses.scores[:, 0].round(DECIMALS)
        is_rule = (values >= max(least, float(settings.min_confirmation))) & (body < rows)
        is_rule &= (head < rows) & (counters <= math.floor(Fraction(settings.max_noise) * rows))
        literals = np.sort(hypotheses.table[is_rule, :-3])
        in_head, clauses = literals >= len(self.items), self.in_clause[literals]
        order = np.argsort(clauses)
        starts = np.arange(len(literals) + 1) * literals.shape[1]
        # Which literals stand on the side of the clause's first: the same for a contrapositive.
        sides = np.take_along_axis(in_head, order, 1)
        codes = literals % max(len(self.items), 1)
        rules = pl.DataFrame(
            {
                "antecedent": self.items.column(codes[~in_head], offsets_of((~in_head).sum(1))),
                "consequent": self.items.column(codes[in_head], offsets_of(in_head.sum(1))),
                "clause": list_column(np.sort(clauses).ravel(), starts),
                "split": (sides == sides[:, :1]) @ (1 << np.arange(literals.shape[1])),
                "counter_instances": counters[is_rule],
                "confirmation": values[is_rule],
            }
        )
        return rules.filter(~mixes_levels(self.items, *rules["antecedent", "consequent"]))


def _refined(
    language: Language, least: float, is_last: bool, stop: np.ndarray, parents: np.ndarray
) -> _Hypotheses:
    room = len(parents) * len(language.sets)
    table, scores = np.empty((room, parents.shape[1] + 4), np.int32), np.empty((room, 2))
    size = refine(language, np.ascontiguousarray(parents), least, is_last, stop, table, scores)
    return _Hypotheses(table[:size].copy(), scores[:size].copy())


def _joined(pieces: list[_Hypotheses]) -> _Hypotheses:
    return _Hypotheses(*map(np.concatenate, zip(*pieces, strict=True)))
