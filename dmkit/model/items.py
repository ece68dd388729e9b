"""Items, and the dictionary that gives each its code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from dmkit.model.errors import DataError, unknown
from dmkit.model.ragged import list_column


class Item(NamedTuple):
    """A token (a value alone), attribute = value, or lower < attribute <= upper.

    A group of a taxonomy has `members`, as JSON: an attribute, or null, and a list of values.
    """

    attribute: str | None = None
    value: str | None = None
    lower: float | None = None
    upper: float | None = None
    negated: bool = False
    label: str | None = None
    iri: str | None = None
    members: str | None = None

    @property
    def text(self) -> str:
        """The item as results show it.

        >>> Item("age", lower=30, upper=45.5).text, Item("sex", "male", negated=True).text
        ('30<age<=45.5', 'sex!=male')
        """
        if self.attribute is None:
            return f"not {self.value}" if self.negated else str(self.value)
        if self.value is not None:
            return f"{self.attribute}{'!=' if self.negated else '='}{self.value}"
        if self.upper is None:
            return f"{self.attribute}>{number_text(self.lower)}"
        below = f"{self.attribute}<={number_text(self.upper)}"
        return below if self.lower is None else f"{number_text(self.lower)}<{below}"


def number_text(number: float | None) -> str:
    """The shortest text that parses back to exactly this number."""
    assert number is not None
    return repr(float(number) + 0.0).removesuffix(".0")


_PARTS = pl.Schema(
    {
        "attribute": pl.String,
        "value": pl.String,
        "lower": pl.Float64,
        "upper": pl.Float64,
        "negated": pl.Boolean,
        "label": pl.String,
        "iri": pl.String,
        "members": pl.String,
    }
)


@dataclass(frozen=True, eq=False)
class Items:
    """A dictionary of items: a row for each, with its `text` and the fields of `Item`.

    Texts are distinct and ascending, and an item's code is its row. So item order is the same
    in every data set, whatever the order of its rows and columns.
    """

    frame: pl.DataFrame

    @classmethod
    def of(cls, items: Iterable[Item]) -> Self:
        """The dictionary of some items. `codes` then tells where each one went."""
        by_text: dict[str, Item] = {}
        for item in items:
            if by_text.setdefault(item.text, item) != item:
                raise DataError(f"Two different items read {item.text!r}. Rename one of them.")
        parts = pl.DataFrame([tuple(each) for each in by_text.values()], _PARTS, orient="row")
        texts = pl.Series("text", list(by_text), pl.String)
        return cls(parts.insert_column(0, texts).sort("text"))

    @classmethod
    def tokens(cls, texts: pl.Series, labels: pl.Series | None = None) -> Self:
        """The dictionary of distinct tokens, each with its label if there is one."""
        given = {"value": pl.col("text"), "negated": pl.lit(False), "label": pl.lit(labels)}
        parts = (given.get(name, pl.lit(None)).cast(_PARTS[name]).alias(name) for name in _PARTS)
        return cls(texts.cast(pl.String).to_frame("text").with_columns(parts).sort("text"))

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, code: int) -> Item:
        return Item(*self.frame.row(int(code))[1:])

    @property
    def texts(self) -> pl.Series:
        return self.frame["text"]

    @cached_property
    def names(self) -> pl.Series:
        """What to call each item: its label, with its own text where that alone would not tell."""
        label, text = pl.col("label"), pl.col("text")
        apart = pl.when(label.is_unique()).then(label).otherwise(label + " [" + text + "]")
        return self.frame.select(text=pl.coalesce(apart, text)).to_series()

    @cached_property
    def dtype(self) -> pl.Enum:
        return pl.Enum(self.texts)

    @cached_property
    def code_type(self) -> np.dtype:
        """The narrowest type that holds a code. `column` takes it without a copy."""
        return np.min_scalar_type(len(self))

    @cached_property
    def groups(self) -> np.ndarray:
        """A number from 0 for each item, shared by the items of one attribute and by no token."""
        token = pl.when(pl.col("attribute").is_null()).then("text")
        ranks = self.frame.select(pl.struct("attribute", token=token).rank("dense")).to_series()
        return ranks.to_numpy().astype(np.int64) - 1

    def codes(self, texts: Sequence[str] | pl.Series) -> np.ndarray:
        """The code of each text or name. An unknown one is an error that names near matches."""
        wanted = pl.Series(texts, dtype=pl.String)
        found = wanted.cast(self.dtype, strict=False)
        if found.has_nulls():
            texts_of = dict(zip(self.names, self.texts, strict=True))
            found = found.fill_null(
                wanted.replace_strict(texts_of, default=None, return_dtype=self.dtype)
            )
        if found.has_nulls():
            valid = [*self.names, *self.texts]
            raise DataError(unknown("item", wanted.filter(found.is_null())[0], valid))
        return found.to_physical().to_numpy().astype(np.int32)

    def column(self, codes: np.ndarray, *offsets: np.ndarray) -> pl.Series:
        """Codes as a column of item text, nested in lists once for each array of offsets.

        Offsets go from the innermost level to the outermost.
        """
        nested = list_column(codes.astype(self.code_type, copy=False), *offsets)
        if not offsets:
            return nested.cat.to(self.dtype)
        decode = self._decode
        for _ in offsets[1:]:
            decode = pl.element().list.eval(decode)
        return nested.list.eval(decode)

    @cached_property
    def _decode(self) -> pl.Expr:
        # Building it hashes every text.
        return pl.element().cat.to(self.dtype)
