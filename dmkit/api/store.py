"""Keeps runs, and answers SPARQL over all of them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from dmkit.model.errors import StoreError
from dmkit.store import folders, listing

if TYPE_CHECKING:
    import polars as pl
    import pyoxigraph

    from dmkit.api.experiment import Experiment
    from dmkit.api.result import Run
    from dmkit.api.tracing import Trace

Answer = TypeVar("Answer")


class Store:
    """A folder of runs: `path`, or the one that DMKIT_STORE names, or `.dmkit`.

    The folder is made when the first run is added. A run is found by its id, a unique prefix of
    that, its name, or `last`.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("DMKIT_STORE") or ".dmkit").expanduser()

    def __repr__(self) -> str:
        return f"dmkit.Store({str(self.path)!r})"

    def __len__(self) -> int:
        return len(folders.run_ids(self.path))

    def __iter__(self) -> Iterator[str]:
        """The ids, oldest first."""
        return (each.id for each in listing.summaries(self.path))

    def __contains__(self, reference: "str | Run") -> bool:
        with suppress(StoreError):
            return bool(self.id_of(reference))
        return False

    def __getitem__(self, reference: str) -> "Run":
        from dmkit.api.result import Run
        from dmkit.store.records import open_record

        return Run(open_record(self.path, self.id_of(reference)))

    def id_of(self, reference: "str | Run") -> str:
        return listing.resolve(self.path, str(getattr(reference, "id", reference)))

    def may_mean(self, text: str) -> bool:
        return listing.may_mean(self.path, text)

    def check_labels(self, name: str | None, tags: Iterable[str], branches: int = 1) -> None:
        """Refuse a name or a tag before a long search, and not after it."""
        listing.checked_labels(name, tags)
        if name:
            names = [name] if branches == 1 else _numbered(name, branches)
            listing.checked_labels(names[-1], ())
            listing.refuse_taken(self.path, names)

    def add(
        self, run: "Run | Experiment", name: str | None = None, tags: Iterable[str] = ()
    ) -> str:
        """Save a run with its encoded data, and return its id. Adding it again changes nothing.

        The runs of an experiment each get the tags, and the name with a number after it.
        """
        from dmkit.store.records import save

        labels = listing.checked_labels(name, tags)
        runs: Any = getattr(run, "runs", [run])
        if not hasattr(runs[0], "record"):
            raise StoreError("A store takes a Run or an Experiment. For a file, use import_file.")
        for each in runs:  # All come first, so that a name that is taken loses none.
            save(self.path, each.record)
        names: Any = _numbered(name, len(runs)) if name and runs[0] is not run else repeat(name)
        for each, own in zip(runs, names, strict=False) if any(labels) else ():
            self.label(each, own, labels.tags)
        return run.id

    def import_file(self, path: str | os.PathLike[str], data: Any = None) -> list[str]:
        """Add the runs of an RDF export or a crate, and return their ids. See `dmkit.load`."""
        from dmkit.api.replaying import load_all

        return [self.add(run) for run in load_all(path, data)]

    def runs_in(self, reference: str) -> list["Run"]:
        """A stored run, or the runs of an export, with any of their data that the store has."""
        from dmkit.api.replaying import load_all
        from dmkit.api.result import Run
        from dmkit.store.records import StoredData

        if not Path(reference).is_file() and (
            self.may_mean(reference) or not Path(reference).suffix
        ):
            return [self[reference]]
        records = (run.record for run in load_all(reference))
        return [
            Run(replace(r, datasets=r.datasets or StoredData(self.path, r.step))) for r in records
        ]

    def why(self, pattern: str, limit: int = 3) -> "Trace":
        """The runs that found a pattern and those that did not, explaining `limit` of each."""
        from dmkit.api.tracing import trace

        return trace(self.path, pattern, max(limit, 1))

    def remove(self, reference: "str | Run") -> str:
        """Delete a run, and the data sets that no other run has. Return its id."""
        from dmkit.store import index, records

        run_id = self.id_of(reference)
        records.remove(self.path, run_id)
        index.clear(self.path)
        return run_id

    def label(
        self,
        reference: "str | Run",
        name: str | None = None,
        tags: Iterable[str] = (),
        without: Iterable[str] = (),
    ) -> None:
        """Give a run a name and more tags, or take tags away. An empty name takes the name away."""
        listing.relabel(self.path, self.id_of(reference), name, tags, without)

    def listed(self, tag: str | None = None) -> list[dict[str, Any]]:
        """The rows of `runs`, without the cost of importing polars."""
        labels, unlabelled = listing.labels(self.path), listing.Labels()
        pairs = ((each, labels.get(each.id, unlabelled)) for each in listing.summaries(self.path))
        return [
            each._asdict() | {"name": name, "tags": list(tags)}
            for each, (name, tags) in pairs
            if tag is None or tag in tags
        ]

    def runs(self, tag: str | None = None) -> "pl.DataFrame":
        """A row for each run, or for each with a tag, oldest first."""
        import polars as pl

        schema: Any = {"id": str, "saved": pl.Datetime("us", "UTC"), "algorithm": str}
        schema |= {"patterns": int, "data": str, "name": str, "tags": pl.List(pl.String)}
        return pl.DataFrame(self.listed(tag), schema)

    def query(self, sparql: str | os.PathLike[str], *beside: str | os.PathLike[str]) -> Any:
        """Ask all runs and the ontology: SPARQL text, the path of a file, or a query's name.

        SELECT gives a polars frame, CONSTRUCT a frame of triples, and ASK a bool. The RDF files
        `beside` join the runs for this query alone.
        """
        from dmkit.store.sparql import answer, query_text

        text = query_text(sparql)
        return self.ask(lambda database: answer(database, text), *beside)

    def ask(
        self, question: Callable[["pyoxigraph.Store"], Answer], *beside: str | os.PathLike[str]
    ) -> Answer:
        """Call a function with the index, up to date, or with a copy that has these files too."""
        from dmkit.store.joining import joined
        from dmkit.store.sparql import opened

        if beside:
            return self.with_index(lambda folder: joined(folder, map(Path, beside), question))
        return self.with_index(lambda folder: question(opened(folder)))

    def with_index(self, question: Callable[[Path | None], Answer]) -> Answer:
        """As `ask`, with the index's folder if there is one. A damaged index is built anew."""
        from dmkit.graphs.querying import DamagedIndex
        from dmkit.store import index

        if not len(self):
            return question(None)
        with suppress(DamagedIndex), index.held(self.path) as folder:
            return question(folder)
        with index.held(self.path, afresh=True) as folder:
            return question(folder)


def _numbered(name: str, size: int) -> list[str]:
    return [f"{name}-{place}" for place in range(1, size + 1)]
