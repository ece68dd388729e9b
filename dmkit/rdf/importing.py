"""Exported runs, read back whole. The findings are rebuilt a column at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl
from pyoxigraph import Quad, RdfFormat, parse, serialize

from dmkit.catalog.borrowed import with_terms
from dmkit.catalog.catalog import Catalog
from dmkit.catalog.notations import notations
from dmkit.catalog.validation import checked_value
from dmkit.model import notation
from dmkit.model.errors import DataError, DmkitError
from dmkit.model.graph import Graph
from dmkit.model.items import Item, Items
from dmkit.model.record import Record
from dmkit.model.vocabulary import expand
from dmkit.rdf.columns import read_schema
from dmkit.rdf.findings import OF_AN_ITEM
from dmkit.rdf.names import PATTERNS, RUNS, item_iri
from dmkit.rdf.provenance import description
from dmkit.rdf.steps import read_description

_BATCH = 200_000
_FACTS = pl.Schema({"subject": pl.UInt64, "node": pl.UInt64, "literal": pl.String})


def read_records(quads: Iterable[Quad], name: str) -> list[Record]:
    """Each run in some triples, held to its digest. Their data sets are not among them."""
    try:
        export = _Export(iter(quads))
        outputs = (s for s in export.graph.subjects if export.graph.terms(s, "dm:columns"))
        records = [export.record(each.removesuffix("/output")) for each in outputs]
    except (DataError, MemoryError):
        raise
    except Exception as error:
        cause = error if isinstance(error, DmkitError | ValueError) else "some triples are amiss"
        raise DataError(f"{name} is not a whole run: {str(cause).rstrip('.')}.") from error
    if not records:
        raise DataError(f"{name} holds no run that dmkit exported.")
    return records


class _Export:
    """Descriptions and items as a graph, and the rest by predicate, with nodes as hashes."""

    def __init__(self, quads: Iterator[Quad]) -> None:
        described: list[Quad] = []
        pieces = defaultdict(list)
        while text := serialize(islice(quads, _BATCH), format=RdfFormat.N_TRIPLES):
            lines = _split(text)
            subject = pl.col("subject").str
            is_bulk = subject.starts_with(f"<{PATTERNS}") | subject.contains(f"^<{RUNS}.*/finding/")
            described += parse("\n".join(lines.filter(~is_bulk)["line"]), RdfFormat.N_TRIPLES)
            bulk = lines.filter(is_bulk, pl.col("predicate") != f"<{expand('rdfs:label')}>")
            for (predicate,), facts in _encoded(bulk).group_by("predicate"):
                pieces[predicate[1:-1]].append(facts.drop("predicate"))
        self.graph = Graph(described)
        # Runs in one file repeat the patterns that they share.
        self._facts = {
            key: pl.concat(each).unique(maintain_order=True) for key, each in pieces.items()
        }

    def facts(self, predicate: str) -> pl.DataFrame:
        return self._facts.get(expand(predicate), _FACTS.to_frame())

    def record(self, run: str) -> Record:
        described = read_description(self.graph, run)
        catalog, step = with_terms(described.extension, described.borrowed), described.step
        base = checked_value(
            catalog, catalog.parameters["item_base"], step.all_settings["item_base"]
        )
        findings = self.facts("prov:wasGeneratedBy").filter(node=_hashed([run])[0])["subject"]
        items, nodes = self._items(findings, base)
        columns = _Columns(self, catalog, items, nodes)
        findings = findings[columns.of(findings, "position", pl.Int64).arg_sort()]
        if len(findings) != step.output.size:
            raise ValueError(f"it has {len(findings):,} of its {step.output.size:,} findings")
        (kind,) = step.output.kinds
        frame = columns.frame(findings, kind, read_schema(described.columns, items))
        record = described.record(items, frame, {})
        if record.patterns.digest != described.digest:
            raise ValueError("its patterns do not match their digest")
        description(record, catalog)  # What cannot be written again must not get into a store.
        return record

    def _items(self, findings: pl.Series, base: str) -> tuple[Items, pl.Series]:
        """The items that some findings lead to, and the node of each."""
        links = pl.concat([_FACTS.to_frame(), *self._facts.values()]).drop_nulls("node")
        reached = fresh = findings
        while len(fresh):
            fresh = links.filter(pl.col("subject").is_in(fresh.implode()))["node"].unique()
            fresh = fresh.filter(~fresh.is_in(reached.implode()))
            reached = pl.concat([reached, fresh])
        iris = pl.Series(list(self.graph.instances("dm:Item")), dtype=pl.String)
        found = {
            iri: self._item(iri, base)
            for iri in iris.filter(_hashed(iris).is_in(reached.implode()))
        }
        items, by_text = Items.of(found.values()), {item.text: iri for iri, item in found.items()}
        return items, _hashed([by_text[text] for text in items.texts])

    def _item(self, iri: str, base: str) -> Item:
        fields: Any = {name: self.graph.value(iri, key) for name, key in OF_AN_ITEM.items()}
        bounds = {end: float(fields[end]) for end in ("lower", "upper") if fields[end] is not None}
        del fields["text"]
        item = Item(**fields | bounds | {"negated": bool(fields["negated"])})
        return item if iri == item_iri(base, item.text) else item._replace(iri=iri)


class _Columns:
    """The reverse of `dmkit.rdf.findings`."""

    def __init__(self, export: _Export, catalog: Catalog, items: Items, nodes: pl.Series) -> None:
        self._export, self._catalog = export, catalog
        self._items = pl.DataFrame({"node": nodes, "element": items.texts.cast(items.dtype)})

    def frame(self, findings: pl.Series, pattern_type: str, schema: pl.Schema) -> pl.DataFrame:
        """A part stands on the pattern. In a row of a type without it, it is the finding's."""
        patterns, kinds = self.linked(findings, "dm:pattern"), self._catalog.kinds
        types = self.of(patterns, "pattern_type", pl.String)
        forms = notations(self._catalog, pattern_type, schema)
        columns = []
        for name, dtype in schema.items():
            if name == "pattern_type":
                columns.append(types.cast(dtype))
            elif any(name in notation.parts(form) for form in forms):
                is_part = types.is_in(
                    [k for k in kinds if name in notation.parts(kinds[k].notation)]
                )
                column = self.of(patterns.zip_with(is_part, findings), name, dtype)
                columns.append(
                    pl.select(pl.when(is_part | (column.list.len() > 0)).then(column)).to_series()
                )
            else:
                columns.append(self.of(findings, name, dtype))
        return pl.DataFrame(columns)

    def of(self, subjects: pl.Series, name: str, dtype: Any) -> pl.Series:
        if name == "pattern_type":
            kinds = self._catalog.kinds
            nodes = _hashed([kind.iri for kind in kinds.values()])
            column = self.linked(subjects, "rdf:type").replace_strict(nodes, list(kinds))
        elif isinstance(dtype, pl.List):
            column = self._lists(subjects, self._catalog.columns[name].iri, dtype)
        elif isinstance(dtype, pl.Struct):
            column = self._structs(self.linked(subjects, self._catalog.columns[name].iri), dtype)
        else:
            column = self.linked(subjects, self._catalog.columns[name].iri, "literal")
            column = column == "true" if dtype == pl.Boolean else column
        return column.cast(dtype).alias(name)

    def linked(self, subjects: pl.Series, predicate: str, what: str = "node") -> pl.Series:
        facts = self._export.facts(predicate)
        found = subjects.to_frame("subject").join(facts, "subject", "left", maintain_order="left")
        if len(found) > len(subjects):
            raise ValueError(f"a finding has several values for <{expand(predicate)}>")
        return found[what]

    def _structs(self, nodes: pl.Series, dtype: pl.Struct) -> pl.Series:
        fields = pl.DataFrame([self.of(nodes, field.name, field.dtype) for field in dtype.fields])
        return fields.select(pl.when(nodes.is_not_null()).then(pl.struct(pl.all()))).to_series()

    def _lists(self, subjects: pl.Series, predicate: str, dtype: Any) -> pl.Series:
        owners, inner = subjects.to_frame("subject").with_row_index("row"), dtype.inner
        members = owners.join(self._export.facts(predicate), "subject")
        if isinstance(inner, pl.Enum):
            members = members.join(self._items, "node").sort("row", "element")
        else:
            nodes = members["node"]
            if isinstance(inner, pl.Struct):
                elements = self._structs(nodes, inner)
            else:
                elements = self.of(nodes, "items" if isinstance(inner, pl.List) else "value", inner)
            positions = self.of(nodes, "position", pl.Int64)
            members = members.with_columns(positions, element=elements).sort("row", "position")
        lists = members.group_by("row").agg("element")
        lists = owners.join(lists, "row", "left", maintain_order="left")
        return lists.select(pl.col("element").fill_null(pl.lit([], dtype))).to_series()


def _split(text: bytes) -> pl.DataFrame:
    """N-Triples as Oxigraph writes them: a triple a line, with single spaces."""
    lines = pl.Series("line", [text.decode()[:-1]]).str.split("\n").explode(empty_as_null=False)
    terms = lines.str.head(-2).str.splitn(" ", 3)
    return (
        terms.struct.rename_fields(["subject", "predicate", "object"])
        .struct.unnest()
        .hstack([lines])
    )


def _encoded(lines: pl.DataFrame) -> pl.DataFrame:
    term = pl.col("object")
    return lines.select(
        "predicate",
        pl.col("subject").hash(),
        node=pl.when(~term.str.starts_with('"')).then(term.hash()),
        # Each escape that Oxigraph writes is one of JSON's.
        literal=term.str.extract('^(".*")').str.json_decode(pl.String),
    )


def _hashed(iris: Any) -> pl.Series:
    return ("<" + pl.Series(iris, dtype=pl.String) + ">").hash()
