"""Several runs in one report."""

import os
from collections.abc import Iterable
from pathlib import Path

from dmkit.api.result import Run
from dmkit.export.files import replacing
from dmkit.model.errors import StoreError
from dmkit.report import html


def write_report(runs: Iterable[Run], path: str | os.PathLike[str]) -> None:
    """Write one HTML page with a section for each run. For a single run, `write` does the same."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise StoreError(f"A report is HTML: end {path} in .html.")
    distinct = {run.id: (run.record, run.catalog) for run in runs}
    with replacing(path) as file:
        file.write(html.report(list(distinct.values())).encode())
