"""What a user asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Task:
    """An algorithm or a goal, with settings and named inputs.

    The main input is `data`. An input is a path, an object in memory, a data set, an earlier
    run or another Task.

    >>> Task(goal="rules", inputs={"data": "shop.csv"}, settings={"min_support": 0.01}).goal
    'rules'
    """

    algorithm: str | None = None
    goal: str | None = None
    inputs: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
