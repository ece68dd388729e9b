"""Any file or frame as rows of cells, before anything is known of what they mean."""

import io
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.errors import DataError, unknown
from dmkit.model.partitions import ROW_NUMBERS
from dmkit.model.source import Source
from dmkit.model.wording import counted
from dmkit.readers import arff
from dmkit.readers.decoding import decoded, name_of, remembered, unpacked
from dmkit.readers.delimited import DELIMITER_NAMES, HEAD_ROWS, Delimited
from dmkit.readers.error_cells import error_cells
from dmkit.readers.header import matching
from dmkit.readers.objects import columns_of, index_levels
from dmkit.readers.values import listing, nominal

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FOREIGN = {b"%PDF": "PDF", b"<?xml": "XML", b"<!DOCTYPE": "HTML", b"<html": "HTML"}
_FOREIGN |= dict.fromkeys([b'{"', b"{\n", b"[{", b"[[", b"[\n"], "JSON")


class Grid(Protocol):
    @property
    def head(self) -> list[list[str]]:
        """The first rows as trimmed text, with any title and header."""

    def below(self, start: int, width: int, positions: Sequence[int]) -> list[pl.Series]:
        """Some of the `width` columns, from row `start` on."""

    def lines(self, start: int) -> tuple[pl.Series, np.ndarray]:
        """The cells of the rows from `start` on, end to end, and how many each row has."""


@dataclass(frozen=True)
class Framed:
    """Typed columns. Their names count as the first row, and the first `keys` were an index."""

    names: list[str]
    columns: list[pl.Series]
    keys: int = 0

    @cached_property
    def head(self) -> list[list[str]]:
        return [self.names, *_as_rows(self.columns)]

    def below(self, start: int, width: int, positions: Sequence[int]) -> list[pl.Series]:
        return [self.columns[position] for position in positions]

    def lines(self, start: int) -> tuple[pl.Series, np.ndarray]:
        return _end_to_end(self.columns)


@dataclass(frozen=True)
class Sheet:
    """A sheet of a workbook. Its cells are typed only once it is known where the data starts."""

    workbook: Any
    name: str
    texts: pl.DataFrame

    @cached_property
    def head(self) -> list[list[str]]:
        return _as_rows(self.texts.get_columns())

    def below(self, start: int, width: int, positions: Sequence[int]) -> list[pl.Series]:
        columns = _sheet(self.workbook, self.name, skip_rows=start, schema_sample_rows=None)
        return [columns.to_series(position) for position in positions]

    def lines(self, start: int) -> tuple[pl.Series, np.ndarray]:
        return _end_to_end(self.texts[start:].get_columns())


@dataclass(frozen=True)
class Opened:
    """A grid, and the settings that opened it."""

    grid: Grid
    settings: dict[str, str] = field(default_factory=dict)
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class GridReader:
    """The parameters that every reader of cells has."""

    layout: str
    encoding: str | None
    delimiter: str | None
    sheet: str | None
    select: str | None
    header: bool | None
    missing: tuple[str, ...] | None

    def grid(self, context: Context, source: Source) -> Grid:
        found = opened(source, self.encoding, self.delimiter, self.sheet, self.select)
        for name, value in found.settings.items():
            if getattr(self, name) is None:
                context.choose(name, value)
        for name in ("encoding", "delimiter", "sheet"):
            if getattr(self, name) is not None and name not in found.settings:
                context.note(f"{name} does not apply to this kind of source, and had no effect.")
        if found.remark:
            context.note(found.remark)
        return found.grid


