"""Asks a SPARQL query, and turns the answer into a frame."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pyoxigraph

from dmkit.model.errors import QueryError, StoreError
from dmkit.model.vocabulary import PREFIXES, XSD

if TYPE_CHECKING:
    import polars as pl

_UPDATE = re.compile(r"(^|[\s>])(insert|delete|load|clear|drop)\s", re.IGNORECASE)


class DamagedIndex(StoreError):
    """The database failed, and not the query."""


@contextmanager
def evaluating() -> Iterator[None]:
    """Answers are lazy, so their faults come to light only while they are read."""
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        if isinstance(error, OSError) or "corrupt" in str(error).lower():
            raise DamagedIndex(f"The index cannot be read: {error}") from None
        raise QueryError(f"The query failed: {error}") from None


def solutions(database: pyoxigraph.Store, text: str, **graphs: Any) -> Any:
    """Oxigraph's own lazy answer. The usual prefixes need no declaration."""
    # SERVICE would send results to another host. Misspelt, the word breaks the query only
    # where it is the keyword, and not inside a literal, a name or a comment.
    misspelt, uses = re.subn("(?i)(serv)(ice)", r"\1_\2", text)
    try:
        with evaluating():
            if uses:
                pyoxigraph.Store().query(misspelt, prefixes=PREFIXES)
            return database.query(text, prefixes=PREFIXES, **graphs)
    except SyntaxError as error:
        cause = str(error).partition("expected")[0].strip(": ")
        advice = " SERVICE is refused: queries stay on this machine." if uses else ""
        advice += " The store cannot be updated by SPARQL." if _UPDATE.search(text) else ""
        raise QueryError(f"The query is not valid SPARQL ({cause or error}).{advice}") from None


def answer(database: pyoxigraph.Store, text: str) -> Any:
    """A frame for SELECT, CONSTRUCT and DESCRIBE, and a bool for ASK."""
    import polars as pl

    result = solutions(database, text)
    if isinstance(result, pyoxigraph.QueryBoolean):
        return bool(result)
    is_graph = isinstance(result, pyoxigraph.QueryTriples)
    names = ["subject", "predicate", "object"] if is_graph else [v.value for v in result.variables]
    with evaluating():
        rows = [tuple(row) for row in result]
    return pl.DataFrame([_column(name, [row[i] for row in rows]) for i, name in enumerate(names)])


def _column(name: str, terms: list[Any]) -> "pl.Series":
    """Numbers, booleans or times where all the values are; text otherwise."""
    import polars as pl

    texts = [
        None if term is None else getattr(term, "value", None) or _bare(term) for term in terms
    ]
    column = pl.Series(name, texts, pl.String)
    kinds = {getattr(term, "datatype", None) for term in terms if term is not None}
    types = {kind.value.removeprefix(XSD) if kind else "" for kind in kinds}
    if types == {"boolean"}:
        return column == "true"
    if types == {"dateTime"}:
        typed = column.str.to_datetime("%+", time_zone="UTC", strict=False)
    elif types and types <= {"integer", "decimal", "double", "float"}:
        typed = column.cast(pl.Int64 if types == {"integer"} else pl.Float64, strict=False)
    else:
        return column
    return typed if typed.null_count() == column.null_count() else column


def _bare(term: Any) -> str:
    return str(term) if isinstance(term, pyoxigraph.Triple) else ""
