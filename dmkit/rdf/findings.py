"""Patterns and findings as Turtle, assembled a slice of the columns at a time."""

import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Kind
from dmkit.model import notation
from dmkit.model.ragged import unnest
from dmkit.model.record import Record
from dmkit.model.vocabulary import DM
from dmkit.rdf.names import PATTERNS, RUNS, PatternHashes, item_iri, used_codes

_SLICE = 12_500
_AHEAD = 2
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_%][A-Za-z0-9_%-]*")
_ESCAPES = {"\\": "\\\\", '"': '\\"'} | {
    chr(c): f"\\u{c:04X}" for c in (*range(32), *range(127, 160), 0x2028, 0x2029)
}
OF_AN_ITEM = {
    "text": "rdfs:label",
    "label": "dm:itemLabel",
    "attribute": "dm:attribute",
    "value": "dm:value",
    "lower": "dm:lowerBound",
    "upper": "dm:upperBound",
    "negated": "dm:negated",
    "members": "dm:members",
}


class Findings:
    """The Turtle of one run's results, over the usual prefixes and those in `prefixes`."""

    def __init__(self, record: Record, catalog: Catalog) -> None:
        self._catalog, self._patterns = catalog, record.patterns
        self._type = record.pattern_type
        base = record.step.all_settings["item_base"]
        self.prefixes = {
            "item": base,
            "pattern": PATTERNS,
            "run": RUNS + record.step.id,
            "finding": f"{RUNS}{record.step.id}/finding/",
        }
        items = record.patterns.items
        self._used = used_codes(record.patterns.frame, items)
        given = items.frame[self._used].select("text", "iri").iter_rows()
        iris = [iri or item_iri(base, text) for text, iri in given]
        self._hashes = PatternHashes(dict(zip(self._used.tolist(), iris, strict=True)))
        terms = pl.Series([_term(iri, "item", base) for iri in iris], dtype=pl.String)
        self._terms = items.texts.clear(len(items)).scatter(self._used, terms)
        self._words: dict[str, pl.Series] = {}

    def __iter__(self) -> Iterator[bytes]:
        """Pieces that hold whole statements. The next is made while the caller writes the last."""
        with ThreadPoolExecutor(_AHEAD) as pool:
            ahead: deque[Future[list[bytes]]] = deque()
            yield _bytes(self._items())
            for start in range(0, len(self._patterns), _SLICE):
                ahead.append(pool.submit(self._slice, start))
                if len(ahead) > _AHEAD:
                    yield from ahead.popleft().result()
            while ahead:
                yield from ahead.popleft().result()

    def _slice(self, start: int) -> list[bytes]:
        frame = self._patterns.frame.slice(start, _SLICE).with_row_index("position", start + 1)
        groups: Any = [((self._type,), frame)]
        if "pattern_type" in frame:
            groups = frame.partition_by("pattern_type", as_dict=True, include_key=False).items()
        return [_bytes(lines) for (kind,), rows in groups for lines in self._findings(kind, rows)]

    def _items(self) -> pl.DataFrame:
        frame = self._patterns.items.frame[self._used]
        frame = frame.with_columns(pl.when("negated").then("negated"))
        facts = (_fact(key, pl.col(name), frame.schema[name]) for name, key in OF_AN_ITEM.items())
        return _statements(frame, [pl.lit(self._terms[self._used]), " a dm:Item", *facts])

    def _findings(self, pattern_type: str, frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
        kind = self._catalog.kinds[pattern_type]
        parts = notation.parts(kind.notation)
        patterns = self._names(kind, frame)
        yield from self._pattern(kind, patterns, frame.select(parts))
        subjects = "finding:" + frame["position"].cast(pl.String)
        head = [" a dm:Finding ; dm:pattern ", pl.lit(patterns), " ; prov:wasGeneratedBy run:"]
        yield from self._nodes(subjects, head, frame.drop(parts))

    def _names(self, kind: Kind, frame: pl.DataFrame) -> pl.Series:
        return "pattern:" + self._hashes(kind.iri, frame.select(notation.parts(kind.notation)))

    def _pattern(
        self, kind: Kind, subjects: pl.Series, parts: pl.DataFrame
    ) -> Iterator[pl.DataFrame]:
        if kind.notation not in self._words:
            words = notation.quoted(kind.notation, self._patterns.items.texts).to_frame()
            self._words[kind.notation] = words.select(_escaped(pl.first())).to_series()
        label = notation.spelled(kind.notation, parts.schema, self._words[kind.notation])
        yield from self._nodes(
            subjects, [f' a {_term(kind.iri)} ; rdfs:label "', label, '"'], parts
        )

    def _nodes(
        self, subjects: pl.Series, head: list[Any], frame: pl.DataFrame
    ) -> Iterator[pl.DataFrame]:
        """A statement about each subject: `head`, then each column that has a value there."""
        pieces = [pl.lit(subjects), *head]
        for column in frame:
            term, dtype = self._catalog.columns[column.name], column.dtype
            key = _term(term.iri)
            if isinstance(dtype, pl.Struct):
                kind, parts = self._catalog.kinds[term.range], column.struct.unnest()
                names, known = self._names(kind, parts), parts.to_series().is_not_null()
                yield from self._pattern(kind, names.filter(known), parts.filter(known))
                pieces.append(pl.when(known).then(f" ; {key} " + pl.lit(names)))
            elif not isinstance(dtype, pl.List):
                pieces.append(_fact(key, pl.col(column.name), dtype))
            elif isinstance(dtype.inner, pl.Enum):
                listed = notation.joined(pl.col(column.name), dtype, self._terms)
                pieces += [
                    pl.when(pl.col(column.name).list.len() > 0).then(pl.lit(f" ; {key} ")),
                    listed,
                ]
            else:
                yield from self._entries(subjects, key, column)
        yield _statements(frame, pieces)

    def _entries(self, owners: pl.Series, key: str, column: pl.Series) -> Iterator[pl.DataFrame]:
        """A node with a position for each element of a list: an event, or a value of a series."""
        elements, offsets = unnest(column)
        rows = np.repeat(np.arange(len(column)), np.diff(offsets))
        positions = pl.Series("position", np.arange(len(elements)) - offsets[rows] + 1)
        subjects = owners[rows] + f"-{column.name}-" + positions.cast(pl.String)
        if isinstance(elements.dtype, pl.Struct):
            frame = elements.struct.unnest()
        else:
            frame = elements.to_frame("items" if isinstance(elements.dtype, pl.List) else "value")
        if elements.dtype.is_numeric() and (periods := self._patterns.facts.get("periods")):
            frame = frame.with_columns(period_label=pl.Series(periods)[positions - 1])
        yield _statements(frame, [pl.lit(owners[rows]), f" {key} ", pl.lit(subjects)])
        yield from self._nodes(subjects, [" dm:position ", pl.lit(positions)], frame)


def _term(iri: str, prefix: str = "dm", base: str = DM) -> str:
    rest = iri.removeprefix(base)
    return f"{prefix}:{rest}" if _PLAIN_NAME.fullmatch(rest) else f"<{iri}>"


def _escaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(list(_ESCAPES), list(_ESCAPES.values()))


def _fact(key: str, column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """A predicate and a literal, or null where there is no value."""
    text = column.cast(pl.String)
    if dtype.is_float():
        # Turtle takes a number for a double only if it has an exponent.
        ending = (
            pl.when(column.is_infinite())
            .then(pl.lit('INF"^^xsd:double'))
            .when(text.str.contains("e", literal=True))
            .then(pl.lit(""))
            .when(column.is_finite())
            .then(pl.lit("e0"))
        )
        opening = pl.when(column > 0).then(pl.lit('"')).otherwise(pl.lit('"-'))
        number = pl.when(column.is_infinite()).then(opening).otherwise(text)
        return pl.concat_str(pl.lit(f" ; {key} "), number, ending)
    if dtype.is_integer() or dtype == pl.Boolean:
        return f" ; {key} " + text
    return pl.concat_str(pl.lit(f' ; {key} "'), _escaped(text), pl.lit('"'))


def _statements(frame: pl.DataFrame, pieces: list[Any]) -> pl.DataFrame:
    parts = [pl.lit(piece) if isinstance(piece, str) else piece for piece in (*pieces, " .")]
    return frame.select(pl.concat_str(parts, ignore_nulls=True))


def _bytes(lines: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    lines.write_csv(buffer, include_header=False, quote_style="never")
    return buffer.getvalue()
