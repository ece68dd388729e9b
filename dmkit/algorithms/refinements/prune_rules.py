"""Drops the rules that a more general rule makes needless."""

from dataclasses import dataclass

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.rules.redundancy import is_redundant
from dmkit.model.contract import Context
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class PruneRules:
    """The more general rules are counted on the data, so they need not be among the patterns."""

    prune: str

    def run(self, context: Context, data: Patterns) -> Patterns:
        rules = data.frame
        counter = ItemRows.behind(context, data, rules["antecedent"], rules["consequent"])
        redundant = is_redundant(counter, rules)
        context.dropped(int(redundant.sum()), "redundant rules")
        return data.with_frame(rules.filter(~redundant))
