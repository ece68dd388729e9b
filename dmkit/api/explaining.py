"""Why a run has a pattern or lacks it, and the rows behind one."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from dmkit.api.result import Run
from dmkit.catalog.describing import value_text
from dmkit.catalog.notations import notations, written_as
from dmkit.catalog.scoring import Scorer
from dmkit.catalog.thresholds import Threshold, thresholds
from dmkit.model import notation
from dmkit.model.datasets import Dataset, Table
from dmkit.model.errors import DataError, DmkitError, TaskError, unknown
from dmkit.model.hierarchy import mixes_levels
from dmkit.model.items import Items
from dmkit.model.lookup import Sought, UnknownItem, finder, nested_parts, sought
from dmkit.model.patterns import Patterns
from dmkit.model.thresholds import least_count
from dmkit.report.cells import cell
from dmkit.report.ranking import ranked_by
from dmkit.report.summary import account
from dmkit.report.text import flat, pattern_text

_LOG = logging.getLogger("dmkit")


@dataclass(frozen=True, repr=False)
class Explanation:
    """`figures` are the run's own if it `found` the pattern, and else counted on its data.

    `reasons` name the thresholds that it missed.
    """

    run: Run
    pattern: str
    found: bool
    figures: dict[str, Any]
    reasons: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> Iterator[str]:
        record = self.run.record
        when = f"{record.step.ended.astimezone():%Y-%m-%d %H:%M}"
        verb = "found" if self.found else "did not find"
        yield f"Run {self.run.id[:8]} ({when}) {verb} {self.pattern}"
        if self.figures:
            yield "  " + " ".join(f"{name}={cell(value)}" for name, value in self.figures.items())
        yield from (f"  {reason}" for reason in self.reasons)
        yield "  Steps:"
        yield from (f"    {line}" for line in account(record, self.run.catalog))
        for file in (file for step in record.step.history() for file in step.files[:3]):
            yield f"  {file.name}: SHA-256 {file.sha256}"


def explain(run: Run, written: str) -> Explanation:
    pattern, alone, found = _located(run, written)
    spelled = pattern_text(
        alone.record, run.catalog, alone.to_polars(), alone.record.patterns.items.names
    )
    if found:
        return Explanation(run, spelled[0], True, _figures(alone), [])
    try:
        counted = alone.evaluate(_data(run))
    except DmkitError as error:
        reasons = [*_misses(run, pattern, {}), f"It cannot be counted. {error}"]
        return Explanation(run, spelled[0], False, {}, reasons)
    figures = _figures(counted)
    reasons = [*_implied(alone), *_misses(run, pattern, figures)]
    reasons = reasons or list(_other_causes(run, figures))
    if figures["rows"] != run.record.patterns.rows:
        reasons.append(_other_rows(run, figures["rows"]))
    return Explanation(run, spelled[0], False, figures, reasons)


def rows(run: Run, written: str, exceptions: bool) -> pl.DataFrame:
    data, (_, alone, _) = _data(run), _located(run, written)
    covered, held = alone.operation("rows")(alone.record.patterns, data)
    if exceptions and covered is None:
        raise TaskError("Only a rule has exceptions.")
    if len(data) != run.record.patterns.rows:
        _LOG.warning("%s", _other_rows(run, len(data)))
    *_, reading = run.record.step.data_chain()
    read = run.record.datasets.get(reading.output.digest or "")
    data = read if isinstance(read, Table) and len(read) == len(data) else data
    about = data.about.drop(data.frame.columns, strict=False)
    frame = pl.DataFrame([*about, *data.frame])
    name = "row"
    while name in frame:
        name += "_"
    return frame.with_row_index(name, 1).filter(covered & ~held if exceptions else held)


def _other_rows(run: Run, size: int) -> str:
    own = run.record.patterns.rows
    return f"This is counted on {size:,} rows, but the run's own figures are from {own:,}."


def _implied(alone: Run) -> Iterator[str]:
    patterns = alone.record.patterns
    names = notation.parts(alone.catalog.kinds[alone.record.pattern_type].notation)
    parts = [patterns.frame[name] for name in names]
    is_flat = all(part.dtype == pl.List(patterns.items.dtype) for part in parts)
    if is_flat and mixes_levels(patterns.items, *parts)[0]:
        yield "It has an item beside a group that it is in, which the taxonomy alone implies."


def _data(run: Run) -> Dataset:
    if run.record.data is None:
        raise DataError(f"The data of run {run.id[:8]} is not at hand. Import the run with --data.")
    return getattr(run.record.data, "whole", run.record.data)  # Partitions are loaded.


def _located(run: Run, written: str) -> tuple[Sought, Run, bool]:
    """The pattern, the run cut down to it alone, and whether the run has it."""
    record, patterns = run.record, run.record.patterns
    kind, pattern = _understood(run, written)
    if not pattern.items([*pattern.parts][-1]):
        raise TaskError(f"{written[:200]!r} lacks an item at its end.")
    frame = written_as(run.catalog, patterns.frame, run.catalog.kinds[kind].notation)
    if positions := pattern.positions(frame, patterns.items):
        alone = patterns.with_frame(frame[positions[:1]])
    else:
        known = map(patterns.items.__getitem__, range(len(patterns.items)))
        items = Items.of({item.text: item for item in (*pattern.items(), *known)}.values())
        row: Any = pattern.row(items)
        alone = Patterns(items, row, patterns.rows, patterns.facts)
    step = replace(record.step, output=record.step.output._replace(kinds=frozenset({kind})))
    return pattern, Run(replace(record, step=step, patterns=alone)), bool(positions)


def _understood(run: Run, written: str) -> tuple[str, Sought]:
    """The data is read only for an item that the run's dictionary lacks."""
    record, failures = run.record, list[DmkitError]()
    items, nested = record.patterns.items, nested_parts(record.patterns.frame.schema)
    forms = notations(run.catalog, record.pattern_type, record.patterns.frame.columns)
    for uses_data in (False, True):
        for form, kind in forms.items():
            try:
                return kind, sought(
                    written, form, nested, finder(items, record.data if uses_data else None)
                )
            except (TaskError, UnknownItem) as error:
                failures.append(error)
    if strange := [each for each in failures if isinstance(each, UnknownItem)]:
        if record.data is None:  # An export knows only the items of its patterns.
            raise DataError(
                f"No pattern of run {run.id[:8]} has the item {strange[-1].text[:200]!r}, and its "
                "data is not at hand. Import the run with --data."
            )
        names = [*items.texts, *items.frame["label"].drop_nulls()]
        raise DataError(unknown("item", strange[-1].text, names))
    raise failures[0]


