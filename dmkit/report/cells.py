"""Single values as people read them."""

import math
import re
from typing import Any

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def visible(text: str) -> str:
    """The text with each control character spelled out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def cell(value: Any) -> str:
    """A value for a table, where a fraction has about three significant digits."""
    if not isinstance(value, float):
        return "" if value is None else visible(str(value))
    if not math.isfinite(value) or value == 0:
        return f"{value:g}"
    return f"{value:.0f}" if 99.95 <= abs(value) < 1e7 else f"{value:#.3g}"
