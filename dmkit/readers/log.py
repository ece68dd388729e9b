"""Reads an invoice log: a line for each item of each basket."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets
from dmkit.model.errors import DataError
from dmkit.model.periods import ordered_periods
from dmkit.model.source import Source
from dmkit.readers.grouping import grouped
from dmkit.readers.header import column_named, conventional
from dmkit.readers.records import RecordReader, Records, as_nominal, kept, optional_column
from dmkit.readers.values import categories, compacted, listing, nominal

_SEPARATORS = ",;|"


@dataclass(frozen=True)
class _Columns:
    basket: list[str]
    item: str
    label: str | None
    quantity: str | None
    time: list[str]
    customer: str | None
    period: str | None

    @property
    def roles(self) -> dict[str, list[str]]:
        return {k: v if isinstance(v, list) else [v] for k, v in vars(self).items() if v}


@dataclass(frozen=True, kw_only=True)
class ReadLog(RecordReader):
    basket: tuple[str, ...] | None
    item: str | None
    label: str | None
    quantity: str | None
    item_separator: str | None

    def run(self, context: Context, data: Source) -> Baskets:
        records = self.records(self.grid(context, data))
        columns = self._columns(context, records)
        names = [name for names in columns.roles.values() for name in names]
        names += [each.column for each in self.conditions(records)]
        frame = self.filtered(context, records, records.read(context, names, self.missing or ()))
        invoices = _keys(frame, columns.basket).to_physical().n_unique()
        frame = self._sales(context, records, columns, frame)
        if frame.is_empty():
            return Baskets(frame)
        keys = compacted(_keys(frame, columns.basket))
        context.dropped(invoices - len(categories(keys)), "invoices with no line left")
        lines = pl.DataFrame({"key": keys})
        if (stamps := self.times(context, frame, columns.time)) is not None:
            lines = lines.with_columns(stamps)
        if columns.customer:
            lines = lines.with_columns(customer=as_nominal(frame[columns.customer]))
        if columns.period:
            lines = lines.with_columns(ordered_periods(as_nominal(frame[columns.period])))
        self._record(context, columns, stamps is not None)
        items = compacted(as_nominal(frame[columns.item]))
        labels = _labels(items, as_nominal(frame[columns.label])) if columns.label else None
        about = _about(context, lines)
        return grouped(context, keys.to_physical().to_numpy(), about.height, items, labels, about)

    def _columns(self, context: Context, records: Records) -> _Columns:
        """Named columns win. The other roles go to columns whose names suggest them."""
        given = {role: getattr(self, role) for role in ("item", "label", "quantity", "customer")}
        found = {role: optional_column(records, v) for role, v in given.items() if v is not None}
        named = {column_named(records.names, name) for name in self.basket or ()}
        basket = [name for name in records.names if name in named]
        free = [name for name in records.names if name not in found.values()]
        time, period = self.time_columns(records, free), self.period_column(records)
        if not basket:
            basket = conventional(free, "basket")[:1]
        for role in (role for role in given if role not in found):
            taken = [*found.values(), *(basket if role != "customer" else ())]
            names = conventional([name for name in records.names if name not in taken], role)
            found[role] = next(iter(names), None)
        if self.quantity is None and found["quantity"]:
            # A column called Units may hold kg and litres. It is passed over, not refused.
            cells = pl.Series(records.sample(found["quantity"]), dtype=pl.String)
            no_exponents = cells.str.replace(r"\d[eE][-+]?\d+$", "")
            if len(cells) and no_exponents.str.contains(r"\p{L}").all():
                context.note(f"Counted every line: {found['quantity']} holds no plain numbers.")
                found["quantity"] = None
        item = found.pop("item")
        if item is None and found["label"] and self.label is None:
            item, found["label"] = found["label"], None
        if not basket and found["customer"]:
            basket = [name for name in records.names if name in (found["customer"], *time)]
        if len(records.names) == 2:
            basket = basket or [name for name in records.names if name != item][:1]
            item = item or next((name for name in records.names if name not in basket), None)
        if not basket or item is None:
            lacking = "--item" if basket else "--basket" if item else "--basket and --item"
            raise DataError(
                f"Name the log's columns with {lacking}. It has {listing(records.names, 20)}."
            )
        return _Columns(basket=basket, item=item, time=time, period=period, **found)

    def _record(self, context: Context, columns: _Columns, has_times: bool) -> None:
        roles = {k: v for k, v in columns.roles.items() if k != "time" or has_times}
        chosen = {role: names for role, names in roles.items() if getattr(self, role) is None}
        for role, names in chosen.items():
            context.choose(role, names if role in ("basket", "time") else names[0])

    def _sales(
        self, context: Context, records: Records, columns: _Columns, frame: pl.DataFrame
    ) -> pl.DataFrame:
        """The lines that put an item in a basket."""
        frame = self._one_item_a_line(context, frame, columns)
        if columns.quantity:
            amounts = self.numbers(context, records, frame[columns.quantity])
            if amounts.has_nulls():
                context.note(f"Kept {amounts.null_count():,} lines with no {columns.quantity}.")
            is_sale = (amounts > 0).fill_null(True)
            frame = kept(context, frame, is_sale, "lines with a quantity of zero or less")
        for name in (*columns.basket, columns.item):
            frame = kept(context, frame, frame[name].is_not_null(), f"lines with no {name}")
        return frame

    def _one_item_a_line(
        self, context: Context, frame: pl.DataFrame, columns: _Columns
    ) -> pl.DataFrame:
        cells, separator = frame[columns.item], self.item_separator
        if separator is None and cells.dtype == pl.Enum and len(columns.basket) == 1:
            # Where no basket has a second line, an item that holds commas is a list of items.
            keys = frame[columns.basket[0]]
            if keys.head(1000).is_unique().all() and keys.is_unique().all():
                texts = categories(cells)
                marks = (m for m in _SEPARATORS if texts.str.contains(m, literal=True).any())
                if separator := next(marks, None):
                    context.choose("item_separator", separator)
                    context.note(f"Split {columns.item} into items at each {separator!r}.")
        if separator and separator.lower() != "none" and cells.dtype != pl.List:
            lists = as_nominal(cells).cast(pl.String).str.replace(r"^[\[{](.*)[\]}]$", "$1")
            unquoted = pl.element().str.replace(r"""^\s*['"](.*)['"]\s*$""", "$1")
            cells = lists.str.split(separator).list.eval(unquoted)
        if cells.dtype != pl.List:
            return frame
        frame = frame.with_columns(cells).explode(columns.item, empty_as_null=True)
        return frame.with_columns(nominal(frame[columns.item], self.missing or ()))


