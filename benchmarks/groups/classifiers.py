"""CBA, from a table to a list of rules."""

from collections.abc import Callable
from typing import Any

from benchmarks.groups.subgroups import dmkit
from benchmarks.jobs import Environment, Job, Tool, data_file

PYARC = Environment("pyarc", ("pyfim==6.28", "pandas", "scikit-learn"), ("pyarc==1.1.4",))


def pyarc(name: str, support: float, items: int) -> Tool:
    """Its rules differ from dmkit's where they tie, so their number is not compared."""

    def prepare(scale: int) -> Callable[[], Any]:
        import pandas
        import pyarc

        frame = pandas.read_csv(data_file(f"{name}.csv"), dtype=str)
        rows = pyarc.TransactionDB.from_DataFrame(frame, target="class")
        learner = pyarc.CBA(support=support, confidence=0.5, maxlen=items, algorithm="m1")
        return lambda: learner.fit(rows).clf.rules

    return Tool("pyarc", prepare, PYARC, answer=None)


JOBS = [
    Job(
        "CBA",
        f"{name}, {support:.0%}, {items} items",
        Tool("dmkit", dmkit("cba", name, target="class", min_support=support, max_length=items)),
        [pyarc(name, support, items)],
        goal=20,
        scales=True,
    )
    for name, support, items in [("credit-g-binned", 0.01, 4), ("adult-binned", 0.05, 3)]
]
