"""Does the steps of a record again, as they were done. Nothing is planned or chosen anew."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.products import Product
from dmkit.model.datasets import Dataset
from dmkit.model.errors import DataError
from dmkit.model.record import Record
from dmkit.model.source import Source
from dmkit.model.step import Step


def replayed(dispatcher: Dispatcher, record: Record, data: Sequence[Any]) -> Record:
    """`data` is read in place of the record's own data sets, which serve where it has none."""
    products = _products(dispatcher, record, data, record.step.history())
    again = dispatcher.finished(products[record.step.id])
    # Which measures a result has unasked is a default like any other.
    columns = record.patterns.frame.columns
    if {*columns} < {*again.patterns.frame.columns}:
        return replace(again, patterns=again.patterns.with_frame(again.patterns.frame[columns]))
    return again


def with_data(dispatcher: Dispatcher, record: Record, data: Sequence[Any]) -> Record:
    """The same record, with its data sets made again from its sources."""
    steps = [step for step in record.step.history() if step.output.digest]
    needed = {each.id: each for step in steps for each in step.history()}
    products, datasets = _products(dispatcher, record, data, needed.values()), {}
    for step in steps:
        made = products[step.id].value
        if not isinstance(made, Dataset) or made.digest != step.output.digest:
            raise DataError(f"That is not the data of run {record.step.id[:8]}: {_wanted(step)}.")
        datasets[made.digest] = made.made_by(step)
    return replace(record, datasets=datasets)


def _products(
    dispatcher: Dispatcher, record: Record, data: Sequence[Any], steps: Iterable[Step]
) -> dict[str, Product]:
    given = _assigned(
        record, [each if isinstance(each, Dataset) else Source(each) for each in data]
    )
    shared = dispatcher.catalog.run_parameters.keys() & record.step.all_settings.keys()
    seed = {name: record.step.all_settings[name] for name in shared - {"measures", "via"}}
    products: dict[str, Product] = {}
    for step in steps:
        source, digest = given.get(step.id), step.output.digest or ""
        if step.inputs:
            inputs = {port: products[each.id] for port, each in step.ports()}
            products[step.id] = dispatcher.repeat(step, inputs, seed)
        elif isinstance(source, Source):
            products[step.id] = dispatcher.repeat(step, {"data": source}, seed)
        elif source is not None:
            products[step.id] = dispatcher.given(source)  # type: ignore[assignment]
        elif digest in record.datasets:
            products[step.id] = Product(
                step, record.datasets[digest], {digest: record.datasets[digest]}
            )
        else:
            raise DataError(
                f"The data of run {record.step.id[:8]} is not at hand: {_wanted(step)}. "
                "Give it with --data, or in Python with data=."
            )
    return products


def _assigned(record: Record, given: list[Any]) -> dict[str, Any]:
    """By reading step: a source with its content, or else with its name, or else the next one."""
    readings = [step for step in record.step.history() if not step.inputs]
    readings.sort(key=lambda step: step.output.digest in record.datasets)
    found: dict[str, Any] = {}
    for fits in (_has_content, _has_name):
        for step in (step for step in readings if step.id not in found):
            if fitting := [each for each in given if fits(step, each)]:
                found[step.id] = fitting[0]
    spare = [each for each in given if each not in found.values()]
    open_steps = [step.id for step in readings if step.id not in found]
    if len(spare) > len(open_steps):
        raise DataError(f"That is more data than run {record.step.id[:8]} read.")
    return found | dict(zip(open_steps, spare, strict=False))


def _has_content(step: Step, given: Source | Dataset) -> bool:
    if isinstance(given, Dataset):
        return given.digest == step.output.digest
    checksums = [file.sha256 for file in step.files]
    return bool(checksums) and checksums == [file.sha256 for file in given.files]


def _has_name(step: Step, given: Source | Dataset) -> bool:
    path = given.path if isinstance(given, Source) else None
    return path is not None and [file.name for file in step.files] == [path.name]


def _wanted(step: Step) -> str:
    *_, reading = step.chain()
    files = ", ".join(
        f"{file.name} with the SHA-256 checksum {file.sha256}" for file in reading.files[:3]
    )
    return f"it read {files or f'{reading.output.size:,} rows from memory'}"