@remembered
def opened(
    source: Source,
    encoding: str | None,
    delimiter: str | None,
    sheet: str | None,
    select: str | None,
) -> Opened:
    if select is not None:
        from dmkit.readers.selection import selected

        frame = selected(source, select)
        return Opened(Framed(frame.columns, frame.get_columns()))
    if source.path is None:
        return Opened(Framed(*columns_of(source), len(index_levels(source.value))))
    if source.parts:
        remark = f"Read all {len(source.parts):,} files of the folder into this process."
        return Opened(_stacked(source), remark=remark)
    content, name = unpacked(source), name_of(source)
    if source.path.suffix.lower() in (".ttl", ".nt", ".rdf", ".owl", ".jsonld"):
        raise DataError(f"{name} is RDF. Say what to mine with --select, or run a Task with `run`.")
    if content.startswith(_WORKBOOKS):
        return _workbook(name, content, sheet)
    if content.startswith((b"PAR1\x15", b"ARROW1\0")):
        return Opened(_columnar(name, content))
    for start, kind in _FOREIGN.items():
        if content.startswith(start):
            raise DataError(f"{name} is {kind}. Save the data as CSV, xlsx, Parquet or ARFF.")
    text = decoded(source, encoding)
    settings = {"encoding": text.encoding}
    is_guess = encoding is None and not text.encoding.startswith("utf")
    remark = "Read the text as Windows-1252; encoding names another." if is_guess else ""
    if arff.is_arff(text.content):
        return Opened(Framed(*arff.parse(text.content.decode())), settings, remark)
    if not re.search(rb'[^\s,;|"]', text.content):
        raise DataError(f"{name} is empty: the data has no rows.")
    grid = Delimited.of(name, text.content, delimiter)
    spelled: Mapping[str, str] = {sign: word for word, sign in DELIMITER_NAMES.items()}
    settings["delimiter"] = spelled.get(grid.delimiter, grid.delimiter)
    return Opened(grid, settings, remark)


def _columnar(name: str, content: bytes) -> Framed:
    read = pl.read_ipc if content.startswith(b"ARROW1") else pl.read_parquet
    try:
        frame = read(io.BytesIO(content))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise DataError(f"{name} is damaged: {str(error).splitlines()[0]}") from None
    frame = frame.drop(ROW_NUMBERS)
    return Framed(frame.columns, frame.get_columns())


def _stacked(source: Source) -> Framed:
    parts = (_columnar(name, Source(path).content) for name, path in source.parts.items())
    try:
        frame = pl.concat([pl.DataFrame(part.columns) for part in parts], how="vertical_relaxed")
    except pl.exceptions.PolarsError:
        raise DataError(f"The files of {name_of(source)} differ in their columns.") from None
    return Framed(frame.columns, frame.rechunk().get_columns())


def _workbook(name: str, content: bytes, wanted: str | None) -> Opened:
    import fastexcel

    logging.getLogger("fastexcel.types.dtype").setLevel(logging.ERROR)  # It warns of empty columns.
    try:
        workbook = fastexcel.read_excel(content)
        names = workbook.sheet_names
        if wanted is not None:
            numbered = {str(number): each for number, each in enumerate(names, 1)}
            if (match := matching(names, wanted) or numbered.get(wanted)) is None:
                raise DataError(unknown("sheet", wanted, names))
            names = [match]
        sheets = [Sheet(workbook, each, _sheet(workbook, each, dtypes="string")) for each in names]
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise DataError(f"{name} is no workbook that can be read: {cause}") from None
    filled = [each for each in sheets if each.texts.height]
    # A cover or a page of notes has one row or one column.
    filled = [each for each in filled if min(each.texts.shape) > 1] or filled
    if not filled:
        raise DataError(f"{name} is empty: the data has no rows.")
    if len(filled) > 1:
        found = listing([each.name for each in filled])
        raise DataError(f"{name} has data on several sheets: {found}. Name one with --sheet.")
    remark = f"Read the sheet {filled[0].name}; sheet names another." if len(sheets) > 1 else ""
    if errors := error_cells(content, filled[0].name):
        remark += f" Read {counted(errors, 'cells')} with an error, such as #DIV/0!, as missing."
    return Opened(filled[0], {"sheet": filled[0].name}, remark.strip())


def _sheet(workbook: Any, name: str, skip_rows: int = 0, **options: Any) -> pl.DataFrame:
    return pl.DataFrame(workbook.load_sheet(name, header_row=None, skip_rows=skip_rows, **options))


def _as_rows(columns: Iterable[pl.Series]) -> list[list[str]]:
    cells = ([_as_cell(value) for value in column.head(HEAD_ROWS)] for column in columns)
    return list(map(list, zip(*cells, strict=True)))


def _as_cell(value: Any) -> str:
    if isinstance(value, pl.Series):
        return "[]"
    return "" if value is None or value != value else str(value).strip()


def _end_to_end(columns: list[pl.Series]) -> tuple[pl.Series, np.ndarray]:
    cells = pl.concat([nominal(column).cast(pl.String) for column in columns])
    by_row = np.arange(len(cells)).reshape(len(columns), -1).T.ravel()
    return cells.gather(by_row), np.full(len(columns[0]), len(columns))
