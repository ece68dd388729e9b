"""Runs queries side by side, each in a process that is killed when it passes a limit."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from dmkit.api.store import Store
from dmkit.server.limits import Limits
from dmkit.server.media import Refusal
from dmkit.server.worker import Answer, Question

AT_ONCE = 8
_TICK_SECONDS = 0.02
_MEGABYTE = 1_000_000
_START = "import sys; sys.path[:] = sys.argv[1:]; from dmkit.server.worker import main; main()"


class Queries:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits = store, limits
        self._idle: list[subprocess.Popen[bytes]] = []
        self._places = threading.BoundedSemaphore(AT_ONCE)
        self._pipes = ThreadPoolExecutor(AT_ONCE)
        self._is_closed = False

    def answer(self, question: Question, is_abandoned: Callable[[], bool] = bool) -> Answer:
        """Blocks. Bringing the index up to date does not count against the query's time."""
        if not self._places.acquire(timeout=self._limits.timeout):
            raise Refusal(503, f"The server is busy with {AT_ONCE} other queries. Try again.")
        try:
            return self._store.with_index(partial(self._ask, question, is_abandoned))
        finally:
            self._places.release()

    def close(self) -> None:
        self._is_closed = True
        while self._idle:
            _end(self._idle.pop())

    def _ask(
        self, question: Question, is_abandoned: Callable[[], bool], folder: Path | None
    ) -> Any:
        worker, limits = self._worker(), self._limits
        job = folder, question, int(limits.max_result * _MEGABYTE), limits.timeout
        exchange = self._pipes.submit(_exchange, worker, job)
        try:
            reply = self._awaited(exchange, worker.pid, is_abandoned)
        except BaseException:
            _end(worker)
            raise
        # Memory that a worker keeps would count against its next query.
        if self._is_closed or _memory(worker.pid) > limits.max_memory / 4:
            _end(worker)
        else:
            self._idle.append(worker)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _worker(self) -> "subprocess.Popen[bytes]":
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _end(worker)
            return worker
        command = [sys.executable, "-c", _START, *map(os.fspath, sys.path)]
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere)

    def _awaited(
        self, exchange: Future[Any], process: int, is_abandoned: Callable[[], bool]
    ) -> Any:
        timeout, max_memory, _ = self._limits
        deadline = time.monotonic() + timeout
        while not wait([exchange], _TICK_SECONDS).done:
            if time.monotonic() > deadline:
                limit = f"time limit of {timeout:g} s (--timeout)"
                raise Refusal(504, f"The query was stopped at the {limit}.")
            if _memory(process) > max_memory:
                limit = f"memory limit of {max_memory:g} MB (--max-memory)"
                raise Refusal(507, f"The query was stopped at the {limit}.")
            if self._is_closed or is_abandoned():
                raise Refusal(503, "The query was cancelled.")
        if exchange.exception():
            raise Refusal(500, "The query's process ended. Is the query nested very deeply?")
        return exchange.result()


def _exchange(worker: Any, job: object) -> Any:
    pickle.dump(job, worker.stdin)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


def _memory(process: int) -> float:
    try:
        return psutil.Process(process).memory_info().rss / _MEGABYTE
    except psutil.Error:
        return 0


def _end(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), worker:
        worker.kill()
