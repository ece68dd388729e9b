"""The databases that queries are asked of, and the queries that have a name."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph

from dmkit.catalog import sources
from dmkit.catalog.catalog import Catalog, load
from dmkit.graphs import querying
from dmkit.graphs.querying import evaluating
from dmkit.model.errors import QueryError, unknown

if TYPE_CHECKING:
    from dmkit.model.record import Record


def in_memory(catalog: Catalog, *records: "Record") -> pyoxigraph.Store:
    """A database with the ontology and these runs."""
    database = pyoxigraph.Store()
    database.extend(pyoxigraph.Quad(*triple) for triple in catalog.entailed())
    for record in records:
        from dmkit.rdf.writing import turtle

        text = b"".join(turtle(record, catalog))
        database.bulk_load(text, pyoxigraph.RdfFormat.TURTLE, lenient=True)
    return database


def opened(folder: Path | None) -> pyoxigraph.Store:
    """A generation of the index, or without one the ontology alone."""
    with evaluating():
        return pyoxigraph.Store.read_only(str(folder)) if folder else in_memory(load())


def query_text(query: str | os.PathLike[str]) -> str:
    """SPARQL itself, or that of a file or of a named query."""
    if isinstance(query, str) and re.search("[{<]", query):
        return query
    named = sources.named_queries()
    path = named.get(str(query)) or Path(query)
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        if path.suffix:
            raise QueryError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
        raise QueryError(
            f"{unknown('query', query, named)} A query of your own is SPARQL."
        ) from None


def answer(database: pyoxigraph.Store, query: str | os.PathLike[str]) -> Any:
    return querying.answer(database, query_text(query))


def named_purposes() -> dict[str, str]:
    """What each named query finds, as its first line says."""
    texts = {name: query_text(name) for name in sources.named_queries()}
    return {name: text.partition("\n")[0].lstrip("# ") for name, text in texts.items()}
