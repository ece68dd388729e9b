"""Where the jobs of a step are done: on this machine's threads."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import ExitStack
from typing import Any

import numpy as np

from dmkit.model.errors import TaskError
from dmkit.model.threads import cores, pool

MAX_THREADS = 1024
_QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.1


class Workers:
    """Does each job in place. That is what any workers become inside a job of another process.

    `size` jobs, and `branches` branches of a workflow, can run at a time.
    """

    size = branches = 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, ()

    def map(
        self, function: Callable[[Any], Any], jobs: Sequence[Any], label: str, stop: np.ndarray
    ) -> list[Any]:
        return [function(job) for job in jobs]


class Threads(Workers):
    """As many as asked for, or as DMKIT_THREADS says, or one for each core."""

    def __init__(self, size: int | None = None) -> None:
        wanted = os.environ.get("DMKIT_THREADS") or cores() if size is None else size
        if not str(wanted).isdecimal() or not 1 <= int(wanted) <= MAX_THREADS:
            raise TaskError(
                f"threads must be a whole number from 1 to {MAX_THREADS}, not {wanted}."
            )
        self.size = int(wanted)

    def map(
        self, function: Callable[[Any], Any], jobs: Sequence[Any], label: str, stop: np.ndarray
    ) -> list[Any]:
        if (executor := pool(self.size)) is None:
            return [function(job) for job in jobs]
        return gathered([executor.submit(function, job) for job in jobs], label)


def gathered(
    futures: list[Future[Any]], label: str, watch: Callable[[], None] | None = None
) -> list[Any]:
    """The results in order. The caller only waits, so it is free to answer Ctrl-C."""
    try:
        for done in _with_progress(futures, label):
            for future in done:
                future.result()
            if watch:
                watch()
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _with_progress(futures: list[Future[Any]], label: str) -> Iterator[set[Future[Any]]]:
    done, pending = wait(futures, _QUIET_SECONDS, FIRST_EXCEPTION)
    yield done
    if not pending:
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    is_watched = console.is_jupyter or (sys.stderr is not None and sys.stderr.isatty())
    with ExitStack() as stack:
        progress = Progress(console=console, transient=True, redirect_stdout=False)
        if is_watched and threading.current_thread() is threading.main_thread():
            stack.enter_context(progress)
        bar = progress.add_task(label, total=len(futures) if len(futures) > 1 else None)
        while pending:
            progress.update(bar, completed=len(futures) - len(pending))
            done, pending = wait(pending, _TICK_SECONDS, FIRST_EXCEPTION)
            yield done
