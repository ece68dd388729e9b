"""Asks the index together with a user's own graph, which is never added to the store."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import pyoxigraph

from dmkit.catalog.catalog import load
from dmkit.graphs.parsing import read_rdf
from dmkit.graphs.querying import evaluating
from dmkit.store.index import shared
from dmkit.store.sparql import in_memory

Answer = TypeVar("Answer")


def joined(
    index: Path | None, files: Iterable[Path], question: Callable[[pyoxigraph.Store], Answer]
) -> Answer:
    # Beside the index, the copy is a few hard links, and a kill leaves nothing that outlives it.
    folder = index.parent if index else None
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        with evaluating():
            if index:
                shutil.copytree(index, scratch, copy_function=shared, dirs_exist_ok=True)
            database = pyoxigraph.Store(scratch) if index else in_memory(load())
        try:
            quads = (pyoxigraph.Quad(*quad.triple) for path in files for quad in read_rdf(path))
            database.bulk_extend(list(quads))
            return question(database)
        finally:
            del database  # Closes it before its folder goes.
