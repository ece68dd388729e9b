"""PrefixSpan (Pei et al. 2001), with the time constraints of GSP."""

import numpy as np

from dmkit.algorithms.sequences.projection import grown
from dmkit.algorithms.sequences.search import REMEDY, SequenceSearch
from dmkit.algorithms.sequences.timeline import Timeline
from dmkit.model.contract import Context


class PrefixSpan(SequenceSearch):
    """Grows each pattern by the items that are frequent in what follows its matches.

    The paper keeps a pattern's first match in each sequence. Under a window or a gap a later
    match may lead further, so there the projection keeps them all.
    """

    def search(
        self, context: Context, timeline: Timeline, min_count: int, max_length: int
    ) -> np.ndarray:
        tree = grown(context, timeline, min_count, max_length, context.max_patterns)
        context.check_budget(context.max_patterns + 1 if tree is None else len(tree), REMEDY)
        assert tree is not None
        return tree
