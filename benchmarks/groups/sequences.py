"""Sequential patterns."""

from collections.abc import Callable
from typing import Any

from benchmarks.baskets import MINERS
from benchmarks.jobs import Job, Tool, data_file

WORKLOADS = [("SIGN", 73, 110_417), ("LEVIATHAN", 59, 167_189), ("LEVIATHAN", 292, 3_698)]


def _lists(name: str, scale: int) -> list[list[int]]:
    lines = data_file(f"{name}.spmf").read_text().splitlines()
    return [[item for item in map(int, line.split()) if item >= 0] for line in lines] * scale


def _dmkit(name: str, count: int) -> Tool:
    def call_on(lists: list[list[int]], min_count: int) -> Callable[[], Any]:
        import dmkit

        data = dmkit.read_sequences(lists)
        return lambda: dmkit.mine.prefixspan(data, min_count=min_count).to_polars()

    return Tool(
        "dmkit",
        lambda scale: call_on(_lists(name, scale), count * scale),
        warm=lambda: call_on([[1, 2]], 1)(),
    )


def _rusket(name: str, count: int) -> Tool:
    def prepare(scale: int) -> Callable[[], Any]:
        import rusket

        lists = _lists(name, scale)
        return lambda: rusket.PrefixSpan(lists, count * scale).mine()

    return Tool("rusket", prepare, MINERS)


JOBS = [
    Job(
        "sequences",
        f"{name}@{count}",
        _dmkit(name, count),
        [_rusket(name, count)],
        goal=5,
        answer=answer,
        memory_goal=0.5,
        scales=True,
    )
    for name, count, answer in WORKLOADS
]
