"""Finds the rules of one period that are most like some rules of the other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmkit.algorithms.changes.pooling import lists_of
from dmkit.algorithms.counting import transposed
from dmkit.kernels.rule_matching import match_rules
from dmkit.model.contract import Context
from dmkit.model.items import Items

_RULES_A_JOB = 2_000

Matches = tuple[np.ndarray, np.ndarray]
"""For each rule its greatest similarity, and its partner in a change or −1."""


@dataclass(frozen=True, eq=False)
class Matching:
    """Rules go by their row in `matrix`, which has the form of `pooling`, consequent last."""

    context: Context
    items: Items
    matrix: np.ndarray
    is_shared: np.ndarray
    threshold: float

    def same_consequent(self, rules: np.ndarray, others: np.ndarray) -> Matches:
        return self._within(self._consequents, rules, others)

    def partners(self, rules: np.ndarray, others: np.ndarray) -> Matches:
        """A partner with another consequent of the same attribute goes before any other."""
        similarities, partners = self.same_consequent(rules, others)
        consequents = self._consequents
        attributes = self.items.frame["attribute"].rank("dense").fill_null(0).to_numpy()
        groups = attributes.astype(np.int32)[consequents]
        others = others[~self.is_shared[others]]
        # Ties go to the first rule, so of those that differ only in the consequent two will do.
        keys = np.column_stack([self.matrix[others, :-1], groups[others]])
        is_third = np.zeros(len(others), bool)
        is_third[2:] = ((keys[2:] == keys[1:-1]) & (keys[2:] == keys[:-2])).all(axis=1)
        _, rivals = self._within(groups, rules, others[~is_third])
        is_rival = (rivals >= 0) & (consequents[rivals] != consequents[rules])
        return similarities, np.where(is_rival, rivals, partners)

    @cached_property
    def _consequents(self) -> np.ndarray:
        return self.matrix[:, -1].copy()

    @cached_property
    def _antecedents(self) -> tuple[np.ndarray, np.ndarray]:
        return lists_of(self.matrix[:, :-1])

    def _within(self, groups: np.ndarray, rules: np.ndarray, others: np.ndarray) -> Matches:
        others = others[np.argsort(groups[others])]
        conditions = lists_of(self.matrix.take(others, axis=0)[:, :-1])
        holders, offsets = transposed(*conditions, len(self.items))
        arrays = *self._antecedents, self._consequents, groups, others[holders], offsets
        limits = self.is_shared, self.threshold, self.context.stop
        jobs = np.array_split(rules, len(rules) // _RULES_A_JOB + 1)
        found = self.context.map(lambda job: match_rules(job, *arrays, *limits), jobs)
        similarities, partners = map(np.concatenate, zip(*found, strict=True))
        return similarities, partners
