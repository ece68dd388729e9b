"""Data that has not been read yet."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from dmkit.model.errors import DataError
from dmkit.model.step import File


@dataclass(frozen=True, eq=False)
class Source:
    """A file, a folder of Parquet files, or an object in memory: lists, a frame, a matrix."""

    value: Any

    @property
    def path(self) -> Path | None:
        is_path = isinstance(self.value, str | os.PathLike)
        return Path(os.path.expanduser(self.value)) if is_path else None  # noqa: PTH111

    @cached_property
    def parts(self) -> dict[str, Path]:
        """A folder's Parquet files by their path in it. Those under _ or . are a writer's own."""
        if self.path is None or not os.path.isdir(self.path):  # noqa: PTH112
            return {}
        found = (each.relative_to(self.path) for each in self.path.rglob("*.[pP]*"))
        parts = {
            _text(each.as_posix()): self.path.absolute() / each
            for each in sorted(found)
            if each.suffix.lower() in (".parquet", ".parq", ".pq") and (self.path / each).is_file()
            if not any(name.startswith(("_", ".")) for name in each.parts)
        }
        if not parts:
            raise DataError(f"Cannot read {self.path}: it is a directory with no Parquet file.")
        return parts

    @cached_property
    def content(self) -> bytes:
        """The file's bytes, read once, so that the checksum is that of what was mined."""
        assert self.path is not None
        try:
            return self.path.read_bytes()
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DataError(f"Cannot read {self.path}: {cause}.") from None

    @property
    def files(self) -> tuple[File, ...]:
        if self.path is None:
            return ()
        if self.parts:
            return tuple(File(k, v.stat().st_size, checksum(v)) for k, v in self.parts.items())
        sha256 = hashlib.sha256(self.content).hexdigest()
        return (File(_text(self.path.name), len(self.content), sha256),)


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
