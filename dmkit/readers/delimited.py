"""Text whose cells a comma, a semicolon, a tab, a bar or spaces set apart."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Self

import numpy as np
import polars as pl

from dmkit.model.errors import DataError, TaskError

HEAD_ROWS = 200
MAX_LINE_BYTES = 2**24

DELIMITER_NAMES = {"tab": "\t", "space": " "}
_CANDIDATES = ",;\t|"
_SNIFFED_BYTES = 2**16
_LINE_FEED = ord("\n")


@dataclass(frozen=True)
class Delimited:
    name: str
    content: bytes
    delimiter: str

    @classmethod
    def of(cls, name: str, content: bytes, delimiter: str | None) -> Self:
        _check_line_lengths(name, content)
        content = _unwrapped(content)
        if stated := re.match(rb'"?sep=([^\n"])"?[,;\t]*\n', content):  # Excel's convention.
            content, delimiter = content[stated.end() :], delimiter or stated[1].decode()
        delimiter = DELIMITER_NAMES.get(delimiter or "", delimiter) or _sniffed(content)
        delimiter = delimiter.replace("\\t", "\t")
        if len(delimiter.encode()) != 1 or delimiter in '"\n\r':
            raise TaskError(f"delimiter is one ASCII character, tab or space, not {delimiter!r}.")
        return cls(name, content, delimiter)

    @cached_property
    def head(self) -> list[list[str]]:
        return [[cell.strip() for cell in row] for row, _ in self._first_rows]

    def below(self, start: int, width: int, positions: Sequence[int]) -> list[pl.Series]:
        """Some columns of the rows from `start` on, none of which may be wider than `width`."""
        if self.delimiter != " " and self._is_strict:
            # One column more shows a row that is too wide, which polars cuts when it projects.
            schema = dict.fromkeys(map(str, range(width + 1)), pl.String)
            with suppress(pl.exceptions.PolarsError):
                *columns, beyond = (
                    pl.scan_csv(
                        self.content,
                        has_header=False,
                        separator=self.delimiter,
                        schema=schema,
                        skip_lines=self._first_rows[start - 1][1] if start else 0,
                        missing_columns="insert",
                    )
                    .select(*map(str, positions), str(width))
                    .collect()
                )
                if not (beyond != "").any():
                    return columns
        rows = []
        for row, line in islice(self._rows(), start, None):
            if any(cell.strip() for cell in row[width:]):
                raise DataError(
                    f"Line {line:,} of {self.name} has {len(row):,} values for {width:,} columns. "
                    f"Put a value that holds {self.delimiter!r} in double quotes. "
                    "If each line is a basket, say --layout baskets."
                )
            rows.append([*row, *[None] * (width - len(row))])
        return [
            pl.Series([row[position] for row in rows], dtype=pl.String) for position in positions
        ]

    def has_short_lines(self, nulls: int) -> bool:
        """Whether the last column has more nulls than there are lines that end in a blank cell."""
        return nulls > 0 and nulls > self.content.count(f"{self.delimiter}\n".encode())

    def lines(self, start: int) -> tuple[pl.Series, np.ndarray]:
        """The cells of the rows from `start` on, end to end, and how many each row has."""
        if b'"' in self.content:
            rows = [row for row, _ in islice(self._rows(), start, None)]
            lengths = np.fromiter(map(len, rows), np.int64, len(rows))
            return pl.Series(list(chain.from_iterable(rows)), dtype=pl.String), lengths
        content = self.content.split(b"\n", start)[-1]
        if self.delimiter == " ":
            content = content.replace(b"\t", b" ")
        one_a_line = content.replace(self.delimiter.encode(), b"\n")
        ends = np.flatnonzero(np.frombuffer(one_a_line, np.uint8) == _LINE_FEED)
        last_cells = np.flatnonzero(np.frombuffer(content, np.uint8)[ends] == _LINE_FEED)
        cells = pl.read_lines(one_a_line).to_series() if content else pl.Series(dtype=pl.String)
        return cells, np.diff(last_cells, prepend=-1)

    @cached_property
    def _first_rows(self) -> list[tuple[list[str], int]]:
        return list(islice(self._rows(), HEAD_ROWS))

    @property
    def _is_strict(self) -> bool:
        """Whether quotes stand where polars expects them, as far as the first lines show."""
        return f'{self.delimiter} "'.encode() not in self.content[:_SNIFFED_BYTES]

    def _rows(self) -> Iterator[tuple[list[str], int]]:
        """Each row, and the number of the line on which it ends."""
        lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        # A quote that never closes would swallow the rest, and this last line with it.
        reader = csv.reader(chain(lines, ["\0"]), delimiter=self.delimiter, skipinitialspace=True)
        line = 0
        with suppress(csv.Error):
            for row in reader:
                if row == ["\0"]:
                    return
                if row and row[-1].endswith("\0"):
                    break
                line = reader.line_num
                yield row, line
        raise DataError(f"A double quote on line {line + 1:,} of {self.name} is never closed.")


def _unwrapped(content: bytes) -> bytes:
    """Without a code fence, or the quotes or brackets that hold each whole line."""
    if content.startswith(b"```"):
        content = content.split(b"\n", 1)[1].rstrip().removesuffix(b"```").rstrip() + b"\n"
    if re.match(rb'(.*\n)?"[^"\n]*"\n', content) and _are_quoted_lines(content):
        return content.replace(b'"', b"")
    if re.match(rb"(\[[^][\n]*\]\n+|\{[^{}\n]*\}\n+){2}", content):
        content = re.sub(rb"(?m)^[\[{]|[\]}]$", b"", content)
        return re.sub(rb"""(?m)(^|,) *'([^'"\n]*)'(?=,|$)""", rb'\1"\2"', content)
    return content


def _are_quoted_lines(content: bytes) -> bool:
    """Whether each line is one cell and most are lists, as a spreadsheet may save them."""
    lists = len(re.findall(rb'(?m)^"[^"\n]*,[^ "\n][^"\n]*"$', content))
    others = re.search(rb'(?m)^(?!"[^"\n]*"$)[^",;\t\n]*[",;\t]', content)
    return not others and 2 * lists > content.count(b"\n")


def _sniffed(content: bytes) -> str:
    sample = content[: content.find(b"\n", _SNIFFED_BYTES) + 1 or None].decode()
    bare = re.sub(r'"[^"]*"', "x", sample)
    found = [each for each in _CANDIDATES if each in bare]
    if " " in bare and not re.search(r"[^\d\s]", bare) and not re.search(r"\t.*\t", bare):
        return " "
    if len(found) < 2:
        return found[0] if found else " " if re.search(r"\S +\S", bare) else ","
    from clevercsv import Sniffer

    lines = "\n".join(sample.split("\n", HEAD_ROWS)[:HEAD_ROWS])[:_SNIFFED_BYTES]
    dialect = Sniffer().sniff(lines, delimiters=found)
    return dialect.delimiter if dialect and dialect.delimiter else max(found, key=bare.count)


def _check_line_lengths(name: str, content: bytes) -> None:
    start = 0
    while start < len(content):
        start = content.rfind(b"\n", start, start + MAX_LINE_BYTES + 1) + 1
        if not start:
            raise DataError(f"{name} has a line of more than {MAX_LINE_BYTES:,} bytes.")
