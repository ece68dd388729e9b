"""Whole commands, each in a new process, against the time that three imports take."""

import os
import subprocess
import sys
import tempfile

from benchmarks.jobs import Job, Timed, Tool, data_file


def _process(name, arguments, is_first=False):
    def call():
        words = [data_file(word[1:]) if word.startswith("@") else word for word in arguments]
        with tempfile.TemporaryDirectory() as folder:
            variables = os.environ | ({"DMKIT_CACHE": folder} if is_first else {})
            command = [sys.executable, *words]
            subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)

    return Tool(name, lambda scale: call, answer=None)


def _dmkit(command, name="dmkit", is_first=False):
    return _process(name, ["-m", "dmkit", *command.split()], is_first)


_ALLOWANCE = Tool("an allowance of", lambda scale: lambda: Timed(20, None), answer=None)
_IMPORTS = _process("importing numba, polars and rdflib", ["-c", "import numba, polars, rdflib"])
_SMALL = "mine rules @groceries.csv --min-support 0.01 --min-confidence 0.5 -o rules.ttl"
_BARE = ("groceries.csv", "retail.dat", "chess.dat", "online_retail.csv.gz", "titanic.csv")

JOBS = [
    Job("command", "groceries at 1% to Turtle", _dmkit(_SMALL), [_IMPORTS], goal=1 / 2.5),
    Job("command", "the same, compiling", _dmkit(_SMALL, is_first=True), [_ALLOWANCE], goal=1),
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
