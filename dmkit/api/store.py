"""Keeps runs, and answers SPARQL over all of them."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dmkit.model.errors import StoreError
from dmkit.store import folders

if TYPE_CHECKING:
    import polars as pl
    import pyoxigraph

    from dmkit.api.result import Run


class Store:
    """A folder of runs: `path`, or the one that DMKIT_STORE names, or `.dmkit`.

    The folder is made when the first run is added. A run is found by its id, a unique prefix of
    that, or `last`.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("DMKIT_STORE") or ".dmkit").expanduser()

    def __repr__(self) -> str:
        return f"dmkit.Store({str(self.path)!r})"

    def __len__(self) -> int:
        return len(folders.run_ids(self.path))

    def __iter__(self) -> Iterator[str]:
        """The ids, oldest first."""
        return (each["id"] for each in self.summaries())

    def __getitem__(self, reference: str) -> "Run":
        from dmkit.api.result import Run
        from dmkit.store.records import open_record

        return Run(open_record(self.path, folders.resolve(self.path, reference)))

    def add(self, run: "Run") -> str:
        """Save a run with its encoded data, and return its id. Adding it again changes nothing."""
        from dmkit.store.records import save

        save(self.path, run.record)
        return run.id

    def summaries(self) -> list[dict[str, Any]]:
        found = []
        for run_id in folders.run_ids(self.path):
            try:
                found.append(folders.summary(self.path, run_id))
            except StoreError as error:
                logging.getLogger("dmkit").warning("%s", error)
        return sorted(found, key=lambda each: each["saved"])

    def runs(self) -> "pl.DataFrame":
        """A row for each run, oldest first."""
        import polars as pl

        schema = {"id": str, "saved": str, "algorithm": str, "patterns": int, "data": str}
        frame = pl.DataFrame(self.summaries(), schema)
        return frame.with_columns(pl.col("saved").str.to_datetime("%+", time_zone="UTC"))

    def query(self, sparql: str | os.PathLike[str]) -> Any:
        """Ask all runs and the ontology: SPARQL text, the path of a file, or a query's name.

        SELECT gives a polars frame, CONSTRUCT a frame of triples, and ASK a bool.
        """
        from dmkit.store.sparql import answer

        with self.database() as database:
            return answer(database, sparql)

    @contextmanager
    def database(self) -> Iterator["pyoxigraph.Store"]:
        """The index, up to date and read-only."""
        from dmkit.catalog.catalog import load
        from dmkit.store import index, sparql

        if not len(self):
            yield sparql.in_memory(load())
            return
        with index.opened(self.path) as database:
            yield database
