"""Reads an RDF file that may be a stranger's. Nothing is fetched."""

import re
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, parse

from dmkit.model.errors import DataError, unknown

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}

# An XML entity that holds others, or is long, can blow a small file up to gigabytes.
_RISKY_ENTITY = re.compile(rb"""<!ENTITY(?!\s+[\w.-]+\s+("[^"&]{0,500}"|'[^'&]{0,500}')\s*>)""")


def read_rdf(
    path: Path, max_bytes: int | None = None, rename_blank_nodes: bool = True
) -> Iterator[Quad]:
    """The triples of a file, with relative IRIs resolved against the file's own."""
    syntax = SYNTAXES.get(path.suffix.lower())
    if syntax is None:
        raise DataError(f"{path}: {unknown('RDF extension', path.suffix, SYNTAXES)}")
    try:
        if max_bytes and path.stat().st_size > max_bytes:
            raise DataError(f"{path} is larger than the limit of {max_bytes:,} bytes.")
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        if syntax == RdfFormat.RDF_XML and _RISKY_ENTITY.search(content):
            raise DataError(f"{path} declares an XML entity that is nested, external or long.")
        yield from parse(
            content,
            syntax,
            base_iri=path.absolute().as_uri(),
            rename_blank_nodes=rename_blank_nodes,
        )
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (SyntaxError, ValueError, MemoryError) as error:
        cause = getattr(error, "msg", error)
        advice = (
            " dmkit fetches no remote context: put it in the file."
            if "remote" in str(cause)
            else ""
        )
        raise DataError(f"{path} is not valid {syntax.name}: {cause}.{advice}") from None
