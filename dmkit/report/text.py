"""Result columns as text."""

from typing import Any

import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.model import notation
from dmkit.model.record import Record


def pattern_text(
    record: Record, catalog: Catalog, frame: pl.DataFrame, texts: pl.Series
) -> pl.Series:
    """Each row's pattern in the notation of its type, with `texts[code]` for each item."""
    kinds = frame["pattern_type"].unique().to_list() if "pattern_type" in frame else []
    spelled = _spelled(catalog, record.pattern_type, frame.schema, texts)
    for kind in kinds:
        is_kind = pl.col("pattern_type") == kind
        spelled = (
            pl.when(is_kind).then(_spelled(catalog, kind, frame.schema, texts)).otherwise(spelled)
        )
    return frame.select(pattern=spelled).to_series()


def flat(record: Record, catalog: Catalog, frame: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """The frame with each list or struct column as text."""
    words = notation.quoted(catalog.kinds[record.pattern_type].notation, texts)
    parts = notation.parts(catalog.kinds[record.pattern_type].notation)

    def as_text(name: str, dtype: Any) -> Any:
        column = pl.col(name)
        if isinstance(dtype, pl.Struct):
            fields = frame[name].struct.unnest()
            return fields.select(
                _spelled(catalog, catalog.columns[name].range, fields.schema, texts)
            ).to_series()
        if isinstance(dtype.inner, pl.List) and name not in parts:
            return column.list.eval(notation.joined(pl.element(), dtype.inner, words)).list.join(
                "; "
            )
        if isinstance(dtype.inner, pl.List | pl.Enum):
            return notation.joined(column, dtype, words)
        if isinstance(dtype.inner, pl.Struct):
            return column.list.eval(pl.element().struct.json_encode()).list.join(" ")
        return column.cast(pl.List(pl.String)).list.join(" ")

    nested = {name: dtype for name, dtype in frame.schema.items() if dtype.is_nested()}
    return frame.with_columns(**{name: as_text(name, dtype) for name, dtype in nested.items()})


def _spelled(catalog: Catalog, kind: str, schema: pl.Schema, texts: pl.Series) -> pl.Expr:
    form = catalog.kinds[kind].notation
    return notation.spelled(form, schema, notation.quoted(form, texts))
