"""Extends each row with the groups that its items belong to (Srikant and Agrawal 1995)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dmkit.algorithms.counting import ItemRows
from dmkit.algorithms.knowledge.matching import groups, links, with_iris
from dmkit.model.contract import Context
from dmkit.model.datasets import Baskets, Dataset, Table, Taxonomy
from dmkit.model.errors import DataError
from dmkit.model.items import Item, Items


@dataclass(frozen=True, kw_only=True)
class AddAncestors:
    """Baskets gain an item for each group. A table gains a column for each level of a column."""

    target: str | None

    def run(self, context: Context, data: Dataset, taxonomy: Taxonomy) -> Dataset:
        if isinstance(data, Baskets):
            return self._of_baskets(context, data, taxonomy)
        if isinstance(data, Table):
            return self._of_table(data, taxonomy)
        raise DataError("A taxonomy applies to baskets and tables, not to sequences.")

    def _of_baskets(self, context: Context, data: Baskets, taxonomy: Taxonomy) -> Baskets:
        matched = links(data.items, taxonomy)
        tokens = data.items.frame.with_row_index("code").filter(pl.col("attribute").is_null())
        if len(strays := tokens.join(matched, "code", how="anti")["text"].sort()):
            context.note(f"The taxonomy lacks {len(strays):,} of the items, such as {strays[0]!r}.")
        added = [item for item, _ in groups(matched.filter(self._is_free()), taxonomy)]
        items = with_iris(
            Items.of([*map(data.items.__getitem__, range(len(data.items))), *added]), matched
        )
        return ItemRows(data, items, context).baskets

    def _of_table(self, data: Table, taxonomy: Taxonomy) -> Table:
        values = Items.of(
            Item(name, value)
            for name, dtype in data.frame.schema.items()
            if isinstance(dtype, pl.Enum)
            for value in dtype.categories
        )
        # Groups that share a value cannot be values of one column, so they get the next.
        columns: dict[tuple[str, str], dict[str, str]] = {}
        added = []
        for item, codes in groups(links(values, taxonomy).filter(self._is_free()), taxonomy):
            members = values.frame[np.array(codes)]
            source, name, number = members["attribute"][0], str(item.attribute), 1
            while columns.setdefault((name, source), {}).keys() & set(members["value"]):
                name = f"{item.attribute} {(number := number + 1)}"
            columns[name, source] |= dict.fromkeys(members["value"], str(item.value))
            added.append(item._replace(attribute=name))
        if clash := {name for name, _ in columns} & set(data.frame.columns):
            raise DataError(f"The table already has a column {min(clash)!r}. Rename it.")
        levels = {
            name: pl.col(source)
            .cast(pl.String)
            .replace_strict(mapping, default=None)
            .cast(pl.Enum(sorted(set(mapping.values()))))
            for (name, source), mapping in columns.items()
        }
        return Table(data.frame.with_columns(**levels), Items.of(added), data.about)

    def _is_free(self) -> pl.Expr:
        """The groups of the class itself would give the answer away."""
        start = (pl.col("attribute") + "=").str.to_lowercase()
        return ~pl.lit(f"{self.target or ''}=".lower()).str.starts_with(start).fill_null(False)
