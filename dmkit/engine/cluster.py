"""Where the jobs of a step are done: on the workers of a Dask cluster."""

import logging
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from dmkit.catalog.catalog import load
from dmkit.engine.workers import Workers, gathered
from dmkit.model.errors import ClusterError
from dmkit.model.version import VERSION

try:
    import dask
    import distributed

    from dmkit.engine.parcels import Parcel
except ImportError:
    raise ClusterError("A cluster needs Dask. Install dmkit with its extra: dmkit[dask].") from None

CONNECT_SECONDS = 10
WORKER_SECONDS = 60

_stops: WeakValueDictionary[str, np.ndarray] = WeakValueDictionary()


@contextmanager
def connected(client: Any) -> Iterator["Cluster"]:
    """The workers of the caller's Dask client, or of the scheduler at an address."""
    with ExitStack() as stack:
        if not isinstance(client, distributed.Client):
            # Our own client would log a traceback for a loss that is raised as a ClusterError.
            log = logging.getLogger("distributed.client")
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
            client = stack.enter_context(_connect(client))
        cluster = Cluster(client)
        stack.callback(cluster.close)
        yield cluster


def _connect(address: Any) -> Any:
    if not (isinstance(address, str) and address) and not hasattr(address, "scheduler_address"):
        raise ClusterError(f"A client is a Dask Client or a scheduler's address, not {address!r}.")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


class Cluster(Workers):
    """The scheduler holds each job until it is done, so a lost worker costs only its time."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._is_closed = False
        self._waiting: dict[str, list[Future[Any]]] = {}
        self._await_worker()
        self.size = self.branches = max(1, sum(client.nthreads().values()))
        try:
            editions = client.run(_edition)
        except Exception as error:
            raise ClusterError(f"The scheduler and each worker need dmkit: {error!r}") from None
        for worker, edition in editions.items():
            if edition != _edition():
                raise ClusterError(f"The worker {worker} has {edition}; here is {_edition()}.")

    def map(
        self, function: Callable[[Any], Any], jobs: Sequence[Any], label: str, stop: np.ndarray
    ) -> list[Any]:
        token = os.urandom(16).hex()
        results = self._waiting[token] = [Future() for _ in jobs]
        running: list[Any] = []
        try:
            if self._is_closed:
                raise ClusterError("The run was stopped.")
            running = self._submit(token, label, Parcel((function, stop)), jobs)
            for each, result in zip(running, results, strict=True):
                each.add_done_callback(partial(_deliver, result))
            return gathered(results, label, self._await_worker)
        except BaseException as error:
            with suppress(Exception):
                self._client.cancel(running)
                self._client.run(_halt, token, on_error="ignore")
            if isinstance(error, distributed.KilledWorker):
                raise ClusterError(
                    f"A job of {label} killed each worker that took it. If they ran out of "
                    "memory, raise their limit or lower their threads."
                ) from None
            if isinstance(error, distributed.CancelledError):
                raise ClusterError(f"The cluster gave up {label}: {error}") from None
            raise
        finally:
            del self._waiting[token]

    def close(self) -> None:
        """End the jobs that other threads wait for, as after Ctrl-C."""
        self._is_closed = True
        for results in list(self._waiting.values()):
            for result in results:
                with suppress(Exception):
                    result.set_exception(ClusterError("The run was stopped."))

    def _submit(self, token: str, label: str, shared: Parcel, jobs: Sequence[Any]) -> list[Any]:
        """One graph, so that the scheduler reads partitions no faster than they are used."""
        name = "-".join(label.split())
        once = dask.delayed(_held)(shared, dask_key_name=f"arrays-{token}")
        calls = [
            dask.delayed(_perform)(token, once, job, *job.needs, dask_key_name=f"{name}-{token}{i}")
            for i, job in enumerate(map(Parcel, jobs))
        ]
        with warnings.catch_warnings():
            # Data that is scattered, as Dask would advise, is gone when its worker is.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.compute(calls, optimize_graph=False)

    def _await_worker(self) -> None:
        try:
            if not self._client.nthreads():
                self._client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise ClusterError(
                f"The Dask scheduler has had no worker for {WORKER_SECONDS} s. "
                "Start one with `dask worker ADDRESS`."
            ) from None
        except Exception as error:
            raise ClusterError(f"The Dask scheduler does not answer: {error!r}") from None


def _deliver(result: Future[Any], done: Any) -> None:
    with suppress(Exception):  # It may have been given up.
        try:
            result.set_result(done.result().opened())
        except BaseException as error:
            result.set_exception(error)


def _edition() -> str:
    return ", ".join([f"dmkit {VERSION}", *(each.release for each in load().plugins)])


def _held(parcel: Parcel) -> Parcel:
    return parcel


def _perform(token: str, shared: Parcel, job: Parcel, *computed: Any) -> Parcel:
    function, _stops[token] = shared.opened()
    return Parcel(function(job.opened(computed)))


def _halt(token: str) -> None:
    if (stop := _stops.get(token)) is not None:
        stop[0] = 1
