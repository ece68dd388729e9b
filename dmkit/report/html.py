"""Runs as HTML: a report that works offline, and a notebook's display."""

import base64
import hashlib
import math
import re
from collections.abc import Sequence
from functools import cache
from typing import IO, Any

import jinja2
import polars as pl
from markupsafe import Markup

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.describing import value_text
from dmkit.model.record import Record
from dmkit.model.version import VERSION
from dmkit.model.wording import counted
from dmkit.report.cells import cell, visible
from dmkit.report.ranking import best, ranked_by
from dmkit.report.summary import account, foremost, given_settings, narrow, readable

TABLE_ROWS = 1000
_NOTEBOOK_ROWS = 10
_LONG_TEXT = 32


def write_html(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    file.write(report([(record, catalog)]).encode())


def report(runs: Sequence[tuple[Record, Catalog]], served: bool = False) -> str:
    """One page with a section for each run."""
    return render("report.html", runs=[_section(*each) for each in runs], served=served)


def notebook(record: Record, catalog: Catalog) -> str:
    shown = narrow(record, catalog, _NOTEBOOK_ROWS)
    return render(
        "notebook.html", steps=account(record, catalog), table=shown, total=len(record.patterns)
    )


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def _section(record: Record, catalog: Catalog) -> dict[str, Any]:
    from dmkit.report.drawing import figure, pictures

    step, frame = record.step, best(record, catalog, TABLE_ROWS)
    table = readable(record, catalog, frame, [*foremost(record, catalog), *frame.columns])
    drawn = []
    for picture in pictures(record, catalog):
        image = figure([picture], titled=False).image(".svg")
        drawn.append((picture, base64.b64encode(image).decode()))
    numbers = [column.name for column in table if column.dtype.is_numeric()]
    return {
        "record": record,
        "step": step,
        "kind": catalog.kinds[record.pattern_type],
        "algorithm": step.makers()[0].algorithm,
        "algorithms": catalog.algorithms,
        "files": [file for each in step.history() for file in each.files],
        "evaluations": [(catalog.evaluations[k], v) for k, v in step.valid_evaluations.items()],
        "pictures": drawn,
        "table": table,
        "ranked_by": ranked_by(record, catalog),
        "columns": catalog.columns,
        "measures": catalog.measures,
        "numbers": [
            name for name in numbers if name in catalog.measures or name in catalog.columns
        ],
        "given": given_settings(record, catalog),
    }


def _in_words(definition: str) -> str:
    """A definition for a reader who does not know the ontology's names.

    >>> _in_words("The correction that gives dm:AdjustedP.")
    'The correction that gives adjusted p.'
    """
    return re.sub(
        r"dm:(\w+)", lambda name: re.sub(r"\B(?=[A-Z])", " ", name[1]).lower(), definition
    )


def _rows(table: pl.DataFrame) -> Markup:
    """A table's rows. A number carries its exact value, for sorting."""

    def as_cell(value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, int | float):
            text = cell(value)
            # A browser would fold a line between the two characters of an arrow.
            escaped = str(Markup.escape(text)).replace(" -&gt; ", " <span>-&gt;</span> ")
            return ('<td class="long">' if len(text) > _LONG_TEXT else "<td>") + escaped + "</td>"
        exact = str(value).replace("inf", "Infinity") if math.isinf(value) else value
        return f'<td data-value="{exact}">{cell(value)}</td>'

    return Markup("\n".join(f"<tr>{''.join(map(as_cell, row))}</tr>" for row in table.iter_rows()))


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("dmkit.report")
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    script = loader.get_source(templates, "tables.js")[0]
    templates.globals.update(
        version=VERSION,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    templates.filters.update(
        cell=cell,
        visible=visible,
        rows=_rows,
        setting=value_text,
        thousands="{:,}".format,
        counted=counted,
        in_words=_in_words,
    )
    return templates
