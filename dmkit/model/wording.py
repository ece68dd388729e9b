"""Amounts in words."""

import re
from typing import SupportsInt


def counted(amount: SupportsInt, plural: str) -> str:
    """The amount with a phrase whose noun is its first word that ends in s.

    >>> counted(1, "title lines above the header"), counted(1200, "rules")
    ('1 title line above the header', '1,200 rules')
    """
    phrase = re.sub(r"(?<=\w)s\b", "", plural, count=1) if int(amount) == 1 else plural
    return f"{int(amount):,} {phrase}"
