"""A record in each RDF syntax. Turtle is written directly; the others are converted from it."""

import re
from collections.abc import Iterator
from typing import IO

from pyoxigraph import Quad, RdfFormat, parse, serialize

from dmkit.catalog.catalog import Catalog
from dmkit.model.errors import StoreError
from dmkit.model.record import Record
from dmkit.model.vocabulary import PREFIXES
from dmkit.rdf.findings import Findings
from dmkit.rdf.provenance import description

_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


def description_turtle(record: Record, catalog: Catalog) -> bytes:
    return serialize(description(record, catalog), None, RdfFormat.TURTLE, prefixes=PREFIXES) or b""


def turtle(record: Record, catalog: Catalog) -> Iterator[bytes]:
    """The prefixes, then pieces that each hold whole statements."""
    findings = Findings(record, catalog)
    prefixes = PREFIXES | findings.prefixes
    yield "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items()).encode()
    lines = description_turtle(record, catalog).splitlines(keepends=True)
    yield b"\n" + b"".join(line for line in lines if not line.startswith(b"@prefix")) + b"\n"
    yield from findings


def quads(record: Record, catalog: Catalog) -> Iterator[Quad]:
    pieces = turtle(record, catalog)
    prefixes = next(pieces)
    for piece in pieces:
        yield from parse(prefixes + piece, RdfFormat.TURTLE, lenient=True)


def write_turtle(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    file.writelines(turtle(record, catalog))


def write_n_triples(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    serialize(quads(record, catalog), file, RdfFormat.N_TRIPLES)


def write_json_ld(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    serialize(quads(record, catalog), file, RdfFormat.JSON_LD)


def write_rdf_xml(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    strict: IO[bytes] = _XmlText(file)  # type: ignore[assignment]
    serialize(quads(record, catalog), strict, RdfFormat.RDF_XML, prefixes=PREFIXES)


def refuse_outside_xml(text: bytes, syntax: str) -> None:
    if found := _NOT_XML.search(text):
        raise StoreError(
            f"{syntax} cannot hold the character {found[0].decode()!r}, which is in the data. "
            "Write .ttl, .nt or .jsonld."
        )


class _XmlText:
    """Keeps a carriage return from being read back as a line feed, and refuses what XML lacks."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, text: bytes) -> int:
        refuse_outside_xml(text, "RDF/XML")
        self._file.write(text.replace(b"\r", b"&#13;"))
        return len(text)
