"""What a group of jobs is made of. Peers import this too, so it needs the standard library only."""

import importlib
import os
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import groups


@dataclass(frozen=True)
class Environment:
    """A virtual environment for peers, with pinned requirements."""

    name: str
    requirements: tuple[str, ...]
    without_dependencies: tuple[str, ...] = ()


class Timed(NamedTuple):
    """What a call returns when it times itself, say to leave out the start of a JVM."""

    seconds: float
    result: Any


@dataclass(frozen=True)
class Tool:
    """One way to do a job.

    `prepare(scale)` loads the input, with each row `scale` times, and returns the call to time.
    `answer` makes that call's result a number to compare, and may be off by the share `slack`;
    with None nothing is compared. `warm` finishes lazy imports, so that they do not count as the
    call's memory. Without an `environment` the tool runs in dmkit's own.
    """

    name: str
    prepare: Callable[[int], Callable[[], Any]]
    environment: Environment | None = None
    answer: Callable[[Any], float] | None = len
    slack: float = 0
    warm: Callable[[], Any] | None = None


@dataclass(frozen=True)
class Job:
    """A row of the table. `goal` is the least that the fastest peer's time over dmkit's may be.

    `answer` is the exact answer, where it is known. `memory_goal` is the most that dmkit's peak
    may be, as a share of that peer's; `shows_memory` prints the two without a goal. A job that
    `scales` is also run at ten times the rows.
    Jobs with the same `series` and a `mean_goal` get a row for their geometric mean.
    """

    series: str
    workload: str
    ours: Tool
    peers: Sequence[Tool]
    goal: float
    answer: float | None = None
    mean_goal: float | None = None
    memory_goal: float | None = None
    shows_memory: bool = False
    scales: bool = False

    @property
    def name(self) -> str:
        return f"{self.series}: {self.workload}"

    @property
    def tools(self) -> list[Tool]:
        return [self.ours, *self.peers]


def data_file(name: str) -> Path:
    return Path(os.environ["DMKIT_PUBLIC_DATA"], "data", name)


def group_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(groups.__path__)]


def jobs_of(group: str) -> list[Job]:
    return importlib.import_module(f"{groups.__name__}.{group}").JOBS
