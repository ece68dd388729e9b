"""What a step made, with its provenance."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from dmkit.catalog.catalog import Catalog
from dmkit.catalog.terms import Algorithm
from dmkit.engine.chains import traits
from dmkit.engine.context import StepContext
from dmkit.model.datasets import Dataset
from dmkit.model.errors import DataError, TaskError
from dmkit.model.patterns import Patterns
from dmkit.model.source import Source
from dmkit.model.step import Output, Step, now
from dmkit.model.version import VERSION, libraries


@dataclass(frozen=True)
class Product:
    """What a step made, with the data sets of its history by digest."""

    step: Step
    value: Dataset | Patterns
    datasets: Mapping[str, Dataset]

    @property
    def data(self) -> Dataset | None:
        return self.datasets.get(self.step.data_digest)

    @property
    def lineage(self) -> list[Dataset]:
        digests = (step.output.digest or "" for step in self.step.data_chain())
        return [self.datasets[each] for each in digests if each in self.datasets]

    def kinds(self, catalog: Catalog) -> frozenset[str]:
        """Patterns have the traits of their data."""
        return self.step.output.kinds | traits(catalog, self.data.kinds if self.data else ())


def product_of(
    algorithm: Algorithm,
    settings: Mapping[str, Any],
    chosen: set[str],
    inputs: Mapping[str, Product | Source],
    context: StepContext,
    value: Dataset | Patterns,
    started: datetime,
) -> Product:
    earlier = {port: each for port, each in inputs.items() if isinstance(each, Product)}
    if isinstance(value, Patterns):
        output = Output(algorithm.produces or earlier["data"].step.output.kinds, len(value))
    elif len(value):
        output = Output(value.kinds, len(value), value.digest)
    else:
        raise DataError(" ".join(["The data has no rows.", *(note.text for note in context.notes)]))
    sources = (each for each in inputs.values() if isinstance(each, Source))
    files = tuple(file for each in sources for file in getattr(value, "files", None) or each.files)
    step = Step(
        id=os.urandom(16).hex(),
        algorithm=algorithm.name,
        algorithm_iri=algorithm.iri,
        implementation=algorithm.binding,
        version=VERSION,
        settings=settings,
        chosen=frozenset(chosen.intersection(settings)),
        inputs={port: each.step for port, each in earlier.items()},
        files=files,
        output=output,
        notes=tuple(context.notes),
        evaluations=context.evaluations,
        started=started,
        ended=now(),
        unset=frozenset(algorithm.uses).difference(settings),
        libraries=libraries() | dict([algorithm.plugin.split()] if algorithm.plugin else []),
    )
    datasets = {key: data for each in earlier.values() for key, data in each.datasets.items()}
    if isinstance(value, Dataset):
        value = datasets[value.digest] = value.made_by(step)
    return Product(step, value, datasets)


def as_read(product: Product) -> Product:
    """The data that a product started from."""
    *_, first = product.step.data_chain()
    digest = first.output.digest or ""
    if digest not in product.datasets:
        raise TaskError(f"The data of run {product.step.id[:8]} is not at hand.")
    return replace(product, step=first, value=product.datasets[digest])
