"""The SPARQL index: an Oxigraph database of all runs, which can be deleted at any time.

Oxigraph allows no reader beside a writer. So the index has generations, and a published one
never changes. The next starts as hard links to the last, takes the missing runs, and is published
by writing its `contents.json`. A kill leaves at worst a folder without that file.
"""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyoxigraph
from filelock import FileLock, Timeout

from dmkit.catalog import sources
from dmkit.catalog.catalog import load
from dmkit.model.errors import StoreError
from dmkit.store import folders

_LOG = logging.getLogger("dmkit")
_WORTH_A_WORD = 20_000


@contextmanager
def opened(root: Path) -> Iterator[pyoxigraph.Store]:
    """A read-only database with the ontology and every run that the store has now."""
    index = root / "index"
    try:
        index.mkdir(exist_ok=True)
        with FileLock(index / "lock"):
            try:
                generation, database = _current(root, index)
            except (OSError, RuntimeError, ValueError, KeyError):
                generation, database = _current(root, index, afresh=True)
            hold = FileLock(generation / f"{os.urandom(8).hex()}.reader")
            hold.acquire()
            _tidy(index, generation)
    except OSError as error:
        raise StoreError(f"Cannot index the store {root}: {error.strerror or error}.") from None
    try:
        yield database
    finally:
        hold.release()
        Path(hold.lock_file).unlink(missing_ok=True)


def _current(root: Path, index: Path, afresh: bool = False) -> tuple[Path, pyoxigraph.Store]:
    runs, edition = set(folders.run_ids(root)), _edition()
    last = max(index.glob("*/contents.json"), default=None)
    contents = json.loads(last.read_bytes()) if last and not afresh else {"edition": None}
    # Runs share triples, so taking one out means starting again.
    base = (
        last.parent
        if last and contents["edition"] == edition and runs >= {*contents["runs"]}
        else None
    )
    held = set(contents["runs"]) if base else set()
    if base and runs == held:
        generation = base
    else:
        number = max((int(each.name) for each in index.glob("[0-9]*")), default=0) + 1
        generation = index / f"{number:012}"
        held |= _build(root, generation, base, sorted(runs - held))
        draft = generation / "draft.json"
        draft.write_text(json.dumps({"edition": edition, "runs": sorted(held)}))
        draft.replace(generation / "contents.json")
    return generation, pyoxigraph.Store.read_only(str(generation / "database"))


def _build(root: Path, generation: Path, base: Path | None, missing: list[str]) -> set[str]:
    """Make the next database, and tell which of the missing runs it took."""
    from dmkit.rdf.writing import write_turtle
    from dmkit.store.records import open_record

    generation.mkdir()
    if base:
        shutil.copytree(base / "database", generation / "database", copy_function=_link_or_copy)
    taken, turtle = set(), generation / "missing.ttl"
    with turtle.open("wb") as file:
        for run_id in missing:
            try:
                record = open_record(root, run_id)
            except StoreError as error:
                _LOG.warning("Left out of the query: %s", error)
                continue
            if len(record.patterns) >= _WORTH_A_WORD:
                _LOG.info(
                    "Indexing the %s patterns of run %s.", f"{len(record.patterns):,}", run_id[:8]
                )
            write_turtle(record, load(record.extension), file)
            taken.add(run_id)
    database = pyoxigraph.Store(generation / "database")
    if base is None:
        database.bulk_extend(pyoxigraph.Quad(*triple) for triple in load().entailed())
    database.bulk_load(path=turtle, format=pyoxigraph.RdfFormat.TURTLE, lenient=True)
    database.flush()
    turtle.unlink()
    return taken


def _link_or_copy(source: str, target: str) -> None:
    """Table files never change, so generations can share them."""
    if source.endswith(".sst"):
        with suppress(OSError):
            return os.link(source, target)
    shutil.copyfile(source, target)


def _tidy(index: Path, current: Path) -> None:
    """Delete the generations that nobody holds."""
    for generation in set(index.glob("[0-9]*")) - {current}:
        with suppress(Timeout):
            for reader in generation.glob("*.reader"):
                FileLock(reader).acquire(timeout=0).lock.release()
            shutil.rmtree(generation, ignore_errors=True)


def _edition() -> str:
    """What an index depends on beside the runs."""
    state = hashlib.sha256(pyoxigraph.__version__.encode())
    for path in sources.files():
        state.update(path.read_bytes())
    state.update(repr([each.release for each in load().plugins]).encode())
    return state.hexdigest()
