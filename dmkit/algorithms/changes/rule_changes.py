"""Changes between the rules of two periods, after Song, Kim and Kim (2001)."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import polars as pl

from dmkit.algorithms.changes.differences import adjusted_differences, conditions_of
from dmkit.algorithms.changes.matching import Matching
from dmkit.algorithms.changes.period_rules import SIDES, WHEN, PooledRules, rule_matrix
from dmkit.algorithms.changes.periods import Periods
from dmkit.algorithms.changes.pooling import counts_in
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import DataError
from dmkit.model.patterns import Patterns

KINDS = ("emerging", "unexpected_consequent", "unexpected_condition", "added", "perished")


@dataclass(frozen=True, kw_only=True)
class RuleChanges:
    """The paper lists every difference. Here a change must also pass a corrected test.

    So an old rule counts as paired only with a new rule that is reported.
    """

    matching_threshold: Decimal
    alpha: Decimal

    def run(self, context: Context, data: Patterns) -> Patterns:
        if isinstance(data, PooledRules):
            after = data.after
        elif isinstance(context.data, Baskets) and "period" in context.data.about.columns:
            after = Periods.of(context, context.data).parts[1]
        else:
            raise DataError("The data of the later period is not at hand. Compare the two runs.")
        return self.changes(context, data, after, conditions_of(data.items))

    def changes(
        self, context: Context, rules: Patterns, after: Baskets, conditions: np.ndarray
    ) -> Patterns:
        """`conditions` has, for each attribute, how many the search could have put on it."""
        adjusted_p = adjusted_differences(context, rules, conditions)
        found = self._classified(context, rules, after, adjusted_p <= float(self.alpha))
        frame = rules.frame.with_columns(adjusted_p=adjusted_p, rule=pl.struct(SIDES))
        changed = frame[found["row"]].with_columns(
            found["change"],
            found["degree"],
            old_rule=frame["rule"].gather(found["old"]),
            new_rule=pl.when("found_after").then("rule"),
            rank_in_kind=found.select(pl.int_range(1, pl.len() + 1).over("change")).to_series(),
        )
        measures = {
            f"{name}_{when}": _measure(context, rules, changed, name, when)
            for name in ("support", "confidence")
            for when in WHEN
        }
        first = [*SIDES, "change", "degree", "adjusted_p", "old_rule", "new_rule"]
        rest = pl.exclude(*first, "rule", "found_before", "found_after")
        _summarise(context, found["change"], len(rules), self.alpha)
        return rules.with_frame(changed.select(*first, rest, **measures).fill_nan(None))

    def _classified(
        self, context: Context, rules: Patterns, after: Baskets, differs: np.ndarray
    ) -> pl.DataFrame:
        """Each change's `row` among the rules, that of its `old` rule, its kind and its degree."""
        frame, threshold = rules.frame, float(self.matching_threshold)
        is_old, is_new = (frame[f"found_{when}"].to_numpy() for when in WHEN)
        before, now = (_measure(context, rules, frame, "support", when) for when in WHEN)
        matrix = rule_matrix(frame)
        shared = np.flatnonzero(differs & is_old & is_new)
        new, old = np.flatnonzero(differs & ~is_old), np.flatnonzero(differs & ~is_new)
        matching = Matching(context, rules.items, matrix, is_old & is_new, threshold)
        new_similarity, partners = matching.partners(new, np.flatnonzero(is_old))
        old_similarity, _ = matching.same_consequent(old, np.flatnonzero(is_new))

        heirs, sources = new[partners >= 0], partners[partners >= 0]
        is_same = matrix[heirs, -1] == matrix[sources, -1]
        both = np.hstack([matrix[sources, :-1], matrix[heirs]])
        overlap = counts_in(context, [after], both)[0, 0]
        surprise = overlap / frame["count_after"].to_numpy()[heirs]
        is_added = (new_similarity < threshold) & (partners < 0)
        is_gone = (old_similarity < threshold) & ~np.isin(old, sources)
        kinds = [
            (shared, shared, (now[shared] - before[shared]) / before[shared]),
            (heirs[~is_same], sources[~is_same], surprise[~is_same]),
            (heirs[is_same], sources[is_same], surprise[is_same]),
            (new[is_added], pl.lit(None, pl.Int64), ((1 - new_similarity) * now[new])[is_added]),
            (old[is_gone], old[is_gone], ((1 - old_similarity) * before[old])[is_gone]),
        ]
        return pl.concat(
            pl.DataFrame({"row": rows, "degree": degrees})
            .with_columns(old=earlier, change=pl.lit(kind))
            .sort(-pl.col("degree").abs(), "row")
            for kind, (rows, earlier, degrees) in zip(KINDS, kinds, strict=True)
        )


def _measure(
    context: Context, rules: Patterns, frame: pl.DataFrame, name: str, when: str
) -> np.ndarray:
    counts = {each: frame[f"{each}_{when}"].to_numpy() for each in ("count", "antecedent_count")}
    return context.measure(name)(counts | {"rows": rules.facts["sizes"][WHEN.index(when)]})


def _summarise(context: Context, kinds: pl.Series, rules: int, alpha: Decimal) -> None:
    tally = ", ".join(f"{size:,} {kind}" for kind in KINDS if (size := (kinds == kind).sum()))
    if tally:
        context.note(f"Of {rules:,} rules: {tally}.")
    elif rules:
        hint = " alpha=1 lists every difference, chance ones too." if alpha < 1 else ""
        context.note(f"None of the {rules:,} rules changed more than chance explains.{hint}")
