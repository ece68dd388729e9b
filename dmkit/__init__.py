"""Pattern mining described by an ontology, with results and provenance in RDF.

Names are imported on first use, so that a command pays only for what it needs.
"""

import importlib
from typing import TYPE_CHECKING, Any

from dmkit.model.errors import (
    BudgetError,
    ClusterError,
    DataError,
    DmkitError,
    OntologyError,
    QueryError,
    StoreError,
    TaskError,
)
from dmkit.model.task import Task
from dmkit.model.version import VERSION as __version__

if TYPE_CHECKING:
    from dmkit.api import mine
    from dmkit.api.experiment import Experiment
    from dmkit.api.exporting import export_ontology
    from dmkit.api.objects import ontology
    from dmkit.api.planning import Workflow, pddl_problem, plan, task_from_plan, write_tasks
    from dmkit.api.reading import (
        read_baskets,
        read_log,
        read_partitions,
        read_sequences,
        read_table,
    )
    from dmkit.api.replaying import load
    from dmkit.api.reporting import write_report
    from dmkit.api.result import Run
    from dmkit.api.running import run
    from dmkit.api.store import Store
    from dmkit.model.datasets import Baskets, Sequences, Table

_HOMES = {
    "Baskets": "model.datasets",
    "Experiment": "api.experiment",
    "Run": "api.result",
    "Sequences": "model.datasets",
    "Store": "api.store",
    "Table": "model.datasets",
    "Workflow": "api.planning",
    "export_ontology": "api.exporting",
    "load": "api.replaying",
    "ontology": "api.objects",
    "pddl_problem": "api.planning",
    "plan": "api.planning",
    "read_baskets": "api.reading",
    "read_log": "api.reading",
    "read_partitions": "api.reading",
    "read_sequences": "api.reading",
    "read_table": "api.reading",
    "run": "api.running",
    "task_from_plan": "api.planning",
    "write_report": "api.reporting",
    "write_tasks": "api.planning",
}

__all__ = [
    "Baskets",
    "BudgetError",
    "ClusterError",
    "DataError",
    "DmkitError",
    "Experiment",
    "OntologyError",
    "QueryError",
    "Run",
    "Sequences",
    "Store",
    "StoreError",
    "Table",
    "Task",
    "TaskError",
    "Workflow",
    "__version__",
    "export_ontology",
    "load",
    "mine",
    "ontology",
    "pddl_problem",
    "plan",
    "read_baskets",
    "read_log",
    "read_partitions",
    "read_sequences",
    "read_table",
    "run",
    "task_from_plan",
    "write_report",
    "write_tasks",
]


def __getattr__(name: str) -> Any:
    if name == "mine":
        return importlib.import_module("dmkit.api.mine")
    if name not in _HOMES:
        raise AttributeError(f"module 'dmkit' has no attribute {name!r}")
    return getattr(importlib.import_module(f"dmkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
