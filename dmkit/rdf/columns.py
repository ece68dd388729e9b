"""The columns of a result and their types as JSON, which an export carries for its way back.

A type is "item", the name of a plain polars type, or an object with one member: `list` for the
type of the elements, `struct` for the fields, or `enum` for the values in order.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from dmkit.model.items import Items
from dmkit.model.patterns import Patterns

_PLAIN = {
    str(each): each
    for each in (
        *(pl.Boolean, pl.String, pl.Float32, pl.Float64),
        *(pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64),
    )
}


def schema_text(patterns: Patterns) -> str:
    return json.dumps({name: _written(dtype) for name, dtype in patterns.frame.schema.items()})


def read_schema(text: str, items: Items) -> pl.Schema:
    return pl.Schema({name: _read(each, items) for name, each in json.loads(text).items()})


def field_names(schema: Mapping[str, Any]) -> Iterator[str]:
    """The names of the columns, and of the fields within them."""
    for name, dtype in schema.items():
        yield name
        while isinstance(dtype, pl.List):
            dtype = dtype.inner
        if isinstance(dtype, pl.Struct):
            yield from field_names(dtype.to_schema())


def _written(dtype: Any) -> Any:
    if isinstance(dtype, pl.List):
        return {"list": "item" if isinstance(dtype.inner, pl.Enum) else _written(dtype.inner)}
    if isinstance(dtype, pl.Struct):
        return {"struct": {field.name: _written(field.dtype) for field in dtype.fields}}
    return {"enum": dtype.categories.to_list()} if isinstance(dtype, pl.Enum) else str(dtype)


def _read(written: Any, items: Items) -> Any:
    match written:
        case "item":
            return items.dtype
        case {"list": inner}:
            return pl.List(_read(inner, items))
        case {"struct": fields}:
            return pl.Struct({name: _read(each, items) for name, each in fields.items()})
        case {"enum": values}:
            return pl.Enum(values)
    return _PLAIN[written]()
