"""Dissociations and substitutes. No peer exists, so the yardstick is the itemset search beneath.

They may take ten times as long as that search, plus the time for their output. That is taken to
be the time to write the result as Parquet, so the yardstick has a tenth of it.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

from benchmarks.jobs import Job, Timed, Tool, data_file

SEARCHES = 10
WORKLOADS: list[tuple[str, str, dict[str, float]]] = [
    ("substitutes", "groceries.csv", {"min_support": 0.01}),
    ("substitutes", "retail.dat", {"min_count": 45}),
    ("substitutes", "online_retail.csv.gz", {"min_support": 0.01}),
    ("dissociations", "groceries.csv", {"min_support": 0.01}),
    ("dissociations", "online_retail.csv.gz", {"min_support": 0.01}),
]


def _read(name: str) -> Any:
    import dmkit

    read = dmkit.read_log if name.startswith("online_retail") else dmkit.read_baskets
    return read(data_file(name))


def _dmkit(goal: str, name: str, support: dict[str, float]) -> Tool:
    def prepare(scale: int) -> Callable[[], Any]:
        import dmkit

        mine, data = getattr(dmkit.mine, goal), _read(name)
        return lambda: mine(data, **support).to_polars()

    return Tool("dmkit", prepare)


def _yardstick(goal: str, name: str, support: dict[str, float]) -> Tool:
    def prepare(scale: int) -> Callable[[], Any]:
        import dmkit

        data = _read(name)
        run = getattr(dmkit.mine, goal)(data, **support)

        def call() -> Timed:
            with tempfile.TemporaryDirectory() as folder:
                started = perf_counter()
                itemsets = dmkit.mine.itemsets(data, **support).to_polars()
                searched = perf_counter()
                run.write(Path(folder, "output.parquet"))
                return Timed(searched - started + (perf_counter() - searched) / SEARCHES, itemsets)

        return call

    return Tool("the search beneath, and the output", prepare, answer=None)


JOBS = [
    Job(
        goal,
        f"{name.partition('.')[0]} at {min(support.values())}",
        _dmkit(goal, name, support),
        [_yardstick(goal, name, support)],
        goal=1 / SEARCHES,
    )
    for goal, name, support in WORKLOADS
]
