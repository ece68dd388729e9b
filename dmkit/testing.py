"""The checks that an algorithm or a plug-in must pass. Each failure is an AssertionError."""

import random
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

from dmkit.api.result import Run
from dmkit.api.store import Store
from dmkit.catalog import checking
from dmkit.catalog.catalog import Catalog, load
from dmkit.catalog.scoring import Scorer
from dmkit.catalog.terms import Measure
from dmkit.engine.dispatcher import Dispatcher
from dmkit.engine.parcels import Parcel
from dmkit.engine.workers import Threads, Workers
from dmkit.model.errors import BudgetError, unknown
from dmkit.model.task import Task

Oracle = Callable[..., Iterable[Mapping[str, Any]]]
_TOLERANCE = 1e-9


def check_plugin(name: str) -> None:
    """The plug-in at this entry point loads, is described, and its measures keep their word."""
    catalog = load()
    plugins = {each.name: each for each in catalog.plugins}
    assert name in plugins, catalog.skipped.get(name) or unknown("plug-in", name, plugins)
    faults = list(checking.faults(catalog, plugins[name].terms))
    assert not faults, "\n".join(faults)
    for measure in catalog.measures.values():
        if measure.iri in plugins[name].terms and (measure.formula or measure.binding):
            _check_measure(catalog, measure)


def check_algorithm(
    name: str, oracle: Oracle, cases: Iterable[Any] | None = None, **settings: Any
) -> None:
    """On each case an algorithm agrees with `oracle(case, **settings)`, and it passes `check_task`.

    The oracle gives a dictionary of some columns for each pattern, in any order. A case is any
    data; by default they are `random_baskets`.
    """
    largest: tuple[int, Task | None] = 0, None
    for case in map(random_baskets, range(20)) if cases is None else cases:
        task = Task(algorithm=name, inputs={"data": case}, settings=settings)
        found, expected = _run(task).to_polars(), list(oracle(case, **settings))
        assert len(found) == len(expected), f"{len(found)} patterns, not {len(expected)}: {case}"
        if expected:
            _check_rows(found, expected)
        if isinstance(case, list):
            backwards = replace(task, inputs={"data": case[::-1]})
            assert _run(backwards).digest == _run(task).digest, f"Row order matters: {case}"
        largest = max(largest, (len(found), task), key=lambda each: each[0])
    assert largest[1], f"{name} finds no pattern in any case."
    check_task(largest[1])


def check_task(task: Task) -> None:
    """The result is the same on any workers, from the store and run again; the budget holds."""
    run = _run(task)
    assert _run(task, Threads(3)).digest == run.digest, "The number of threads matters."
    assert _run(task, Apart()).digest == run.digest, "Jobs rely on sharing memory."
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder)
        stored = store[store.add(run)]
        assert stored.digest == run.digest, "The patterns change in the store."
        assert _run(stored.task).digest == run.digest, "The recorded task gives other patterns."
    findings = run.query("SELECT ?finding { ?finding a dm:Finding }")
    assert len(findings) == len(run), "The RDF lacks findings."
    if len(run) > 1:
        try:
            _run(replace(task, settings={**task.settings, "max_patterns": len(run) - 1}))
        except BudgetError:
            return
        raise AssertionError("max_patterns is ignored: call context.check_budget.")


def random_baskets(seed: int) -> list[set[str]]:
    """Up to 30 baskets of up to 7 items, from sparse to dense. Some may be empty or alike."""
    chance = random.Random(seed)
    shares = {item: chance.random() for item in "abcdefg"[: chance.randint(1, 7)]}
    rows = range(chance.randrange(30))
    return [{"a"}, *({item for item in shares if chance.random() < shares[item]} for _ in rows)]


class Apart(Workers):
    """Workers that share no memory with the caller or with each other, as on a cluster."""

    size = 2

    def map(
        self, function: Callable[[Any], Any], jobs: Sequence[Any], label: str, stop: np.ndarray
    ) -> list[Any]:
        return [_copy(_copy(function)(_copy(job))) for job in jobs]


def _copy(value: Any) -> Any:
    parcel = Parcel(value)
    return parcel.opened(parcel.needs)


def _run(task: Task, workers: Workers | None = None) -> Run:
    return Run(Dispatcher(load(), workers or Threads(1)).record(task))


def _check_rows(found: pl.DataFrame, expected: list[Mapping[str, Any]]) -> None:
    def plain(value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return sorted(value)
        if isinstance(value, list | tuple):
            return [plain(each) for each in value]
        return float(value) if isinstance(value, Fraction) else value

    found = found.select(*expected[0])
    columns = {name: [plain(row[name]) for row in expected] for name in found.columns}
    wanted = pl.DataFrame(columns, found.schema, strict=False)
    assert_frame_equal(found, wanted, check_row_order=False, rel_tol=_TOLERANCE)


def _check_measure(catalog: Catalog, measure: Measure) -> None:
    """Over every two-by-two table of 12 rows."""
    rows = 12
    count, left, right = np.indices((rows + 1,) * 3).reshape(3, -1)
    possible = (count <= np.minimum(left, right)) & (left + right - count <= rows)
    count, left, right = (each[possible & (left * right > 0)] for each in (count, left, right))
    counts = {"count": count, "antecedent_count": left, "consequent_count": right, "rows": rows}

    def values_of(formula: str) -> np.ndarray:
        return Scorer(catalog, replace(measure, formula=formula), {})(counts)

    values = values_of(measure.formula)
    for value in set(np.round(values[~np.isnan(values)], 9).tolist()):
        assert value in measure.range, f"{measure.name} can be {value}, not {measure.range}."
    if measure.independence:
        differs = np.abs(values - values_of(measure.independence)) > _TOLERANCE
        is_independent = count * rows == left * right
        assert not differs[is_independent].any(), f"The dm:independence of {measure.name} is wrong."
    if measure.bound:
        # A longer antecedent can only lose rows, on either side of the consequent.
        misses, column = left - count, np.s_[:, None]
        refines = (right == right[column]) & (count <= count[column]) & (misses <= misses[column])
        exceeds = measure.sign * (values - values_of(measure.bound)[column]) > _TOLERANCE
        assert not (refines & exceeds).any(), f"A longer rule beats the dm:bound of {measure.name}."
