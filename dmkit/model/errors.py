"""Errors that a user can mend."""

import difflib
from collections.abc import Iterable

_NAMES_LISTED = 12


class DmkitError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class TaskError(DmkitError):
    """A task asks for something that the ontology does not allow."""


class DataError(DmkitError):
    """The data cannot be read, or lacks what the task needs."""


class BudgetError(DmkitError):
    """A search found more patterns than `max_patterns`."""


class OntologyError(DmkitError):
    """An ontology file is malformed or inconsistent."""


class StoreError(DmkitError):
    """A run or a file cannot be found, read or written."""


class ClusterError(DmkitError):
    """A Dask cluster cannot be reached, or cannot do a job."""


class QueryError(DmkitError):
    """A SPARQL query is malformed or refused."""


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Say that `name` is no known `what`, with the nearest valid names.

    >>> unknown("measure", "lfit", ["lift", "support"])
    "Unknown measure 'lfit'. Did you mean lift?"
    """
    names = {each.casefold(): each for each in valid}
    near = difflib.get_close_matches(str(name).casefold(), names, n=3)
    message = f"Unknown {what} {str(name)[:200]!r}."
    if near:
        return f"{message} Did you mean {' or '.join(names[each] for each in near)}?"
    listed = list(names.values())
    more = ", ..." if len(listed) > _NAMES_LISTED else "."
    return f"{message} Choose from {', '.join(listed[:_NAMES_LISTED])}{more}" if listed else message
