"""Results as CSV, Parquet and JSON."""

import io
from typing import IO, Any

import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.model.record import Record
from dmkit.report.text import flat, pattern_text

_SLICE = 100_000


def inert(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before text that a spreadsheet would take for a formula."""
    text = pl.col(pl.String, pl.Enum).cast(pl.String)
    return frame.with_columns(text.str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"))


def write_csv(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    """Where items have labels, a last column `label` spells each pattern with them."""
    items, whole = record.patterns.items, record.patterns.frame
    named = items.names if items.frame["label"].count() else None
    for start in range(0, max(whole.height, 1), _SLICE):
        frame = whole.slice(start, _SLICE)
        table = flat(record, catalog, frame, items.texts)
        if named is not None:
            table = table.with_columns(label=pattern_text(record, catalog, frame, named))
        file.write(inert(table).write_csv(include_header=not start).encode())


def write_parquet(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    file.write(parquet(record.patterns.frame, {"dmkit.run": record.step.id}))


def parquet(
    frame: pl.DataFrame, metadata: dict[str, str] | None = None, compression: Any = "zstd"
) -> memoryview:
    """In memory first, so that a full disk is an OSError like any other."""
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression=compression, statistics=False, metadata=metadata)
    return buffer.getbuffer()


def write_json(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    frame_as_json(record.patterns.frame, file)


def frame_as_json(frame: pl.DataFrame, file: IO[bytes]) -> None:
    """An array with an object for each row. JSON has no infinite number, so that is text."""
    members = [_member(name, dtype) for name, dtype in frame.schema.items()]
    line = "{" + pl.concat_str(members, separator=",") + "}"
    file.write(b"[")
    for place, rows in enumerate(frame.iter_slices(_SLICE)):
        text = rows.select(line.str.join(",\n")).item()
        file.write(f"{',' if place else ''}\n{text}".encode())
    file.write(b"\n]\n")


def _member(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(name)
    encoded = pl.struct(column).struct.json_encode()
    if dtype.is_float():
        word = pl.when(column > 0).then(pl.lit("Infinity")).otherwise(pl.lit("-Infinity"))
        infinite = pl.struct(word.alias(name)).struct.json_encode()
        encoded = pl.when(column.is_infinite()).then(infinite).otherwise(encoded)
    return encoded.str.slice(1).str.head(-1)
