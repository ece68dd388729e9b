"""The folders of a store. Each is written aside, synced and renamed, and then never changes."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dmkit.model.errors import StoreError, unknown

FORMAT = 1
_ID = re.compile("[0-9a-f]{32}")


def run_ids(root: Path) -> list[str]:
    try:
        return sorted(filter(_ID.fullmatch, os.listdir(root / "runs")))  # noqa: PTH208
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StoreError(f"Cannot read the store {root}: {error.strerror}.") from None


def summary(root: Path, run_id: str) -> dict[str, Any]:
    """The few facts that a list of runs shows, and the format of the folder."""
    with reading(f"Run {run_id[:8]} in {root}"):
        facts = json.loads((root / "runs" / run_id / "summary.json").read_bytes())
        if facts["format"] > FORMAT:
            raise StoreError(
                f"Run {run_id[:8]} in {root} has format {facts['format']}, and this dmkit reads "
                f"up to format {FORMAT}. Upgrade dmkit."
            )
        return facts


def resolve(root: Path, reference: str) -> str:
    """The id that an id, a unique prefix of one, or `last` stands for."""
    ids = run_ids(root)
    if not ids:
        raise StoreError(f"There are no runs in {root}.")
    if reference == "last":
        return max(ids, key=lambda run_id: summary(root, run_id)["saved"])
    found = [run_id for run_id in ids if reference and run_id.startswith(reference.lower())]
    if len(found) > 1:
        raise StoreError(f"{reference} fits several runs: {', '.join(r[:12] for r in found[:9])}.")
    if not found:
        raise StoreError(unknown("run", reference, ["last", *(run_id[:8] for run_id in ids)]))
    return found[0]


def publish(folder: Path, files: Mapping[str, bytes | memoryview]) -> None:
    """Make a folder with these files. If it exists, it has this content already."""
    draft = folder.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        draft.mkdir(parents=True)
        for name, content in files.items():
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        _sync(draft)
        draft.rename(folder)
        _sync(folder.parent)
    except OSError as error:
        if not os.path.isdir(folder):  # noqa: PTH112
            root = folder.parent.parent
            raise StoreError(f"Cannot save to the store {root}: {error.strerror}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Whatever goes wrong while stored files are decoded means that they are damaged."""
    try:
        yield
    except StoreError:
        raise
    except Exception as error:
        raise StoreError(f"{what} is damaged: {error}") from error


def _sync(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