def _keys(frame: pl.DataFrame, names: list[str]) -> pl.Series:
    parts = [as_nominal(frame[name]) for name in names]
    if len(parts) == 1:
        return parts[0].drop_nulls()
    return nominal(pl.select(pl.concat_str(parts, separator=" | ")).to_series().drop_nulls())


def _labels(items: pl.Series, labels: pl.Series) -> pl.Series:
    """For each item, the label that most of its lines have; of equals, the first in order."""
    texts = categories(labels)
    kind = np.min_scalar_type(len(categories(items)) * max(len(texts), 1) + 2**16)
    pairs = items.to_physical().filter(labels.is_not_null()).to_numpy().astype(kind) * len(texts)
    pairs, lines = np.unique(
        pairs + labels.to_physical().drop_nulls().to_numpy(), return_counts=True
    )
    item, label = np.divmod(pairs[np.argsort(-lines, kind="stable")], max(len(texts), 1))
    labelled, best = np.unique(item, return_index=True)
    found = pl.repeat(None, len(categories(items)), dtype=pl.String, eager=True)
    return found.scatter(labelled.astype(np.int64), texts.gather(label[best]))


def _about(context: Context, lines: pl.DataFrame) -> pl.DataFrame:
    """For each basket, in the order of the keys, its earliest time and period, and its customer."""
    more = {"other": pl.col("customer").max()} if "customer" in lines.columns else {}
    about = lines.group_by("key").agg(pl.all().min(), **more).sort("key")
    if more and (shared := (about["customer"] != about["other"]).sum()):
        context.note(
            f"{shared:,} baskets have several customers, and count for the first in order. "
            "To keep them apart, name the customer's column as a basket column too."
        )
    return about.drop(more).with_columns(pl.exclude("time", "period", "other").cast(pl.String))
