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
from typing import Any

import pyoxigraph
from filelock import FileLock, Timeout

from dmkit.catalog import sources
from dmkit.catalog.catalog import load
from dmkit.model.errors import StoreError
from dmkit.model.version import VERSION
from dmkit.store import folders, listing

_PATIENCE_SECONDS = 2
_DAMAGE = (OSError, RuntimeError, ValueError, KeyError, TypeError)


@contextmanager
def held(root: Path, afresh: bool = False) -> Iterator[Path]:
    """The folder of a database with the ontology and every run that the store has now."""
    try:
        with _locked(root) as index:
            try:
                generation = _current(root, index, afresh)
            except _DAMAGE:
                generation = _current(root, index, afresh=True)
            hold = FileLock(generation / f"{os.urandom(8).hex()}.reader", thread_local=False)
            hold.acquire()
            _tidy(index, generation)
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StoreError(f"Cannot index the store {root}: {cause}.") from None
    try:
        yield generation / "database"
    finally:
        hold.release()
        Path(hold.lock_file).unlink(missing_ok=True)


def clear(root: Path) -> None:
    """Delete what no query is using, so that a removed run leaves no trace."""
    with suppress(OSError):
        if _folder(root).is_dir():
            with _locked(root) as index:
                _tidy(index, None)


def _folder(root: Path) -> Path:
    """In the store, or in the user's cache for a store that is read-only."""
    own = root / "index"
    if os.access(own if own.is_dir() else root, os.W_OK):
        return own
    import platformdirs

    cache = Path(os.environ.get("DMKIT_CACHE") or platformdirs.user_cache_dir("dmkit"))
    return cache / "indexes" / hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:32]


@contextmanager
def _locked(root: Path) -> Iterator[Path]:
    index = _folder(root)
    if index.is_file():
        index.unlink()
    index.mkdir(0o777 if index.parent == root else 0o700, parents=True, exist_ok=True)
    lock = FileLock(index / "lock")
    try:
        lock.acquire(_PATIENCE_SECONDS, poll_interval=0.005)
    except Timeout:
        logging.getLogger("dmkit").info("Waiting for another process to index the store.")
        lock.acquire()
    try:
        yield index
    finally:
        lock.release()


def _current(root: Path, index: Path, afresh: bool) -> Path:
    runs, edition = set(folders.run_ids(root)), _edition()
    labels = {k: [v.name, list(v.tags)] for k, v in listing.labels(root).items() if k in runs}
    last = None if afresh else max(index.glob("*/contents.json"), default=None)
    contents: Any = json.loads(last.read_bytes()) if last else {"edition": None}
    # Runs share triples, so taking one out means starting again.
    is_kept = last and contents["edition"] == edition and runs >= {*contents["runs"]}
    base = last.parent if last and is_kept else None
    indexed = set(contents["runs"]) if base else set()
    missing = [run_id for run_id in sorted(runs - indexed) if _is_readable(root, run_id)]
    if base and not missing and contents["labels"] == labels:
        pyoxigraph.Store.read_only(str(base / "database"))
        return base
    from dmkit.store.loading import fill

    _tidy(index, base)
    number = max((int(each.name[:12]) for each in _generations(index)), default=0) + 1
    generation = index / f"{number:012}-{os.urandom(4).hex()}"
    try:
        generation.mkdir()
        if base:
            shutil.copytree(base / "database", generation / "database", copy_function=shared)
        indexed |= fill(root, generation / "database", missing, labels, is_new=base is None)
        draft = generation / "draft.json"
        draft.write_text(json.dumps({"edition": edition, "runs": [*indexed], "labels": labels}))
        draft.replace(generation / "contents.json")
    except BaseException:
        shutil.rmtree(generation, ignore_errors=True)
        raise
    return generation


def _is_readable(root: Path, run_id: str) -> bool:
    try:
        listing.summary(root, run_id)
        with folders.reading_run(root, run_id):
            folders.contents(root / "runs" / run_id)
    except StoreError as error:
        listing.leave_out(root, run_id, error)
        return False
    return True


def shared(source: str, target: str) -> None:
    """Table files never change, so generations can share them. Old logs are left behind."""
    if source.endswith(".sst"):
        with suppress(OSError):
            return os.link(source, target)
    if not Path(source).name.startswith("LOG"):
        shutil.copyfile(source, target)


def _generations(index: Path) -> list[Path]:
    return list(index.glob("[0-9]" * 12 + "-*"))


def _tidy(index: Path, current: Path | None) -> None:
    """Delete the generations that nobody holds. None but the current one is built on again."""
    for generation in set(_generations(index)) - {current}:
        with suppress(Timeout, OSError):
            (generation / "contents.json").unlink(missing_ok=True)
            for reader in generation.glob("*.reader"):
                FileLock(reader).acquire(timeout=0).lock.release()
            shutil.rmtree(generation, ignore_errors=True)


def _edition() -> str:
    """What an index depends on beside the runs."""
    state = hashlib.sha256(f"{pyoxigraph.__version__} {VERSION}".encode())
    for path in sources.files():
        state.update(path.read_bytes())
    for plugin in load().plugins:
        state.update(f"{plugin.release} {sorted(plugin.terms)}".encode())
    return state.hexdigest()
