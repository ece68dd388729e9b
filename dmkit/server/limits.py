"""What one query may use. The command's help reads this without the server's libraries."""

from typing import NamedTuple


class Limits(NamedTuple):
    """Seconds, and megabytes of memory and of answer."""

    timeout: float = 60
    max_memory: float = 2000
    max_result: float = 256
