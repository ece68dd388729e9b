"""SD: a beam search for relevant rules, then weighted covering to choose among them."""

from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from decimal import Context as Precision

import numpy as np

from dmkit.algorithms.subgroups.beam import Beam, BeamDiscovery, Covering, Search, Totals, found
from dmkit.algorithms.subgroups.conditions import Conditions
from dmkit.algorithms.subgroups.discovery import Found, Searched
from dmkit.algorithms.subgroups.targets import Target
from dmkit.kernels.subgroup_beam import ABOVE, STANDING
from dmkit.model.contract import Context
from dmkit.model.thresholds import frequent_count

_DIGITS = Precision(prec=9, rounding=ROUND_DOWN)


@dataclass(frozen=True, kw_only=True)
class Sd(BeamDiscovery):
    """After Gamberger and Lavrač (2002).

    Each round ranks the whole pool before it tests relevancy, so the beam does not depend on the
    order in which extensions are made.
    """

    def search(self, context: Context, target: Target, conditions: Conditions) -> list[Searched]:
        if self.min_support is None and self.min_count is None:
            sizes = target.sizes[target.wanted].tolist()
            if len(sizes) == 1 and sizes[0]:
                context.choose("min_support", _root_support(sizes[0], len(target)))
            else:
                context.note("min_support is √P/N for each class of P rows.")
        if (self.top or 0) > self.beam_width:
            context.note(
                f"sd chooses from its beam, so at most beam_width={self.beam_width} a class."
            )
        return super().search(context, target, conditions)

    def least_positives(self, positives: int, rows: int) -> int:
        support = self.min_support or _root_support(positives, rows)
        return frequent_count(support, self.min_count, rows)

    def discover(self, search: Search) -> Found:
        problem, covering = search.problem, Covering(search.problem)
        totals = Totals(float(problem.positives), float(problem.rows))
        beam, before = Beam.start(problem), np.empty(0)
        while not np.array_equal(beam.ranks, before) and not search.stop[0]:
            before = beam.ranks
            beam, _ = search.advance(beam, covering, totals, pooled=True)
        return found(self._chosen(search, beam.take(beam.ranks[:, STANDING] == ABOVE), covering))

    def _chosen(self, search: Search, beam: Beam, covering: Covering) -> list[Beam]:
        """Again and again the rule whose positives weigh most. The beam's order breaks ties."""
        rules: list[Beam] = []
        while len(beam.ranks) and len(rules) != self.top and not search.stop[0]:
            best = np.argmax(covering.weigh(beam.covers).round(8))
            rules.append(beam.take([best]))
            covering.cover(beam.covers[best], lambda times_covered: 1 / (times_covered + 1))
            beam = beam.take(np.arange(len(beam.ranks)) != best)
        return rules


def _root_support(positives: int, rows: int) -> Decimal:
    """√P/N, rounded down so that it stands for the same count."""
    return _DIGITS.divide(Decimal(positives).sqrt(), rows)
