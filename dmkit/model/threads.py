"""This process's threads, for the searches and for short work on shared arrays."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_PREFIX = "dmkit-worker"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pool(size: int) -> ThreadPoolExecutor | None:
    """A pool of threads, or None on one of them: waiting for our own pool could never end."""
    is_inside = threading.current_thread().name.startswith(_PREFIX)
    return None if is_inside else _pool(size, os.getpid())


def side_by_side(
    function: Callable[[Job], Result], jobs: Sequence[Job], threads: int
) -> list[Result]:
    """Do short jobs that may write to shared arrays. Long work goes through `Context.map`."""
    threads = min(threads, cores())
    executor = pool(threads) if min(threads, len(jobs)) > 1 else None
    return list((executor.map if executor else map)(function, jobs))


@cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(size, _PREFIX)
