"""A run in brief: what each step did, and a narrow table of the best patterns."""

from collections.abc import Iterator

import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.describing import value_text
from dmkit.model import notation
from dmkit.model.patterns import COUNTS
from dmkit.model.record import Record
from dmkit.model.step import Step
from dmkit.model.wording import counted
from dmkit.report.ranking import best, ranked_by
from dmkit.report.text import flat, pattern_text

_LISTED = 16


def account(record: Record, catalog: Catalog) -> Iterator[str]:
    """A line for each step with its settings and its output, and under it one for each note."""
    said: dict[str, object] = {name: use.default for name, use in catalog.run_parameters.items()}
    for step in record.step.history():
        fresh = {k: v for k, v in step.settings.items() if v is not None and v != said.get(k)}
        said |= fresh
        words = {name: f"{name}={_brief(value)}" for name, value in fresh.items()}
        given = [
            *(file.name for file in step.files[:3]),
            *(words[k] for k in words if k not in step.chosen),
        ]
        yield f"{' '.join([step.algorithm, ', '.join(given)]).strip()}: {_made(step, catalog)}"
        if chosen := [words[name] for name in words if name in step.chosen]:
            yield f"  Chosen from the data: {' '.join(chosen)}"
        yield from (f"  {note.text}" for note in step.notes)
        if step.evaluations:
            yield "  " + ", ".join(
                f"{name} {value:.3g}" for name, value in step.evaluations.items()
            )


def given_settings(record: Record, catalog: Catalog) -> list[str]:
    """The settings that are neither defaults nor chosen from the data: what the user asked."""
    given = {}
    for step in record.step.history():
        algorithm = catalog.algorithms.get(step.algorithm)
        uses = {**catalog.run_parameters, **(algorithm.uses if algorithm else {})}
        for name, value in step.settings.items():
            if name in uses and name not in step.chosen and value != uses[name].default:
                given[name] = f"{name}={_brief(value)}"
    return list(given.values())


def _brief(value: object) -> str:
    """A long list may fold between its values, and is cut short. The record has all of it."""
    if not isinstance(value, tuple) or len(value) <= _LISTED // 4:
        return value_text(value)
    more = f" and {len(value) - _LISTED:,} more" * (len(value) > _LISTED)
    return ", ".join(map(value_text, value[:_LISTED])) + more


def _made(step: Step, catalog: Catalog) -> str:
    kinds = [catalog.kinds[kind] for kind in step.output.kinds if not catalog.is_a(kind, "Trait")]
    noun = "rows" if kinds[0].label.startswith("a ") else kinds[0].label
    return counted(step.output.size, noun)


def narrow(record: Record, catalog: Catalog, size: int) -> pl.DataFrame:
    """The best patterns as labelled text, with the columns that matter most."""
    return readable(record, catalog, best(record, catalog, size), foremost(record, catalog))


def selection(record: Record, catalog: Catalog, size: int) -> str:
    """Which patterns `narrow` gives, where it leaves some out."""
    measure = ranked_by(record, catalog)
    which = f"best {size} by {measure}" if measure else f"first {size}"
    return f"These are the {which} of {len(record.patterns):,}."


def foremost(record: Record, catalog: Catalog) -> list[str]:
    """The columns that a pattern type shows, and the measures that the user asked for."""
    every = (name for name in record.patterns.frame.columns if name not in COUNTS[1:])
    own = (name for name, measure in catalog.measures.items() if measure.from_user)
    asked = catalog.named_measures(record.step.all_settings)
    return [*(catalog.kinds[record.pattern_type].shows or every), *asked, *own]


def readable(
    record: Record, catalog: Catalog, frame: pl.DataFrame, names: list[str]
) -> pl.DataFrame:
    """Some of a run's rows: each pattern as labelled text, then those of `names` that it has."""
    spelled = {*notation.parts(catalog.kinds[record.pattern_type].notation), "pattern_type"}
    names = [name for name in dict.fromkeys(names) if name in frame and name not in spelled]
    texts = record.patterns.items.names
    shown = frame.select(names).with_columns(_sparkline(pl.col(pl.List(pl.Float64))))
    columns = flat(record, catalog, shown, texts)
    return pl.DataFrame([pattern_text(record, catalog, frame, texts), *columns])


def _sparkline(series: pl.Expr) -> pl.Expr:
    """A bar for each number, up to the greatest of its row. A dot stands for 0."""
    height = (pl.element() / pl.element().max() * 8).ceil().fill_nan(0).clip(0, 8).cast(pl.UInt8)
    return series.list.eval(pl.lit(pl.Series(list("·▁▂▃▄▅▆▇█"))).gather(height)).list.join("")
