"""Weka's ARFF format, dense and sparse."""

import re
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from dmkit.model.errors import DataError, unknown
from dmkit.readers.header import check_width
from dmkit.readers.times import times

MAX_CELLS = 500_000_000

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BARE = r"""[^\s,'"{}%][^,\t{}%]*"""
_START = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*+@(relation|attribute)\s", re.IGNORECASE)
_DATA = re.compile(r"^[ \t]*+@data\b.*\n", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(rf"@attribute\s++({_QUOTED}|[^\s{{]++)\s*+(\S.*)", re.IGNORECASE)
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\r": "\r", **{f"\\{each}": each for each in "\\'\"%"}}
# An ARFF date has a pattern of Java's SimpleDateFormat: runs of one letter, and quoted text.
_JAVA_FIELD = re.compile(r"'[^']*'|\.S+|([A-Za-z])\1*|%")
_JAVA_RUNS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "''": "'"}
_JAVA_LETTERS = {"y": "%Y", "M": "%m", "d": "%d", "D": "%j", "E": "%a", "H": "%H", "h": "%I"}
_JAVA_LETTERS |= {"a": "%p", "m": "%M", "s": "%S", "Z": "%z", "X": "%#z", ".": "%.f", "%": "%%"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    values: list[str]
    """A nominal attribute's values, or a date's format."""


def is_arff(content: bytes) -> bool:
    return bool(_START.match(content))


def parse(text: str) -> tuple[list[str], list[pl.Series]]:
    """The names and the columns. A nominal attribute is an Enum, whatever its values look like."""
    start = _DATA.search(text)
    if start is None:
        raise DataError("The ARFF file has no @data line.")
    declarations = (line.strip() for line in text[: start.start()].split("\n"))
    declared = [
        _declaration(line)
        for line in declarations
        if line and not line.lower().startswith(("%", "@relation"))
    ]
    if not declared:
        raise DataError("The ARFF file has no @attribute line.")
    check_width(len(declared))
    names, types = zip(*declared, strict=True)
    attributes = list(map(_attribute, _unquoted(pl.Series(names)), types))
    rows = (
        pl.DataFrame({"text": text[start.end() :].split("\n")})
        .with_row_index("line", text.count("\n", 0, start.end()) + 1)
        .with_columns(pl.col("text").str.strip_chars())
        .filter(pl.col("text") != "", ~pl.col("text").str.starts_with("%"))
    )
    if rows.height * len(attributes) > MAX_CELLS:
        raise DataError(f"The ARFF file stands for more than {MAX_CELLS:,} values.")
    cells = _cells(rows, len(attributes)).partition_by("position", as_dict=True)
    columns = [_column(each, cells.get((i,)), rows["line"]) for i, each in enumerate(attributes)]
    return [each.name for each in attributes], columns


def _declaration(line: str) -> tuple[str, str]:
    match = _ATTRIBUTE.fullmatch(line)
    if match is None:
        raise DataError(f"{line[:80]!r} is not of the ARFF form '@attribute name type'.")
    return match[1], match[2]


def _attribute(name: str, rest: str) -> _Attribute:
    if rest.startswith("{") and "}" in rest:
        return _Attribute(name, "nominal", _listed(rest[1 : rest.rindex("}")]))
    kind, pattern = re.split(r"\b", rest, maxsplit=2)[1:] if rest[0].isalpha() else (rest, "")
    if kind.lower() not in (kinds := ("numeric", "real", "integer", "string", "date")):
        raise DataError(unknown(f"type of the ARFF attribute {name[:80]!r}:", kind, kinds))
    formats = _unquoted(pl.Series([pattern.strip()])).to_list() if pattern else [""]
    return _Attribute(name, kind.lower(), formats)


@lru_cache(maxsize=16)
def _listed(text: str) -> list[str]:
    """The values between the braces. In a wide file, most attributes have the same."""
    values = pl.Series([text]).str.extract_all(f"{_QUOTED}|{_BARE}")[0]
    return _unquoted(values).unique(maintain_order=True).to_list()


def _cells(rows: pl.DataFrame, width: int) -> pl.DataFrame:
    """The `row`, `position` and `value` of each cell that is written out."""
    text, value = pl.col("text"), pl.col("value")
    if len(weighted := rows.filter(text.str.contains(r",\s*\{\s*[\d.]+\s*\}$"))):
        raise DataError(f"Line {weighted['line'][0]:,} has a weight. Weighted rows are not read.")
    tokens = text.str.extract_all(rf"(\d+\s+)?({_QUOTED})|%.*|{_BARE}")
    rows = rows.with_row_index("row").with_columns(
        sparse=text.str.starts_with("{"),
        value=tokens.list.filter(~pl.element().str.starts_with("%")),
    )
    if len(odd := rows.filter(~pl.col("sparse"), value.list.len() != width)):
        line, found = odd["line"][0], len(odd["value"][0])
        raise DataError(f"Line {line:,} has {found:,} values for {width:,} ARFF attributes.")
    cells = rows.select("row", "line", "sparse", "value", position=pl.int_ranges(value.list.len()))
    index = value.str.extract(r"^(\d+)\s+\S").cast(pl.Int64, strict=False)
    cells = cells.explode("value", "position", empty_as_null=False).with_columns(
        position=pl.when("sparse").then(index).otherwise("position"),
        value=pl.when("sparse").then(value.str.replace(r"^\d+\s+", "")).otherwise(value),
    )
    if len(odd := cells.filter(pl.col("position").fill_null(width) >= width)):
        raise DataError(f"Line {odd['line'][0]:,} has a value without an index below {width:,}.")
    written = cells["value"].str.strip_chars()
    return cells.with_columns(value=_unquoted(written).set(written == "?", None))


def _column(attribute: _Attribute, cells: pl.DataFrame | None, lines: pl.Series) -> pl.Series:
    # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
    zeros = {"nominal": next(iter(attribute.values), None), "string": None, "date": None}
    texts = pl.repeat(zeros.get(attribute.kind, "0"), len(lines), dtype=pl.String, eager=True)
    if cells is not None:
        texts = texts.scatter(cells["row"], cells["value"])
    if attribute.kind == "string":
        return texts.cast(pl.Categorical)
    if attribute.kind == "date":
        pattern = _JAVA_FIELD.sub(_strftime, attribute.values[0])
        return times(texts.alias(attribute.name), pattern or None)
    is_nominal = attribute.kind == "nominal"
    column = texts.cast(pl.Enum(attribute.values) if is_nominal else pl.Float64, strict=False)
    if len(odd := (column.is_null() & texts.is_not_null()).arg_true()):
        raise DataError(
            f"Line {lines[odd[0]]:,}: {texts[odd[0]][:80]!r} is not "
            f"{'a declared value' if is_nominal else 'a number'} of {attribute.name[:80]!r}."
        )
    return column


def _strftime(field: re.Match[str]) -> str:
    text = field[0]
    return _JAVA_RUNS.get(text) or _JAVA_LETTERS.get(text[0]) or text.strip("'").replace("%", "%%")


def _unquoted(tokens: pl.Series) -> pl.Series:
    inner = tokens.str.extract(r"""^['"](.*)['"]$""").str.replace_many(_ESCAPES)
    return inner.fill_null(tokens.str.strip_chars())
