"""What the commands that make or show a run print and write."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dmkit.api.store import Store
from dmkit.cli.terminal import say, table
from dmkit.export.files import writer_for
from dmkit.model.errors import StoreError, TaskError
from dmkit.model.task import Task

if TYPE_CHECKING:
    import polars as pl

    from dmkit.api.experiment import Experiment
    from dmkit.api.result import Run
    from dmkit.report.differences import Difference


def perform(
    task: Task | list[Task],
    *,
    output: Path | None,
    show: int,
    store: Store,
    no_store: bool,
    name: str | None = None,
    tags: tuple[str, ...] = (),
    **options: Any,
) -> None:
    """Run a task or several, then print, write and record the result."""
    from dmkit.api.experiment import Experiment, check_format
    from dmkit.api.running import run
    from dmkit.catalog.catalog import load
    from dmkit.engine.branches import variants

    tasks = task if isinstance(task, list) else [task]
    branches = len(variants(load(), tasks)) if output or name else 1
    if output:
        writer_for(output)
        refuse_to_overwrite(output, *(Path(path) for each in tasks for path in each.paths()))
        if branches > 1:
            check_format(output)
    if not no_store:
        store.check_labels(name, tags, branches)
    result = run(task, **options)
    if isinstance(result, Experiment):
        return _conclude(result, output, None if no_store else store, name, tags)
    deliver(result, output, show, store, no_store, name, tags)


def deliver(
    result: "Run",
    output: Path | None,
    show: int,
    store: Store,
    no_store: bool,
    name: str | None,
    tags: tuple[str, ...],
) -> None:
    # Each of the three is tried even if another fails, so that a long search is not lost.
    with ExitStack() as stack:
        stack.callback(print_best, result, 0 if output else show)
        if not no_store:
            stack.callback(
                lambda: say(f"Saved as run {store.add(result, name, tags)[:8]} in {store.path}.")
            )
        if output:
            stack.callback(write, result, output)
        tell_steps(result, say)


def _conclude(
    experiment: "Experiment", output: Path | None, store: Store | None, *labels: Any
) -> None:
    """A line for each branch. A failed one makes the command fail, once the others are kept."""
    from dmkit.report.summary import account

    def save(store: Store) -> None:
        store.add(experiment, *labels)
        say(f"Saved {experiment.extent} as experiment {experiment.id[:8]} in {store.path}.")

    with ExitStack() as stack:
        if store is not None:
            stack.callback(save, store)
        if output:
            stack.callback(write, experiment, output)
        for line in dict.fromkeys(
            line for run in experiment for line in account(run.record, run.catalog)
        ):
            say(line)
        rows = experiment.summary().select("branch", "run", "patterns").iter_rows()
        table(
            ["branch", "run", "patterns"],
            ((b, (run or "failed")[:8], size) for b, run, size in rows),
        )
    if experiment.failures:
        raise TaskError(f"Only {experiment.extent} succeeded.")


def write(result: "Run | Experiment", output: Path, **options: Any) -> None:
    result.write(output, **options)
    say(f"Wrote {result.extent} to {output}.")


def tell_steps(result: "Run", tell: Callable[[str], None]) -> None:
    from dmkit.report.summary import account

    for line in account(result.record, result.catalog):
        tell(line)


def print_best(result: "Run", size: int) -> None:
    from dmkit.report.summary import narrow, selection

    if not size or not len(result):
        return
    frame = narrow(result.record, result.catalog, size)
    table(frame.columns, frame.iter_rows())
    if len(result) > size:
        which = selection(result.record, result.catalog, size)
        say(f"{which} --show N prints more, -o FILE has all.")


def give_table(frame: "pl.DataFrame", what: str, output: Path | None, size: int) -> None:
    """Write a table, or print its first rows."""
    from dmkit.export.frames import without_lists, write_frame

    if output:
        write_frame(frame, output)
        return say(f"Wrote {len(frame):,} {what} to {output}.")
    if size and len(frame):
        table(frame.columns, without_lists(frame.head(size)).iter_rows(), whole_in_pipe=True)
    more = " --show N prints more, -o FILE has all." * (len(frame) > size)
    say(f"{len(frame):,} {what}.{more}")


def print_changes(difference: "Difference", size: int) -> None:
    """The first patterns of each kind of change, with their counts."""
    if difference.same_result or not size:
        return
    frame = difference.patterns
    groups = frame.partition_by("change")
    figures = [name for name in frame.columns if name.startswith(("count_", "confidence_"))][:4]
    shown = (each.head(-(-size // len(groups))) for each in groups)
    if rows := [row for each in shown for row in each.select("pattern", "change", *figures).rows()]:
        table(["pattern", "change", *figures], rows)
    if len(rows) < len(frame):
        say(f"These are {len(rows):,} of {len(frame):,} that differ. --show N prints more.")


def refuse_to_overwrite(output: Path, *inputs: Path) -> None:
    for each in inputs:
        if output.exists() and each.exists() and output.samefile(each):
            raise StoreError(f"{output} is an input of this run. Write to another file.")
