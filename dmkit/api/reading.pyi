# Generated from the ontology by docs/generate.py.
# fmt: off
# ruff: noqa: E501
from typing import Any

from dmkit.model.datasets import Baskets, Sequences, Table, Taxonomy
from dmkit.model.partitions import PartitionedBaskets

def read_baskets(data: Any, *, layout: Any = None, encoding: Any = None, delimiter: Any = None, sheet: Any = None, select: Any = None, header: bool | None = None, missing: Any = None) -> Baskets:
    """Reads a basket from each line or list, or from each row of a one-hot table or a sparse matrix."""

def read_log(data: Any, *, basket: Any = None, item: Any = None, label: Any = None, quantity: Any = None, time: Any = None, time_format: Any = None, period: Any = None, customer: Any = None, where: Any = None, item_separator: Any = None, decimal_mark: Any = None, layout: Any = None, encoding: Any = None, delimiter: Any = None, sheet: Any = None, select: Any = None, header: bool | None = None, missing: Any = None) -> Baskets:
    """Reads an invoice log, and gathers the lines of each invoice into a basket."""

def read_partitions(data: Any, *, layout: Any = None, missing: Any = None) -> PartitionedBaskets:
    """Counts the baskets and items of a Parquet folder or a Dask frame, and takes each partition's checksum, without keeping a row."""

def read_sequences(data: Any, *, layout: Any = None, encoding: Any = None, delimiter: Any = None, sheet: Any = None, select: Any = None, header: bool | None = None, missing: Any = None) -> Sequences:
    """Reads a sequence from each line of a file, in the SPMF format or with an item for each event, or from each list of events."""

def read_table(data: Any, *, where: Any = None, ignore: Any = None, nominal: Any = None, time: Any = None, time_format: Any = None, period: Any = None, customer: Any = None, decimal_mark: Any = None, layout: Any = None, encoding: Any = None, delimiter: Any = None, sheet: Any = None, select: Any = None, header: bool | None = None, missing: Any = None) -> Table:
    """Reads a table with a nominal or numeric column for each attribute."""

def read_taxonomy(data: Any) -> Taxonomy:
    """Reads the groups and IRIs of items from RDF, or from a table with the items in its first column."""
