"""Frequent itemsets."""

from benchmarks.baskets import dmkit, pyfim, rusket
from benchmarks.jobs import Job

WORKLOADS = [
    ("chess", 1598, 1_272_932),
    ("mushroom", 813, 574_431),
    ("retail", 9, 240_852),
    ("T10I4D100K", 10, 411_365),
    ("groceries", 3, 166_682),
]

JOBS = [
    Job(
        "itemsets",
        f"{name}@{count}",
        dmkit("itemsets", name, count),
        [rusket(name, count), pyfim("fpgrowth", name, count), pyfim("eclat", name, count)],
        goal=2,
        answer=answer,
        mean_goal=3,
        memory_goal=0.5,
        scales=True,
    )
    for name, count, answer in WORKLOADS
]
