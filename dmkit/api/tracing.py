"""Follows a pattern through all the runs of a store."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dmkit.api.explaining import Explanation, explain
from dmkit.api.result import Run
from dmkit.model.errors import DataError, DmkitError, StoreError, TaskError
from dmkit.model.lookup import UnknownItem, finder, sought
from dmkit.store import listing, records
from dmkit.store.listing import Summary

_IDS_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Trace:
    """The ids of the runs that `found` a pattern, and of those that know its items and `missed` it.

    Both are newest first. `explanations` has the newest few of each.
    """

    found: list[str]
    missed: list[str]
    explanations: list[Explanation]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> Iterator[str]:
        for explanation in self.explanations:
            yield from explanation.lines()
            yield ""
        told = {each.run.id for each in self.explanations}
        for verb, ids in (("found", self.found), ("did not find", self.missed)):
            if rest := [each[:8] for each in ids if each not in told]:
                listed = " ".join(rest[:_IDS_SHOWN]) + " ..." * (len(rest) > _IDS_SHOWN)
                yield f"{len(rest):,} more {verb} it: {listed}"


def trace(root: Path, written: str, limit: int) -> Trace:
    """Only the runs that are explained are opened. The others are known by their keys."""
    groups = _sorted_out(root, written)
    found, missed, strangers = groups["found"], groups["missed"], groups["strange"]
    # A table knows conditions that no dictionary lists, so such runs are tried if there is room.
    tried = [*found[:limit], *(missed + strangers)[:limit]]
    explanations, failures = [], list[DmkitError]()
    for run_id in tried:
        try:
            explanations.append(explain(Run(records.open_record(root, run_id)), written))
        except StoreError as error:
            listing.leave_out(root, run_id, error)
        except DataError as error:
            failures.append(error)
    for each in explanations:
        if each.run.id in strangers:
            (found if each.found else missed).append(each.run.id)
    if not found and not missed and (tried or not strangers):
        raise (
            failures[0]
            if failures
            else TaskError(
                f"No run in {root} has patterns of the form {str(written)[:200]!r}. "
                "A rule is written as 'bread, butter => milk'."
            )
        )
    return Trace(found, missed, explanations)


def _sorted_out(root: Path, written: str) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {"found": [], "missed": [], "strange": [], "other": []}
    keys: dict[tuple[str, ...], int | str] = {}
    listing.refuse_empty(root)
    for summary in reversed(listing.summaries(root)):
        try:
            spelling = (summary.dictionary, *summary.notations, *summary.nested)
            key = keys[spelling] = keys.get(spelling) or _key(root, summary, written)
            if not isinstance(key, str):
                key = "found" if records.has_key(root, summary.id, key) else "missed"
            groups[key].append(summary.id)
        except StoreError as error:
            listing.leave_out(root, summary.id, error)
    return groups


def _key(root: Path, summary: Summary, written: str) -> int | str:
    """The pattern's key over a run's dictionary, or the group of a run that cannot have it."""
    items, group = records.dictionary(root, summary.id), "other"
    for form in summary.notations:
        with suppress(TaskError):
            try:
                pattern = sought(written, form, summary.nested, finder(items))
            except UnknownItem:
                group = "strange"
                continue
            row, codes = pattern.row(items), items.codes([each.text for each in pattern.items()])
            assert row is not None
            return int(records.keys(row, np.unique(codes))[0])
    return group
