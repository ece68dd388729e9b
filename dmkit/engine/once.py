"""Work that several branches may ask for."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any


class Once:
    """Does the work for each key once. Later callers, on any thread, get the same outcome."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Future[Any]] = {}

    def __call__(self, key: Hashable, work: Callable[[], Any]) -> Any:
        own: Future[Any] = Future()
        if (result := self._results.setdefault(key, own)) is own:
            try:
                own.set_result(work())
            except BaseException as error:
                own.set_exception(error)
        return result.result()


def anew(key: Hashable, work: Callable[[], Any]) -> Any:
    return work()
