"""What a user asks for."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Task:
    """An algorithm or a goal, with settings and named inputs.

    The main input is `data`. An input is a path, an object in memory, a data set, an earlier
    run or another Task. A list of values for a setting is a sweep. `name` labels a branch.

    >>> Task(goal="rules", inputs={"data": "shop.csv"}, settings={"min_support": 0.01}).goal
    'rules'
    """

    algorithm: str | None = None
    goal: str | None = None
    inputs: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    name: str = field(default="", compare=False)

    def workflow(self) -> list["Task"]:
        """The tasks that this one builds on, each once and after its inputs, and last itself."""
        found: dict[int, Task] = {}

        def visit(value: Any) -> None:
            if isinstance(value, Task) and id(value) not in found:
                for each in value.inputs.values():
                    visit(each)
                found[id(value)] = value

        visit(self)
        return list(found.values())

    def paths(self) -> Iterator[str | os.PathLike[str]]:
        """The files that the workflow reads."""
        given = (value for task in self.workflow() for value in task.inputs.values())
        return (value for value in given if isinstance(value, str | os.PathLike))
