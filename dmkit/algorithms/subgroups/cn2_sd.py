"""CN2-SD: weighted covering around CN2's beam search."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from dmkit.algorithms.subgroups.beam import (
    Beam,
    BeamDiscovery,
    Covering,
    Search,
    Totals,
    found,
    weighted,
)
from dmkit.algorithms.subgroups.discovery import Found


@dataclass(frozen=True, kw_only=True)
class Cn2Sd(BeamDiscovery):
    """After Lavrač, Kavšek, Flach and Todorovski (2004).

    Only positives lose weight. The prior of the weighted WRAcc is by default the unweighted one:
    a weighted prior sinks as positives are covered, until any large rule looks good.
    """

    weights: str
    gamma: Decimal
    max_cover: int
    prior: str

    def discover(self, search: Search) -> Found:
        problem, covering = search.problem, Covering(search.problem)
        rules: list[Beam] = []
        weighted_wraccs = []
        while len(rules) != self.top and (positives := covering.weigh(problem.sets[-1:]).item()):
            rows = positives + problem.rows - problem.positives
            if self.prior == "unweighted":
                positives = problem.positives * (rows / problem.rows)
            totals = Totals(positives, rows)
            rule = self._best_rule(search, covering, totals, rules)
            if rule is None or search.stop[0]:
                break
            rules.append(rule)
            weighted_wraccs.append(search.wracc(weighted(rule.counts.T, totals))[0])
            covering.cover(rule.covers[0], self._weight)
        return found(rules, weighted_wracc=np.array(weighted_wraccs))

    def _weight(self, times_covered: int) -> float:
        if times_covered > self.max_cover:
            return 0.0
        if self.weights == "additive":
            return 1 / (times_covered + 1)
        return float(self.gamma**times_covered)

    @staticmethod
    def _best_rule(
        search: Search, covering: Covering, totals: Totals, earlier: list[Beam]
    ) -> Beam | None:
        """The best positive rule of any round that covers other rows than each earlier rule."""
        taken = np.array([rule.fingerprints[0] for rule in earlier], np.int64)
        beam, winners = Beam.start(search.problem), []
        for _ in range(search.problem.longest):
            beam, winner = search.advance(beam, covering, totals, taken=taken)
            winners += [winner] if winner else []
            if not len(beam.ranks):
                break
        return min(winners, key=lambda rule: rule.ranks[0].tolist(), default=None)
