"""Whole commands on a store of 1,000 runs against one of 10, and the cost of recording a run."""

import os
import subprocess
import sys
import tempfile

from benchmarks.jobs import Job, Tool, data_file

_QUERY = "SELECT (MAX(?x) AS ?lift) { ?p rdfs:label 'curd => whole milk' ; ^dm:pattern/dm:lift ?x }"
_MILLION = ["--min-count=3", "--min-confidence=0.3", "--max-consequent=none"]


def fill(path, size):
    """Runs at two supports, so that half of them miss the rule that `why` asks for."""
    from dataclasses import replace

    import dmkit

    data, store = dmkit.read_baskets(data_file("groceries.csv")), dmkit.Store(path)
    runs = [dmkit.mine.rules(data, min_support=s, min_confidence=0.3) for s in (0.02, 0.03)]
    for place in range(size):
        record = runs[place % 2].record
        step = replace(record.step, id=os.urandom(16).hex())
        store.add(dmkit.Run(replace(record, step=step)))


def _dmkit(folder, arguments):
    command = [sys.executable, "-m", "dmkit", *map(str, arguments), "--store", folder]
    return subprocess.run(command, capture_output=True, check=True)


def _on(size, *arguments):
    def prepare(scale):
        folder = tempfile.TemporaryDirectory()
        fill(folder.name, size)
        _dmkit(folder.name, arguments)
        return lambda: _dmkit(folder.name, arguments)

    return Tool(f"{size:,} runs", prepare, answer=None)


def _mining(name, *more):
    def mine():
        with tempfile.TemporaryDirectory() as folder:
            _dmkit(folder, ["mine", "rules", data_file("groceries.csv"), *_MILLION, *more])

    return Tool(name, lambda scale: mine, answer=None)


JOBS = [
    *(
        Job("store", f"{each[0]}, 1,000 runs", _on(1000, *each), [_on(10, *each)], goal=1 / 3)
        for each in (["runs"], ["why", "curd => whole milk"], ["query", _QUERY])
    ),
    Job(
        "store",
        "recording a million rules",
        _mining("dmkit"),
        [_mining("--no-store", "--no-store")],
        goal=1 / 2,
    ),
]
