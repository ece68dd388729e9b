"""The other itemset miners, each against pyfim's algorithm of the same kind."""

from benchmarks.baskets import dmkit, pyfim
from benchmarks.groups.itemsets import WORKLOADS
from benchmarks.jobs import Job

_PEERS = {
    "apriori": ("apriori", {}),
    "declat": ("eclat", {"algo": "d"}),
    "fp_growth": ("fpgrowth", {}),
}

JOBS = [
    Job(
        miner.replace("_", "-"),
        f"{name}@{count}",
        dmkit(miner, name, count),
        [pyfim(peer, name, count, **options)],
        goal=1,
        answer=answer,
    )
    for miner, (peer, options) in _PEERS.items()
    for name, count, answer in WORKLOADS
]
