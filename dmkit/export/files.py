"""Writes a file whole or not at all, in the format that its extension names."""

import importlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from dmkit.model.errors import StoreError, unknown

if TYPE_CHECKING:
    from dmkit.catalog.catalog import Catalog
    from dmkit.model.record import Record

# Each takes a record, its catalog and a binary file, and is imported only when it is needed.
WRITERS = {
    ".ttl": "dmkit.rdf.writing:write_turtle",
    ".nt": "dmkit.rdf.writing:write_n_triples",
    ".rdf": "dmkit.rdf.writing:write_rdf_xml",
    ".jsonld": "dmkit.rdf.writing:write_json_ld",
    ".csv": "dmkit.export.tables:write_csv",
    ".parquet": "dmkit.export.tables:write_parquet",
    ".json": "dmkit.export.tables:write_json",
    ".pmml": "dmkit.export.pmml:write_pmml",
    ".zip": "dmkit.export.crate:write_crate",
    ".html": "dmkit.report.html:write_html",
}
TABLES = (".csv", ".parquet", ".json")


def writer_for(path: str | os.PathLike[str]) -> Callable[..., Any]:
    """The writer for a path. Asking before a long search finds a bad path early."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in WRITERS:
        raise StoreError(f"Cannot write {path}. {unknown('extension', path.suffix, WRITERS)}")
    if not path.parent.is_dir():
        raise StoreError(f"Cannot write {path}: there is no folder {path.parent}.")
    module, _, name = WRITERS[path.suffix.lower()].partition(":")
    return getattr(importlib.import_module(module), name)


def write(
    record: "Record", catalog: "Catalog", path: str | os.PathLike[str], with_data: bool = False
) -> None:
    writer = writer_for(path)
    if with_data and Path(path).suffix.lower() != ".zip":
        raise StoreError(f"Only a crate holds data, and {path} does not end in .zip.")
    with replacing(path) as file:
        writer(record, catalog, file, **({"with_data": True} if with_data else {}))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".dmkit-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            if target.exists():
                # A crash just after the rename must not leave an empty file for the old one.
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)
