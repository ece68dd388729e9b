"""What the commands that make or show a run print and write."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dmkit.api.store import Store
from dmkit.cli.terminal import say, table
from dmkit.export.files import writer_for
from dmkit.model.errors import StoreError
from dmkit.model.task import Task

if TYPE_CHECKING:
    from dmkit.api.result import Run


def perform(
    task: Task, *, output: Path | None, show: int, store: Store, no_store: bool, **options: Any
) -> None:
    """Run a task, then print, write and record the result."""
    from dmkit.api.running import run

    if output:
        writer_for(output)
        refuse_to_overwrite(output, *_files(task))
    result = run(task, **options)
    # Each of the three is tried even if another fails, so that a long search is not lost.
    with ExitStack() as stack:
        stack.callback(print_best, result, 0 if output else show)
        if not no_store:
            stack.callback(lambda: say(f"Saved as run {store.add(result)[:8]} in {store.path}."))
        if output:
            stack.callback(write, result, output)
        tell_steps(result, say)


def write(result: "Run", output: Path) -> None:
    result.write(output)
    say(f"Wrote {result.extent} to {output}.")


def tell_steps(result: "Run", tell: Callable[[str], None]) -> None:
    from dmkit.report.summary import account

    for line in account(result.record, result.catalog):
        tell(line)


def print_best(result: "Run", size: int) -> None:
    from dmkit.report.ranking import ranked_by
    from dmkit.report.summary import narrow

    if not size or not len(result):
        return
    frame = narrow(result.record, result.catalog, size)
    table(frame.columns, frame.iter_rows())
    if len(result) > size:
        measure = ranked_by(result.record, result.catalog)
        which = f"best {size} by {measure}" if measure else f"first {size}"
        say(f"These are the {which} of {len(result):,}. --show N prints more, -o FILE has all.")


def refuse_to_overwrite(output: Path, *inputs: Path) -> None:
    for each in inputs:
        if output.exists() and each.exists() and output.samefile(each):
            raise StoreError(f"{output} is an input of this run. Write to another file.")


def _files(value: Any) -> Iterator[Path]:
    if isinstance(value, Task):
        for each in value.inputs.values():
            yield from _files(each)
    elif isinstance(value, str | os.PathLike):
        yield Path(value)