def _figures(alone: Run) -> dict[str, Any]:
    record = alone.record
    row = record.patterns.frame.drop(
        notation.parts(alone.catalog.kinds[record.pattern_type].notation)
    )
    values = flat(record, alone.catalog, row, record.patterns.items.names).row(0, named=True)
    return {k: v for k, v in values.items() if v is not None} | {"rows": record.patterns.rows}


def _misses(run: Run, pattern: Sought, figures: dict[str, Any]) -> Iterator[str]:
    step = run.record.step
    if len(step.counters()) < len(step.makers()):
        return  # The thresholds were held to other data.
    if not pattern.nested and len({*pattern.items()}) < len(pattern.items()):
        yield "It has an item on both sides."
    for threshold in thresholds(run.catalog, run.record.pattern_type):
        if (limit := run.settings.get(threshold.parameter)) is not None:
            setting = f"{threshold.parameter}={value_text(limit)}"
            if cause := _miss(run, threshold, limit, pattern, figures):
                yield f"It misses {setting}: {cause}."


def _miss(
    run: Run, threshold: Threshold, limit: Any, pattern: Sought, figures: dict[str, Any]
) -> str | None:
    items = pattern.items(*threshold.names)
    if threshold.relation == "mostItemsIn":
        return f"it has {len(items)} such items" if len(items) > limit else None
    if threshold.relation == "onlyItemsIn":
        allowed = [limit] if isinstance(limit, str) else limit
        others = [each.text for each in items if not {each.text, each.attribute} & {*allowed}]
        return f"it has {', '.join(others)} there" if others else None
    (name,) = threshold.names
    name = run.settings.get(name, name) if name in run.catalog.parameters else name
    if threshold.relation == "ceilingOn":
        value = figures.get(name, 0)
        return f"its {name} is {cell(value)}" if value > float(limit) else None
    if name in run.catalog.measures:
        measure = Scorer(run.catalog, run.catalog.measures[name], run.settings)
        counts = {key: np.array([value]) for key, value in figures.items()}
        if not measure.needs <= counts.keys() or measure.reaches(Decimal(limit), counts)[0]:
            return None
        value = float(measure(counts)[0])
    else:
        value = figures.get(name, limit)
        if value >= limit:
            return None
    shown = cell(value) if float(cell(value)) != float(limit) else value
    if name == "support":
        needed = least_count(limit, figures["rows"])
        return f"its support is {shown}, with {figures['count']:,} of the {needed:,} rows needed"
    return f"its {name} is {'undefined' if value != value else shown}"


def _other_causes(run: Run, figures: dict[str, Any]) -> Iterator[str]:
    """Where no threshold was missed, the steps that choose among patterns."""
    step, frame = run.record.step, run.record.patterns.frame
    if len(step.counters()) < len(step.makers()):
        yield f"The run counts only the patterns of run {step.counters()[0].inputs['data'].id[:8]}."
        return
    name = run.settings.get("quality") or ranked_by(run.record, run.catalog)
    if name in figures and name in frame and frame[name].count() and run.settings.get("top"):
        sign = run.catalog.measures[name].sign
        weakest: Any = frame[name].min() if sign > 0 else frame[name].max()
        if sign * figures[name] <= sign * weakest and len(frame) >= run.settings["top"]:
            merit = f"its {name} is {cell(figures[name])}, and the last kept has {cell(weakest)}"
            yield f"It misses top={run.settings['top']}: {merit}."
            return
    yield "It misses no threshold that can be checked on its counts. These steps choose further:"
    for each in step.makers():
        is_selective = (
            each is step.makers()[0] or each.output.size < each.inputs["data"].output.size
        )
        if is_selective and (algorithm := run.catalog.algorithms.get(each.algorithm)):
            yield f"{algorithm.name}: {algorithm.definition}"
