"""Where the header stands among a file's first rows, and what the columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from dmkit.model.errors import DataError, unknown

MAX_COLUMNS = 100_000

_MAX_TITLE_ROWS = 30
_UNNAMED = re.compile(r"(Unnamed: \d+)?")
_BASKET = "invoice|order|transaction|trans|txn|tx|basket|receipt|bill|cart|session|visit|ticket"
_ITEM = "item|product|article|stock|good"
_NUMBER = "(id|no|nr|num|number|code|key)"
# For each role, patterns over names without case, spaces or punctuation. The best comes first.
_CONVENTIONS = {
    "basket": [f"({_BASKET}|sale|purchase){_NUMBER}|tid", _BASKET],
    "item": [
        f"({_ITEM}){_NUMBER}|sku|ean|upc|barcode",
        f"({_ITEM})s?",
        f"({_ITEM})(name|description)",
    ],
    "label": [f"({_ITEM})(name|description|title|label)|description|label", _ITEM],
    "quantity": ["(item|product|order)?(quantity|qty)(ordered|sold)?|units"],
    "time": [f"({_BASKET}|sale|purchase|event)?(datetime|timestamp|date)", f"({_BASKET})?time"],
    "customer": [f"(customer|cust|client|user|member|household|shopper){_NUMBER}?"],
}


def header_row(head: Sequence[Sequence[str]]) -> int:
    """The first row that is no title: one with much fewer cells than the rows beneath."""
    filled = [sum(map(bool, row)) for row in head]
    usual = median_high([count for count in filled[-len(filled) // 2 :] if count] or [1])
    for position, count in enumerate(filled[:_MAX_TITLE_ROWS]):
        row = head[position]
        is_comment = count and row[0].startswith(("# ", "// "))
        lacks_only_index = count and count == usual - 1 and not row[0]
        if lacks_only_index or (count > usual / 2 and not is_comment):
            return position
    return next((position for position, count in enumerate(filled) if count), 0)


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def distinct_names(cells: Sequence[str]) -> list[str]:
    """A column without a name gets its number, and a repeated name a suffix: age, age_2."""
    check_width(len(cells))
    written = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in cells]
    taken, uses = set(written), Counter[str]()
    names = []
    for position, name in enumerate(written, 1):
        stem = f"column{position}" if is_unnamed(name) else name
        uses[stem] += 1
        if uses[stem] > 1 or stem != name:
            name = stem
            while name in taken:
                uses[stem] += name != stem
                name = f"{stem}_{max(uses[stem], 2)}"
        taken.add(name)
        names.append(name)
    return names


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(f"The data has {columns:,} columns, and at most {MAX_COLUMNS:,} are read.")


def matching(names: Sequence[str], wanted: str) -> str | None:
    """The column that a name means: itself, or the only one that differs in case or spacing."""
    if wanted in names:
        return wanted
    near = [name for name in names if _folded(name) == _folded(wanted) != ""]
    return near[0] if len(near) == 1 else None


def column_named(names: Sequence[str], wanted: str) -> str:
    if (name := matching(names, wanted)) is None:
        raise DataError(unknown("column", wanted, names))
    return name


def conventional(names: Sequence[str], role: str) -> list[str]:
    """The columns whose names suggest a role, the likeliest first."""
    folded = {name: _folded(name) for name in names}
    patterns = map(re.compile, _CONVENTIONS[role])
    return [name for pattern in patterns for name in names if pattern.fullmatch(folded[name])]


def _folded(name: str) -> str:
    return re.sub(r"[\s_.#-]", "", unicodedata.normalize("NFC", name).casefold())
