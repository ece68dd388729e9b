"""A finished run, as Python users see it."""

import os
from collections.abc import Iterable, Mapping, Set, Sized
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from dmkit.catalog.borrowed import catalog_of
from dmkit.catalog.catalog import Catalog, find
from dmkit.catalog.validation import checked
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.workers import Threads
from dmkit.model.datasets import Baskets, Dataset
from dmkit.model.errors import DataError, TaskError
from dmkit.model.items import Items
from dmkit.model.patterns import Patterns
from dmkit.model.ragged import as_objects
from dmkit.model.record import Record
from dmkit.model.step import NEW_DATA
from dmkit.model.task import Task
from dmkit.model.wording import counted
from dmkit.report.ranking import best

if TYPE_CHECKING:
    import rdflib

    from dmkit.api.explaining import Explanation
    from dmkit.api.replaying import Replay
    from dmkit.report.differences import Difference

_SHOWN = 10


class Run:
    """Patterns with their provenance."""

    def __init__(self, record: Record) -> None:
        self.record = record

    def __len__(self) -> int:
        return len(self.record.patterns)

    def __repr__(self) -> str:
        """What the command line prints: the account of the steps, and the best patterns."""
        from dmkit.report.plain import tabulated, wrapped
        from dmkit.report.summary import account, narrow, selection

        lines = [f"<dmkit run {self.id[:8]}: {self.extent} by {self.algorithm}>"]
        lines += map(wrapped, account(self.record, self.catalog))
        if len(self):
            frame = narrow(self.record, self.catalog, _SHOWN)
            heading, rows = tabulated(frame.columns, frame.iter_rows())
            lines += [heading, *rows]
        if len(self) > _SHOWN:
            lines.append(f"{selection(self.record, self.catalog, _SHOWN)} to_polars() has all.")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from dmkit.report.html import notebook

        return notebook(self.record, self.catalog)

    @property
    def extent(self) -> str:
        return counted(len(self), self.catalog.kinds[self.record.pattern_type].label)

    @cached_property
    def catalog(self) -> Catalog:
        return catalog_of(self.record)

    @property
    def id(self) -> str:
        return self.record.step.id

    @property
    def digest(self) -> str:
        """A hash of the patterns, their order and their figures."""
        return self.record.patterns.digest

    @property
    def algorithm(self) -> str:
        """The algorithm that found the patterns."""
        return self.record.step.makers()[0].algorithm

    @property
    def task(self) -> Task:
        """The task with every step named and every default filled in. It can be run again."""
        return self.record.task

    @property
    def settings(self) -> dict[str, Any]:
        """The settings of all steps, defaults and values chosen from the data included."""
        return self.record.step.all_settings

    @property
    def notes(self) -> list[str]:
        """What was dropped, which bounds were reached, and other remarks."""
        return [note.text for step in self.record.step.history() for note in step.notes]

    @property
    def evaluations(self) -> dict[str, float]:
        """Figures for the result as a whole, such as a classifier's accuracy."""
        return self.record.step.valid_evaluations

    def to_polars(self) -> pl.DataFrame:
        return self.record.patterns.frame.clone()

    def to_pandas(self) -> Any:
        """A pandas frame, with each set of items as a list of strings."""
        import pandas

        def converted(column: pl.Series) -> Any:
            return as_objects(column) if column.dtype.is_nested() else column.to_numpy()

        return pandas.DataFrame({column.name: converted(column) for column in self.to_polars()})

    def best(self, size: int = 20) -> pl.DataFrame:
        """The leading patterns: by the algorithm's measure, unless they are in order already."""
        return best(self.record, self.catalog, size)

    def write(self, path: str | os.PathLike[str], *, with_data: bool = False) -> None:
        """Write a file in the format that its extension names. A failure leaves no part of it.

        A .zip is an RO-Crate, which `with_data` also holds the encoded data.
        """
        from dmkit.export.files import write

        write(self.record, self.catalog, path, with_data)

    def send(self, url: str, graph: str | None = None) -> str:
        """Add the run to a graph of a Graph Store Protocol server, and return the address."""
        from dmkit.export.graph_store import send

        return send(self.record, self.catalog, url, graph)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Any:
        """The pictures that suit the patterns, as a matplotlib Figure.

        With a path, the figure is also saved, as .svg, .png or .pdf.
        """
        from dmkit.export.files import replacing
        from dmkit.report.drawing import figure, pictures

        drawn = figure(pictures(self.record, self.catalog))
        if path is not None:
            image = drawn.image(os.path.splitext(path)[1])  # noqa: PTH122
            with replacing(path) as file:
                file.write(image)
        return drawn

    def to_rdflib(self) -> "rdflib.Graph":
        import rdflib

        from dmkit.rdf.writing import turtle

        return rdflib.Graph().parse(data=b"".join(turtle(self.record, self.catalog)), format="ttl")

    def query(self, sparql: str | os.PathLike[str]) -> Any:
        """Ask this run and the ontology. See `Store.query`."""
        from dmkit.store.sparql import answer, in_memory

        return answer(in_memory(self.catalog, self.record), sparql)

    def evaluate(self, data: Any) -> "Run":
        """The same patterns, counted on other data, as a new run."""
        return self._on("recount", data)

    def apply(self, data: Any) -> "Run":
        """As `evaluate`, but a classifier is also applied to rows whose class is not known."""
        try:
            return self.evaluate(data)
        except DataError:
            if not self.can("predict"):
                raise
        return self._on("classify", data)

    def why(self, pattern: str) -> "Explanation":
        """A pattern's figures in this run, or its counts and the threshold that it missed."""
        from dmkit.api.explaining import explain

        return explain(self, pattern)

    def rows(self, pattern: str, exceptions: bool = False) -> pl.DataFrame:
        """The rows of the data that hold a pattern, or as `exceptions` only its antecedent."""
        from dmkit.api.explaining import rows

        return rows(self, pattern, exceptions)

    def replay(self, data: Any = None, threads: int | None = None) -> "Replay":
        """Run again from the record. `data` is what it read, or a tuple if it read several."""
        from dmkit.api.replaying import replay

        return replay(self, data, threads)

    def diff(self, other: "Run") -> "Difference":
        """How another run differs from this one."""
        from dmkit.report.differences import Difference

        if not isinstance(other, Run):
            raise TaskError("A run is compared with another Run, such as store[name].")
        return Difference(self.record, other.record)

    def predict(self, table: Any) -> pl.DataFrame:
        """A classifier's class for each row, with probabilities and the rules that fired."""
        if hasattr(table, "keys") and _is_one_row(table):
            table = [dict(table)]
        if not isinstance(table, Dataset):
            table = Dispatcher(self.catalog, Threads()).read_like(self.record.step, table).value
        return self.operation("predict")(self.record, table)

    def recommend(
        self, basket: Any, *, top: int | None = None, quality: str = "confidence"
    ) -> pl.DataFrame:
        """The `top` items that a basket lacks and the rules suggest, each with its best rule.

        A basket is a list of items. Many are a list of such lists, a data set, a frame or a file,
        and the column `basket` then has the position of each.
        """
        operation = self.operation("recommend")
        options = checked(self.catalog, {"top": top, "quality": quality})
        measure = find("measure", options.get("quality"), self.catalog.measures)
        if isinstance(basket, str) and basket in self.record.patterns.items.texts:
            basket = [basket]
        is_one = _is_one_row(basket)
        data = self._rows([basket] if is_one else basket)
        frame = operation(self.record, data, options["top"], measure.name, measure.sign)
        return frame.drop("basket") if is_one else frame

    def _rows(self, rows: Any) -> Dataset | Patterns:
        """Lists are baskets, whatever the run's own data was. All else is read as that was."""
        dispatcher = Dispatcher(self.catalog, Threads())
        if isinstance(rows, Dataset):
            return rows
        if not isinstance(rows, list | tuple) or isinstance(rows[0], Mapping):
            return dispatcher.read_like(self.record.step, rows).value
        if all(isinstance(row, Sized) and not len(row) for row in rows):  # No reader takes these.
            return Baskets.of(Items.of([]), np.empty(0, int), np.zeros(len(rows) + 1, int))
        reading = Task(
            algorithm="read-baskets", inputs={"data": rows}, settings={"layout": "baskets"}
        )
        return dispatcher.produce(reading).value

    def can(self, name: str) -> bool:
        with suppress(TaskError):
            return bool(self.operation(name))
        return False

    def operation(self, name: str) -> Any:
        """The function of the most specific dm:Operation of this name."""
        algorithms = (step.algorithm_iri for step in self.record.step.makers())
        return self.catalog.operation(name, self.record.pattern_type, algorithms)

    def _on(self, algorithm: str, data: Any) -> "Run":
        task = Task(algorithm=algorithm, inputs={"data": self.record, NEW_DATA: data})
        record = Dispatcher(self.catalog, Threads()).record(task)
        return Run(replace(record, borrowed=self.record.borrowed))


def _is_one_row(value: Any) -> bool:
    """Whether something holds plain values alone: the items of a basket, or a row by column."""
    is_flat = isinstance(value, list | tuple | Set | Mapping | pl.Series)
    if not is_flat and getattr(value, "ndim", None) != 1:
        return False
    cells = value.values() if isinstance(value, Mapping) else value
    return all(isinstance(cell, str) or not isinstance(cell, Iterable) for cell in cells)
