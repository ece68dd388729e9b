"""Sets measurements against their goals, as Markdown."""

import math
import os
import platform
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from benchmarks.jobs import Job, Tool
from benchmarks.measuring import Measurement
from dmkit.model.version import VERSION

SCALE, SCALING_GOAL = 10, 12
COLUMNS = "Job", "Answer", "dmkit", "Compared with", "Ratio", "Goal", "Memory, MB", "10× the rows"
HEADER = f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|"


@dataclass(frozen=True)
class Outcome:
    """A measurement for each of a job's tools, and perhaps dmkit's on more rows."""

    job: Job
    measurements: list[Measurement]
    scaled: Measurement | None

    @property
    def fastest_peer(self) -> tuple[Tool, Measurement]:
        peers = zip(self.job.peers, self.measurements[1:], strict=True)
        return min(peers, key=lambda peer: peer[1].seconds)

    @property
    def ratio(self) -> float:
        return self.fastest_peer[1].seconds / self.measurements[0].seconds

    def disagreements(self) -> Iterator[str]:
        job = self.job
        right = self.measurements[0].answer if job.answer is None else job.answer
        for tool, each in zip((*job.tools, job.ours), (*self.measurements, self.scaled)):  # noqa: B905
            if each is None or each.answer is None or right is None:
                continue
            if not math.isclose(each.answer, right, rel_tol=tool.slack or 1e-12):
                yield f"{job.name}: {tool.name} answers {each.answer:,}, not {right:,}."

    def row(self) -> str:
        job, ours, (peer, theirs) = self.job, self.measurements[0], self.fastest_peer
        memory = scaling = ""
        is_wanted = job.memory_goal or job.shows_memory
        if is_wanted and ours.megabytes is not None and theirs.megabytes is not None:
            is_small = not job.memory_goal or ours.megabytes <= job.memory_goal * theirs.megabytes
            memory = _judged(f"{ours.megabytes:,.0f} against {theirs.megabytes:,.0f}", is_small)
        if self.scaled:
            growth = self.scaled.seconds / ours.seconds
            scaling = _judged(_times(growth), growth <= SCALING_GOAL)
            scaling += "" if self.scaled.megabytes is None else f", {self.scaled.megabytes:,.0f} MB"
        ratio, goal = _times(self.ratio), _times(job.goal)
        if job.goal < 1:
            ratio, goal = f"{_times(1 / self.ratio)} as long", f"at most {_times(1 / job.goal)}"
        return _row(
            job.name,
            "" if ours.answer is None else f"{round(ours.answer, 6):,}",
            f"{ours.seconds:.3g} s",
            f"{peer.name} {theirs.seconds:.3g} s",
            _judged(ratio, self.ratio >= job.goal),
            goal,
            memory,
            scaling,
        )


def mean_row(series: list[Outcome]) -> str | None:
    job, mean = series[0].job, geometric_mean(each.ratio for each in series)
    if job.mean_goal is None or len(series) < 2:
        return None
    ratio = _judged(_times(mean), mean >= job.mean_goal)
    return _row(f"{job.series}: geometric mean", "", "", "", ratio, _times(job.mean_goal), "", "")


def setting(jobs: Iterable[Job]) -> str:
    """The hardware and the versions."""
    environments = {tool.environment for job in jobs for tool in job.peers if tool.environment}
    pins = {pin for each in environments for pin in each.requirements + each.without_dependencies}
    versions = [
        f"Python {platform.python_version()}",
        f"dmkit {VERSION}",
        *(f"{name} {version(name)}" for name in ("numba", "polars")),
        *sorted(pin.replace("==", " ") for pin in pins if "==" in pin),
    ]
    return f"{_processor()}, {os.cpu_count()} cores, {platform.system()}. {', '.join(versions)}."


def _processor() -> str:
    path = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", path.read_text()) if path.exists() else []
    return names[0] if names else platform.processor() or platform.machine()


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"


def _judged(text: str, is_met: bool) -> str:
    return text if is_met else f"{text} (short)"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
