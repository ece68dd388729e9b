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
    """The path of a file, or an object in memory: lists, a frame, a sparse matrix."""

    value: Any

    @property
    def path(self) -> Path | None:
        is_path = isinstance(self.value, str | os.PathLike)
        return Path(os.path.expanduser(self.value)) if is_path else None  # noqa: PTH111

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
        name = os.fsencode(self.path.name).decode(errors="replace")
        return (File(name, len(self.content), hashlib.sha256(self.content).hexdigest()),)
