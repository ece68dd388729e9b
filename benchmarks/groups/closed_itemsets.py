"""Closed and maximal itemsets."""

from benchmarks.baskets import dmkit, pyfim
from benchmarks.jobs import Job

_WORKLOADS = [
    ("chess", 1598, {"closed": 369_450, "maximal": 11_463}),
    ("retail", 9, {"closed": 189_077, "maximal": 75_200}),
    ("T10I4D100K", 10, {"closed": 283_397, "maximal": 127_264}),
    ("groceries", 3, {"closed": 104_832, "maximal": 42_611}),
]

JOBS = [
    Job(
        f"{kind} itemsets",
        f"{name}@{count}",
        dmkit("itemsets", name, count, kind=kind),
        [pyfim(algorithm, name, count, target=kind[0]) for algorithm in ("fpgrowth", "eclat")],
        goal=2,
        answer=answers[kind],
        memory_goal=0.5,
        scales=True,
    )
    for kind in ("closed", "maximal")
    for name, count, answers in _WORKLOADS
]
