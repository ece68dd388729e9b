"""Puts runs into a database, and tells how far it has come."""

import io
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Store

from dmkit.catalog.borrowed import catalog_of
from dmkit.catalog.catalog import load
from dmkit.model.errors import StoreError
from dmkit.model.vocabulary import DM
from dmkit.rdf.names import RUNS
from dmkit.rdf.writing import turtle
from dmkit.store import listing
from dmkit.store.records import open_record

WORTH_A_WORD = 20_000
_RUN_AS_PATTERNS = 100  # What opening and describing a run costs.
_SECONDS_BETWEEN_LINES = 3
_NAME, _TAG = NamedNode(DM + "runName"), NamedNode(DM + "tag")


def fill(
    root: Path, folder: Path, missing: list[str], labels: Mapping[str, Any], is_new: bool
) -> set[str]:
    """Add runs, replace all names and tags, and tell which runs it took."""
    database, taken = Store(folder), set[str]()
    if is_new:
        database.bulk_extend(Quad(*triple) for triple in load().entailed())
    with ExitStack() as stack:
        text = io.BufferedReader(_Stream(_pieces(root, missing, taken, stack)), 1 << 20)
        database.bulk_load(text, RdfFormat.TURTLE, lenient=True)
    wanted = {
        Quad(NamedNode(RUNS + run_id), key, Literal(word))
        for run_id, (name, tags) in labels.items()
        for key, word in [(_NAME, name), *((_TAG, tag) for tag in tags)]
        if word
    }
    present = {q for key in (_NAME, _TAG) for q in database.quads_for_pattern(None, key, None)}
    for quad in present - wanted:
        database.remove(quad)
    database.extend(wanted - present)
    database.flush()
    return taken


def _pieces(root: Path, missing: list[str], taken: set[str], stack: ExitStack) -> Iterator[bytes]:
    sizes = {each.id: each.patterns for each in listing.summaries(root, missing)}
    progress = _Progress(len(sizes), sum(sizes.values()), stack)
    for run_id in sizes:
        try:
            record = open_record(root, run_id)
        except StoreError as error:
            listing.leave_out(root, run_id, error)
            continue
        for piece in turtle(record, catalog_of(record)):
            yield piece
            progress.advance(piece.count(b" a dm:Finding ; ") if progress.is_shown else 0)
        progress.advance(_RUN_AS_PATTERNS)
        taken.add(run_id)


class _Progress:
    """A bar where someone watches, and elsewhere a line of the log now and then."""

    def __init__(self, runs: int, patterns: int, stack: ExitStack) -> None:
        self._total, self._done = patterns + runs * _RUN_AS_PATTERNS, 0
        self._label = f"Indexing {patterns:,} patterns of {runs:,} run{'s' * (runs != 1)}"
        self._said, self._bar = time.monotonic(), None
        self.is_shown = self._total >= WORTH_A_WORD
        if self.is_shown:
            from rich.console import Console
            from rich.progress import Progress

            logging.getLogger("dmkit").info("%s. Later queries skip this.", self._label)
            console = Console(stderr=True)
            if console.is_jupyter or console.is_terminal:
                bar = Progress(console=console, transient=True, redirect_stdout=False)
                self._bar = stack.enter_context(bar)
                self._task = bar.add_task("indexing", total=self._total)

    def advance(self, amount: int) -> None:
        self._done += amount
        if self._bar:
            self._bar.advance(self._task, amount)
        elif self.is_shown and time.monotonic() - self._said >= _SECONDS_BETWEEN_LINES:
            self._said = time.monotonic()
            logging.getLogger("dmkit").info(
                "Indexing: %d%%", min(100 * self._done // self._total, 99)
            )


class _Stream(io.RawIOBase):
    """Pieces as one file, so that no run has to be written out whole."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._rest = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
