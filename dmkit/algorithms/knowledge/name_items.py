"""Gives the items of some patterns the user's own IRIs."""

from dataclasses import dataclass

from dmkit.algorithms.knowledge.matching import links, with_iris
from dmkit.model.contract import Context
from dmkit.model.datasets import Taxonomy
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class NameItems:
    def run(self, context: Context, data: Patterns, item_iris: Taxonomy) -> Patterns:
        items = with_iris(data.items, links(data.items, item_iris))
        context.note(f"{items.frame['iri'].count():,} of {len(items):,} items have your IRIs.")
        return Patterns(items, data.frame, data.rows, data.facts)
