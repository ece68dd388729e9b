"""How two runs differ: in data, steps, settings, versions and patterns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from dmkit.catalog.borrowed import catalog_of
from dmkit.catalog.describing import value_text
from dmkit.model.record import Record
from dmkit.model.step import Step
from dmkit.report.text import pattern_text

_CHANGES = pl.Enum(["removed", "added", "changed"])


@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    """From the run `before` to the run `after`."""

    before: Record
    after: Record

    def __repr__(self) -> str:
        return "\n".join(self.lines) or "The runs do not differ."

    @property
    def same_result(self) -> bool:
        return self.before.patterns.digest == self.after.patterns.digest

    @property
    def same_data(self) -> bool:
        """Whether the rows as read are the same, whatever the bytes of the files."""
        ours, theirs = ([s.output.digest for s in _readings(step)] for step in self._steps)
        return ours == theirs

    @cached_property
    def lines(self) -> list[str]:
        """Each starts with its topic: data, steps, setting, version, columns or patterns."""
        ours, theirs = self._steps
        return [
            *self._data(),
            *_changed("steps", _route(ours), _route(theirs)),
            *_changed("setting", _settings(ours), _settings(theirs)),
            *_changed("version", *_versions(ours, theirs)),
            *self._results(),
        ]

    @cached_property
    def patterns(self) -> pl.DataFrame:
        """A row for each `pattern` that was removed, added or changed, as `change` says.

        Each figure that both runs have stands twice, as in `lift_before` and `lift_after`.
        """
        ours, theirs = _figures(self.before), _figures(self.after)
        names = [name for name in ours.columns[3:] if name in theirs]
        ours, theirs = (
            frame.select("pattern", "repeat", pl.col("place", *names).name.suffix(suffix))
            for frame, suffix in ((ours, "_before"), (theirs, "_after"))
        )
        both = ours.join(theirs, ["pattern", "repeat"], "full", coalesce=True)
        pairs = [(f"{name}_before", f"{name}_after") for name in names]
        moved = (_rounded(both[old]).ne_missing(_rounded(both[new])) for old, new in pairs)
        change = (
            pl.when(pl.col("place_after").is_null())
            .then(pl.lit("removed"))
            .when(pl.col("place_before").is_null())
            .then(pl.lit("added"))
            .when(pl.any_horizontal(False, *moved))
            .then(pl.lit("changed"))
        )
        both = both.with_columns(change=change.cast(_CHANGES)).drop_nulls("change")
        both = both.sort("change", "place_before", "place_after")
        return both.select("change", "pattern", *(name for pair in pairs for name in pair))

    @property
    def _steps(self) -> tuple[Step, Step]:
        return self.before.step, self.after.step

    def _data(self) -> Iterator[str]:
        ours, theirs = (_readings(step) for step in self._steps)
        words = f"{'; '.join(map(_source, ours))} -> {'; '.join(map(_source, theirs))}"
        checksums = [
            [file.sha256 for step in each for file in step.files] for each in (ours, theirs)
        ]
        if not self.same_data:
            is_other_file = all(checksums) and checksums[0] != checksums[1]
            yield f"data: the {'checksum and the ' * is_other_file}rows differ: {words}"
        elif all(checksums) and checksums[0] != checksums[1]:
            yield f"data: the checksum differs, and the rows as read do not: {words}"

    def _results(self) -> Iterator[str]:
        if self.same_result:
            return
        ours, theirs = self.before.patterns, self.after.patterns
        if only := sorted({*ours.frame.columns} ^ {*theirs.frame.columns}):
            yield f"columns: only one run has {', '.join(only)}"
        counts = {each: (self.patterns["change"] == each).sum() for each in _CHANGES.categories}
        if any(counts.values()):
            told = ", ".join(f"{count:,} {change}" for change, count in counts.items())
            yield f"patterns: {len(ours):,} -> {len(theirs):,}: {told}"
        elif only:
            yield f"patterns: the same {len(ours):,}, with the same figures where both have them"
        else:
            is_order = (ours.rows, ours.facts) == (theirs.rows, theirs.facts)
            cause = "in another order" if is_order else "with other facts about the set as a whole"
            yield f"patterns: the same {len(ours):,}, {cause}"


def _readings(step: Step) -> list[Step]:
    return [each for each in step.history() if not each.inputs]


def _source(step: Step) -> str:
    files = ", ".join(f"{file.name} (SHA-256 {file.sha256[:12]})" for file in step.files[:3])
    return (
        f"{files or f'data in memory ({str(step.output.digest)[:12]})'}, {step.output.size:,} rows"
    )


def _route(step: Step) -> dict[str, str]:
    return {"": ", ".join(each.algorithm for each in step.history())}


def _settings(step: Step) -> dict[str, Any]:
    """A setting that has several values in one run is named with each step."""
    found: dict[str, Any] = {}
    for each in step.history():
        for name, value in each.settings.items():
            found[name if found.get(name, value) == value else f"{name} of {each.algorithm}"] = (
                value
            )
    return found


def _versions(*steps: Step) -> list[dict[str, str]]:
    """A library that only one run had loaded tells nothing."""
    found = [
        {
            k: v
            for each in step.history()
            for k, v in {"dmkit": each.version, **each.libraries}.items()
        }
        for step in steps
    ]
    return [{k: v for k, v in each.items() if all(k in other for other in found)} for each in found]


def _changed(topic: str, ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[str]:
    for name in sorted({*ours, *theirs}):
        if ours.get(name) != theirs.get(name):
            old, new = (
                value_text(each[name]) if name in each else "unset" for each in (ours, theirs)
            )
            yield f"{topic}: {f'{name} {old}'.strip()} -> {new}"


def _figures(record: Record) -> pl.DataFrame:
    """Patterns by their text, which means the same over any dictionary."""
    frame = record.patterns.frame
    text = pattern_text(record, catalog_of(record), frame, record.patterns.items.texts)
    place = pl.int_range(pl.len())
    keys = text.to_frame().with_columns(repeat=place.over("pattern"), place=place)
    flat = (each for each in frame if not each.dtype.is_nested())
    return keys.hstack([each.cast(pl.String) if each.dtype == pl.Enum else each for each in flat])


def _rounded(column: pl.Series) -> pl.Series:
    """As in a digest."""
    return column.cast(pl.Float32) if column.dtype.is_float() else column
