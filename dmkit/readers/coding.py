"""From columns of cells to a frame: text is coded, and what stands for missing is null."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from dmkit.model.contract import Context
from dmkit.readers.numbers import parsed
from dmkit.readers.values import nominals

Coding = Callable[[pl.Series, Sequence[str]], pl.Series]

_CELLS_A_BATCH = 16_384


def coded(
    context: Context, columns: list[pl.Series], missing: Sequence[str], of_text: Coding
) -> pl.DataFrame:
    """Short columns of text are coded in batches: one by one, the calls would take the time."""

    def code(batch: list[pl.Series]) -> list[pl.Series]:
        return nominals(batch, missing) if len(batch) > 1 else [of_text(batch[0], missing)]

    texts = [
        each for each in columns if each.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null)
    ]
    size = _CELLS_A_BATCH // (len(columns[0]) + 1) + 1
    batches = [texts[start : start + size] for start in range(0, len(texts), size)]
    # Not context.map: its workers may be other processes, and these jobs are brief.
    with ThreadPoolExecutor(min(context.workers, pl.thread_pool_size())) as threads:
        done = {each.name: each for batch in threads.map(code, batches) for each in batch}
    return pl.DataFrame([done[c.name] if c.name in done else _present(c, missing) for c in columns])


def _present(column: pl.Series, missing: Sequence[str]) -> pl.Series:
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype.is_numeric() and missing:
        codes = parsed(pl.Series(missing), ".").drop_nulls().to_list()
        return column.set(column.cast(pl.Float64).is_in(codes), None)
    return column
