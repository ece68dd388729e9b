"""Whole commands, each in a new process, against the time that three imports take."""

import subprocess
import sys
import tempfile

from benchmarks.jobs import Job, Tool, data_file


def _process(name, arguments):
    def prepare(scale):
        folder = tempfile.TemporaryDirectory()
        words = [data_file(word[1:]) if word.startswith("@") else word for word in arguments]
        command = [sys.executable, *words]
        return lambda: subprocess.run(command, cwd=folder.name, capture_output=True, check=True)

    return Tool(name, prepare, answer=None)


def _dmkit(command, name="dmkit"):
    return _process(name, ["-m", "dmkit", *command.split()])


_IMPORTS = _process("importing numba, polars and rdflib", ["-c", "import numba, polars, rdflib"])
_SMALL = "mine rules @groceries.csv --min-support 0.01 --min-confidence 0.5 -o rules.ttl"
_BARE = ("groceries.csv", "retail.dat", "chess.dat", "online_retail.csv.gz", "titanic.csv")

JOBS = [
    Job("command", "groceries at 1% to Turtle", _dmkit(_SMALL), [_IMPORTS], goal=1 / 2.5),
    *(
        Job("command", each, _dmkit(each), [_IMPORTS], goal=1)
        for each in ("--help", "describe", "runs")
    ),
]
JOBS += [
    Job(
        "rules with no flags",
        name,
        _dmkit(f"mine rules @{name}"),
        [_dmkit(_SMALL, "the small command")],
        goal=1 / 3,
    )
    for name in _BARE
]
