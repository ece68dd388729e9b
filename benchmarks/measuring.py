"""Measures one tool on one job, in a process of its own. Peers run this module too."""

import contextlib
import ctypes
import gc
import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.jobs import Timed, Tool, jobs_of

_LEAST_CALLS, _MOST_CALLS = 3, 15
_ENOUGH_SECONDS = 0.5
_SLOW_SECONDS = 1.5


class Measurement(NamedTuple):
    seconds: float
    megabytes: float | None
    answer: float | None


def measure_apart(python: Path, group: str, job: int, tool: int, scale: int) -> Measurement:
    command = [str(python), "-m", __name__, group, str(job), str(tool), str(scale)]
    root = Path(__file__).parent.parent
    done = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, check=True)
    return Measurement(*json.loads(done.stdout.splitlines()[-1]))


def measure(tool: Tool, scale: int) -> Measurement:
    """The memory and the answer of a first call, and the median time of the calls after it.

    A slow call gains nothing from warming up, so the first one counts and is the only one.
    """
    if tool.warm:
        tool.warm()
    call = tool.prepare(scale)

    def timed() -> Timed:
        start = time.perf_counter()
        result = call()
        return result if isinstance(result, Timed) else Timed(time.perf_counter() - start, result)

    held = _reset_peak()
    seconds, result = timed()
    megabytes = None if held is None else _status("VmHWM") - held
    answer = tool.answer and tool.answer(result)
    del result
    times = [seconds] if seconds > _SLOW_SECONDS and tool.environment else []
    while _needs_more(times):
        times.append(timed().seconds)
    return Measurement(statistics.median(times), megabytes, answer)


def _needs_more(times: list[float]) -> bool:
    if len(times) < _LEAST_CALLS:
        return min(times, default=0) <= _SLOW_SECONDS
    return len(times) < _MOST_CALLS and sum(times) < _ENOUGH_SECONDS


def _reset_peak() -> float | None:
    """The megabytes held now, from which the peak starts again. Only Linux can tell."""
    gc.collect()
    with contextlib.suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        return _status("VmRSS")
    return None


def _status(field: str) -> float:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024


if __name__ == "__main__":
    group, job, tool, scale = sys.argv[1], *map(int, sys.argv[2:])
    print("\n" + json.dumps(measure(jobs_of(group)[job].tools[tool], scale), default=float))
