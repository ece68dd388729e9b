"""Which of the patterns that the user already knows a run has found."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.errors import unknown
from dmkit.model.lookup import UnknownItem, finder, nested_parts, sought
from dmkit.model.patterns import Patterns


@dataclass(frozen=True, kw_only=True)
class CheckExpected:
    expects: tuple[str, ...]

    def run(self, context: Context, data: Patterns) -> Patterns:
        frame, find = data.frame, finder(data.items, context.data)
        is_expected, found = np.zeros(len(frame), bool), 0
        for written in self.expects:
            try:
                pattern = sought(written, context.notation, nested_parts(frame.schema), find)
            except UnknownItem as error:
                cause = unknown("item", error.text, data.items.texts)
                context.note(f"Expected, not found: {written}. {cause}")
                continue
            positions = pattern.positions(frame, data.items)
            is_expected[positions] = True
            found += bool(positions)
            context.note(f"Expected, {'and' if positions else 'not'} found: {written}")
        context.evaluation("expected_share", found / len(self.expects))
        return data.with_frame(frame.with_columns(is_expected=pl.Series(is_expected)))
