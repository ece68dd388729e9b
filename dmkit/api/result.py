"""A finished run, as Python users see it."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from dmkit.catalog.borrowed import catalog_of
from dmkit.catalog.catalog import Catalog
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.workers import Threads
from dmkit.model.datasets import Dataset
from dmkit.model.record import Record
from dmkit.model.step import NEW_DATA
from dmkit.model.task import Task
from dmkit.report.ranking import best

if TYPE_CHECKING:
    import rdflib


class Run:
    """Patterns with their provenance."""

    def __init__(self, record: Record) -> None:
        self.record = record

    def __len__(self) -> int:
        return len(self.record.patterns)

    def __repr__(self) -> str:
        heading = f"<dmkit run {self.id[:8]}: {self.extent} by {self.algorithm}>"
        return "\n".join([heading, *self.notes])

    def _repr_html_(self) -> str:
        from dmkit.report.html import notebook

        return notebook(self.record, self.catalog)

    @property
    def extent(self) -> str:
        return f"{len(self):,} {self.catalog.kinds[self.record.pattern_type].label}"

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
        return {k: v for step in self.record.step.counters() for k, v in step.evaluations.items()}

    def to_polars(self) -> pl.DataFrame:
        return self.record.patterns.frame.clone()

    def to_pandas(self) -> Any:
        """A pandas frame, with each set of items as a list of strings."""
        import pandas

        return pandas.DataFrame(self.to_polars().to_dict(as_series=False))

    def best(self, size: int = 20) -> pl.DataFrame:
        """The leading patterns: by the algorithm's measure, unless they are in order already."""
        return best(self.record, self.catalog, size)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a file in the format that its extension names. A failure leaves no part of it."""
        from dmkit.export.files import write

        write(self.record, self.catalog, path)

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
        data = data.record if isinstance(data, Run) else data
        task = Task(algorithm="recount", inputs={"data": self.record, NEW_DATA: data})
        return Run(Dispatcher(self.catalog, Threads()).record(task))

    def predict(self, table: Any) -> pl.DataFrame:
        """A classifier's class for each row, with probabilities and the rules that fired."""
        if not isinstance(table, Dataset):
            table = Dispatcher(self.catalog, Threads()).read_like(self.record.step, table).value
        return self._operation("predict")(self.record, table)

    def recommend(self, basket: Any, **options: Any) -> pl.DataFrame:
        """The items that the rules suggest for a basket, or for each of many, with their rules."""
        return self._operation("recommend")(self.record, basket, **options)

    def _operation(self, name: str) -> Any:
        algorithms = (step.algorithm_iri for step in self.record.step.makers())
        return self.catalog.operation(name, self.record.pattern_type, algorithms)
