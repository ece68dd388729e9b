"""Tertius and PredictiveApriori against Weka 3.6, whose jar DMKIT_WEKA may name."""

import os
import subprocess
from pathlib import Path

from benchmarks.jobs import Job, Timed, Tool, data_file

_JAR = os.environ.get("DMKIT_WEKA", "/usr/share/java/weka.jar")


def _dmkit(algorithm, **settings):
    def prepare(scale):
        import dmkit

        data = dmkit.read_table(data_file("vote.arff"))
        return lambda: getattr(dmkit.mine, algorithm)(data, **settings).to_polars()

    return Tool("dmkit", prepare)


def _weka(algorithm, options):
    def call():
        source = Path(__file__).parents[1] / "TimeWeka.java"
        command = ["java", "-cp", _JAR, source, data_file("vote.arff"), algorithm, *options.split()]
        lines = subprocess.run(command, capture_output=True, check=True, text=True).stdout
        seconds, *rest = lines.splitlines()
        return Timed(float(seconds), [line for line in rest if "==>" in line])

    return Tool("Weka", lambda scale: call)


JOBS = [
    Job(
        "Tertius",
        "vote, 3 literals",
        _dmkit("tertius", max_length=3),
        [_weka("Tertius", "-L 3")],
        goal=20,
        answer=10,
    ),
    Job("Tertius", "vote, 4 literals", _dmkit("tertius"), [_weka("Tertius", "-L 4")], goal=20),
    Job(
        "PredictiveApriori",
        "vote, class rules, top 10",
        _dmkit("predictive_apriori", target="Class", top=10),
        [_weka("PredictiveApriori", "-A -N 10")],
        goal=20,
        answer=10,
    ),
]
