"""Reads what a user knows of the items: the groups that they belong to, and their IRIs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from pyoxigraph import Literal, NamedNode

from dmkit.graphs.parsing import SYNTAXES, read_rdf
from dmkit.model.contract import Context
from dmkit.model.datasets import Taxonomy
from dmkit.model.errors import DataError
from dmkit.model.source import Source
from dmkit.model.vocabulary import OWL, RDF, RDFS, SKOS, local_name
from dmkit.readers.grids import opened
from dmkit.readers.records import Records, as_nominal

MAX_LINKS = 20_000_000

_SCHEMA = dict.fromkeys(["name", "iri", "group", "level", "group_iri"], pl.String)
_UPWARD = {SKOS + "broader", SKOS + "broaderTransitive", RDFS + "subClassOf", RDF + "type"}
_DOWNWARD = {SKOS + "narrower", SKOS + "narrowerTransitive"}
_NAMING = [SKOS + "prefLabel", RDFS + "label", SKOS + "notation", SKOS + "altLabel"]

Link = tuple[str | None, ...]


@dataclass(frozen=True, kw_only=True)
class ReadTaxonomy:
    def run(self, context: Context, data: Source) -> Taxonomy:
        if data.path and data.path.suffix.lower() in SYNTAXES:
            frame = pl.DataFrame(list(_of_graph(data.path)), _SCHEMA, orient="row")
        else:
            frame = _of_levels(context, data)
        return Taxonomy(frame.drop_nulls("name").unique().sort(pl.all()))


def _of_levels(context: Context, source: Source) -> pl.DataFrame:
    """The first column has the items, one named `iri` their IRIs, and each other one a level."""
    records = Records(opened(source, None, None, None, None).grid)
    columns = records.read(context, records.names, ())
    names, *levels = (as_nominal(column).cast(pl.String) for column in columns)
    iris = next((column for column in levels if column.name.lower() in ("iri", "uri")), None)
    levels = [column for column in levels if column is not iris and column.count()]
    if iris is None and not levels:
        raise DataError("A taxonomy needs a column of items, then one of groups or one named iri.")
    for iri in [] if iris is None else iris.drop_nulls():
        try:
            NamedNode(iri)
        except ValueError:
            raise DataError(
                f"{iri[:200]!r} is not an IRI, such as https://example.org/milk."
            ) from None
    known = pl.DataFrame({"name": names, "iri": iris})
    frames = [known.with_columns(group=level, level=pl.lit(level.name)) for level in levels]
    return pl.concat([pl.DataFrame(schema=_SCHEMA), known, *frames], how="diagonal_relaxed")


def _of_graph(path: Path) -> Iterator[Link]:
    """Each name of each resource, with every group above it. A group holds itself too."""
    parents: dict[str, set[str]] = defaultdict(set)
    labels: dict[str, list[tuple[int, bool, str]]] = defaultdict(list)
    for subject, predicate, value, _ in read_rdf(path):
        if not isinstance(subject, NamedNode):
            continue
        if isinstance(value, Literal) and predicate.value in _NAMING:
            is_foreign = not (value.language or "en").startswith("en")
            labels[subject.value].append((_NAMING.index(predicate.value), is_foreign, value.value))
        elif isinstance(value, NamedNode) and not value.value.startswith((OWL, RDF, RDFS, SKOS)):
            if predicate.value in _UPWARD:
                parents[subject.value].add(value.value)
            elif predicate.value in _DOWNWARD:
                parents[value.value].add(subject.value)
    groups = set().union(*parents.values())
    titles = _titles(
        {iri: min(labels[iri])[2] if labels.get(iri) else local_name(iri) for iri in groups}
    )
    links = 0
    for iri in {*labels, *parents, *groups}:
        above = _ancestors(iri, parents) | ({iri} & groups)
        names = {iri, local_name(iri), *(text for *_, text in labels.get(iri, ()))}
        if (links := links + len(names) * len(above)) > MAX_LINKS:
            raise DataError(f"{path.name} links names to groups more than {MAX_LINKS:,} times.")
        for name in names:
            yield name, iri, None, None, None
            yield from ((name, iri, titles[group], "group", group) for group in above)


def _ancestors(iri: str, parents: dict[str, set[str]]) -> set[str]:
    found: set[str] = set()
    frontier = {iri}
    while frontier := set().union(*(parents.get(each, ()) for each in frontier)) - found:
        found |= frontier
    return found


def _titles(labels: dict[str, str]) -> dict[str, str]:
    """A group's label, or its IRI where two groups have one label."""
    frame = pl.DataFrame(list(labels.items()), {"iri": pl.String, "label": pl.String}, orient="row")
    title = pl.when(pl.col("label").is_unique()).then("label").otherwise("iri")
    return dict(frame.select("iri", title).iter_rows())
