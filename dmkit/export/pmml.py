"""Association rules, or itemsets, as a PMML 4.4 AssociationModel."""

from typing import IO, Any
from xml.sax.saxutils import quoteattr

import polars as pl

from dmkit.catalog.catalog import Catalog
from dmkit.model import notation
from dmkit.model.errors import StoreError
from dmkit.model.record import Record
from dmkit.rdf.names import used_codes
from dmkit.rdf.writing import refuse_outside_xml

_SLICE = 100_000
# PMML's affinity is the Jaccard index.
_OPTIONAL = {"lift": "lift", "leverage": "leverage", "jaccard": "affinity"}
_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">
<Header description="Run {id}"><Application name="dmkit" version={version}/></Header>
<DataDictionary numberOfFields="2">
<DataField name="transaction" optype="categorical" dataType="string"/>
<DataField name="item" optype="categorical" dataType="string"/>
</DataDictionary>
<AssociationModel functionName="associationRules" {model}>
<MiningSchema>
<MiningField name="transaction" usageType="group"/>
<MiningField name="item" usageType="active"/>
</MiningSchema>
"""


def write_pmml(record: Record, catalog: Catalog, file: IO[bytes]) -> None:
    """The model's minimum support and confidence are the least that its patterns have."""
    frame, items, step = record.patterns.frame, record.patterns.items, record.step
    kind = catalog.kinds[record.pattern_type]
    if not {"AssociationRule", "Itemset"}.intersection(kind.lineage):
        raise StoreError(f"PMML holds association rules or itemsets, and these are {kind.label}.")
    parts = notation.parts(kind.notation)
    sides = pl.concat([frame[part].to_physical().alias("items") for part in parts]).to_frame()
    if is_rules := len(parts) == 2:
        counts = pl.concat([frame[f"{part}_count"] for part in parts])
        rules = frame.with_columns(pl.col("confidence").fill_null(0))
    else:
        counts, rules = frame["count"], frame.head(0)
    itemsets = sides.with_columns(support=counts / record.patterns.rows)
    itemsets = itemsets.unique("items", keep="first", maintain_order=True).with_row_index("id", 1)
    used = used_codes(frame.select(parts), items).tolist()
    model = _attributes(
        algorithmName=step.makers()[0].algorithm,
        numberOfTransactions=record.patterns.rows,
        minimumSupport=frame["support"].min() or 0,
        minimumConfidence=(is_rules and rules["confidence"].min()) or 0,
        numberOfItems=len(used),
        numberOfItemsets=len(itemsets),
        numberOfRules=len(rules),
    )
    lines = [_OPENING.format(id=step.id, version=quoteattr(step.version), model=model)]
    for code, (text, label) in zip(used, items.frame[used, ["text", "label"]].rows(), strict=True):
        lines.append(f"<Item {_attributes(id=code, value=text, mappedValue=label)}/>\n")
    refuse_outside_xml(opening := "".join(lines).encode(), "PMML")
    file.write(opening)
    _write(file, itemsets, _itemset())
    if is_rules:
        ids = sides.join(itemsets, "items", "left", maintain_order="left")["id"]
        rules = rules.with_columns(antecedent=ids[: len(rules)], consequent=ids[len(rules) :])
        _write(file, rules, _rule(rules.columns))
    file.write(b"</AssociationModel>\n</PMML>\n")


def _attributes(**values: Any) -> str:
    return " ".join(f"{k}={quoteattr(str(v))}" for k, v in values.items() if v is not None)


def _itemset() -> pl.Expr:
    items = pl.col("items")
    members = items.list.eval(pl.format('<ItemRef itemRef="{}"/>', pl.element())).list.join("")
    form = '<Itemset id="{}" support="{}" numberOfItems="{}">{}</Itemset>'
    return pl.format(form, "id", "support", items.list.len(), members)


def _rule(columns: list[str]) -> pl.Expr:
    names = {name: name for name in ("antecedent", "consequent", "support", "confidence")}
    facts = (
        pl.when(pl.col(column).is_finite()).then(pl.format(f' {name}="{{}}"', column))
        for column, name in (names | _OPTIONAL).items()
        if column in columns
    )
    return pl.concat_str(pl.lit("<AssociationRule"), *facts, pl.lit("/>"), ignore_nulls=True)


def _write(file: IO[bytes], frame: pl.DataFrame, line: pl.Expr) -> None:
    for rows in frame.iter_slices(_SLICE):
        file.write(rows.select(line).write_csv(include_header=False, quote_style="never").encode())
