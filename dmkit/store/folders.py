"""The folders of a store. Each is written aside, synced and renamed, and then never changes.

    format              the version of this layout
    runs/ID/            a run
    data/DIGEST/        an encoded data set, which runs share
    labels/ID.json      a run's name and tags
    drafts/             what the holder of `lock` is writing or deleting
    index/              see `dmkit.store.index`

Whoever changes a store holds its lock. Readers need none.
"""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from dmkit.model.errors import StoreError

FORMAT = 1
_ID = re.compile("[0-9a-f]{32}")
_CHECKSUMS = "checksums.json"

Content = bytes | memoryview


def is_id(text: object) -> bool:
    return isinstance(text, str) and bool(_ID.fullmatch(text))


def run_ids(root: Path) -> list[str]:
    try:
        _check_format(root)
        return sorted(filter(_ID.fullmatch, names_in(root / "runs")))
    except OSError as error:
        raise StoreError(f"Cannot read the store {root}: {error.strerror}.") from None


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except FileNotFoundError:
        return []


def refuse_newer(what: str, version: int) -> None:
    if version > FORMAT:
        raise StoreError(
            f"{what} has format {version}, and this dmkit reads up to format {FORMAT}. "
            "Upgrade dmkit."
        )


@contextmanager
def changing(root: Path) -> Iterator[None]:
    """Hold the lock. Any draft is then that of a process that died, or of this one."""
    from filelock import FileLock

    try:
        _check_format(root)
        for name in ("runs", "data", "labels", "drafts"):
            (root / name).mkdir(parents=True, exist_ok=True)
        with FileLock(root / "lock"):
            _sweep(root)
            try:
                if not (root / "format").exists():
                    replace_file(root, root / "format", b"%d\n" % FORMAT)
                yield
            finally:
                _sweep(root)
    except OSError as error:
        raise StoreError(f"Cannot save to the store {root}: {error.strerror or error}.") from None


def publish(root: Path, folder: Path, files: Mapping[str, Content]) -> None:
    """Make a folder with these files and their checksums, in place of any that is there."""
    checksums = {name: zlib.crc32(content) for name, content in files.items()}
    draft = _draft(root)
    draft.mkdir()
    for name, content in {**files, _CHECKSUMS: json.dumps(checksums).encode()}.items():
        _write(draft / name, content)
    _sync(draft)
    discard(root, folder)
    draft.rename(folder)
    _sync(folder.parent)


def replace_file(root: Path, path: Path, content: bytes) -> None:
    draft = _draft(root)
    _write(draft, content)
    draft.replace(path)
    _sync(path.parent)


def discard(root: Path, path: Path) -> None:
    """Take a file or a folder away in one step. It is deleted with the drafts."""
    if os.path.lexists(path):
        path.rename(_draft(root))
        _sync(path.parent)


def contents(folder: Path, *names: str) -> dict[str, bytes]:
    """The files that were published, or those named, each held to its checksum."""
    checksums = json.loads((folder / _CHECKSUMS).read_bytes())
    files = {name: (folder / Path(name).name).read_bytes() for name in names or checksums}
    for name, content in files.items():
        if zlib.crc32(content) != checksums[name]:
            raise ValueError(f"{name} does not match its checksum")
    return files


def is_whole(folder: Path) -> bool:
    try:
        with reading(""):
            return bool(contents(folder))
    except StoreError:
        return False


@contextmanager
def reading(what: str, advice: str = "") -> Iterator[None]:
    """Whatever goes wrong while stored files are decoded means that they are damaged."""
    try:
        yield
    except (StoreError, MemoryError):
        raise
    except OSError as error:
        cause = f"{Path(error.filename or '').name}: {error.strerror}"
        if isinstance(error, PermissionError):
            raise StoreError(f"{what} cannot be read ({cause}).") from None
        raise StoreError(f"{what} is damaged ({cause}).{advice}") from None
    except Exception as error:
        raise StoreError(f"{what} is damaged ({str(error).rstrip('.')}).{advice}") from error


def reading_run(root: Path, run_id: str) -> AbstractContextManager[None]:
    return reading(f"Run {run_id[:8]} in {root}", f" `dmkit rm {run_id[:8]}` removes it.")


def _check_format(root: Path) -> None:
    """Each run states its own format too, so a file that is lost or garbled harms nothing."""
    if os.path.isfile(root / "format"):  # noqa: PTH113
        version = (root / "format").read_bytes().strip()
        refuse_newer(f"The store {root}", int(version[:9]) if version.isdigit() else FORMAT)


def _draft(root: Path) -> Path:
    return root / "drafts" / f"draft-{os.urandom(8).hex()}"


def _sweep(root: Path) -> None:
    for draft in (root / "drafts").glob("draft-*"):
        if draft.is_dir() and not draft.is_symlink():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink()


def _write(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
