"""Changes and trends. No peer exists, so the yardstick is the itemset search in each period."""

from collections.abc import Callable
from typing import Any

from benchmarks.jobs import Job, Tool, data_file

# The goal, its periods, the support, and the default length of its patterns.
WORKLOADS = [
    ("changes", {"split": "2011-06-01"}, 0.01, 4),
    ("changes", {"split": "2011-06-01"}, 0.007, 4),
    ("changes", {"split": "2011-06-01"}, 0.005, 4),
    ("trends", {"period": "month"}, 0.025, 3),
    ("trends", {"period": "month"}, 0.015, 3),
]


def _retail() -> Any:
    import dmkit

    columns = {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"}
    return dmkit.read_log(data_file("online_retail.csv.gz"), time="InvoiceDate", **columns)


def _dmkit(goal: str, periods: dict[str, str], support: float) -> Tool:
    def prepare(scale: int) -> Callable[[], Any]:
        import dmkit

        mine, data = getattr(dmkit.mine, goal), _retail()
        return lambda: mine(data, min_support=support, **periods).to_polars()

    return Tool("dmkit", prepare)


def _searches(periods: dict[str, str], support: float, max_length: int) -> Tool:
    def prepare(scale: int) -> Callable[[], Any]:
        import numpy as np

        import dmkit

        data = _retail()
        times = data.about["time"].to_numpy()
        split = periods.get("split")
        keys = times >= np.datetime64(split) if split else times.astype("datetime64[M]")
        parts = [data.take(np.flatnonzero(keys == key)) for key in np.unique(keys)]
        settings = {"min_support": support, "max_length": max_length}
        return lambda: [dmkit.mine.itemsets(part, **settings).to_polars() for part in parts]

    return Tool("the searches beneath", prepare, answer=None)


JOBS = [
    Job(
        goal,
        f"online_retail at {support:.1%}",
        _dmkit(goal, periods, support),
        [_searches(periods, support, max_length)],
        goal=1 / 3,
    )
    for goal, periods, support, max_length in WORKLOADS
]
