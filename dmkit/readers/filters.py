"""Conditions on rows, such as `Country=France` and `Quantity>0`."""

import operator
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from dmkit.model.errors import TaskError, unknown
from dmkit.readers.header import matching

MAX_FILTER_LENGTH = 100_000

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

_SIGN = re.compile(r"[<>!=]=|<>|!~|[<>=~]|\s(?:not )?in(?=\s*\()")
_SYNONYMS = {"==": "=", "in": "=", "<>": "!=", "not in": "!="}
_LISTED = re.compile(r"""\s*+("[^"]*+"|'[^']*+'|[^,]++)\s*+(?:,|$)""")
_MAX_SIGNS_IN_NAME = 8


class Condition(NamedTuple):
    """With `=` a row has one of the values, and with `!=` none. Other signs have one value."""

    column: str
    sign: str
    values: tuple[str, ...]


def conditions(written: str, names: Sequence[str]) -> list[Condition]:
    """What a filter asks of the columns with these names.

    >>> conditions("age >= 18 and town in (Ely, 'Rye, Sussex')", ["Age", "Town"])
    ... # doctest: +NORMALIZE_WHITESPACE
    [Condition(column='Age', sign='>=', values=('18',)),
     Condition(column='Town', sign='=', values=('Ely', 'Rye, Sussex'))]
    """
    if len(written) > MAX_FILTER_LENGTH:
        raise TaskError(f"A filter has at most {MAX_FILTER_LENGTH:,} characters.")
    pieces: list[str] = []
    for piece in re.split(r"(?i)(?= and )", unicodedata.normalize("NFC", written)):
        # "and" may as well stand in a value or in a name.
        if pieces and not (_SIGN.search(pieces[-1]) and _SIGN.search(piece)):
            pieces[-1] += piece
        else:
            pieces.append(piece[len(" and ") :] if pieces else piece)
    return [_condition(piece, names) for piece in pieces]


def _condition(written: str, names: Sequence[str]) -> Condition:
    signs = list(_SIGN.finditer(written))[:_MAX_SIGNS_IN_NAME]
    if not signs:
        raise TaskError(
            f"The filter {written[:80]!r} compares nothing. Write it as Country=France, "
            "Quantity>0, Country in (France, Spain) or Description~MUG."
        )
    for match in signs:
        if column := matching(names, _unquoted(written[: match.start()])):
            sign, rest = match[0].strip(), written[match.end() :].strip()
            alternative = re.search(r"(?i) or ([^<>=~!]{1,200})[<>=~!]", rest)
            if alternative and matching(names, alternative[1].strip()):
                raise TaskError("A filter has no 'or'. List values as Country in (A, B).")
            listed = _LISTED.findall(rest[1:].removesuffix(")")) if "in" in sign else [rest]
            return Condition(column, _SYNONYMS.get(sign, sign), tuple(map(_unquoted, listed)))
    raise TaskError(unknown("column", written[: signs[0].start()].strip(), names))


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text
