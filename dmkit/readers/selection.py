"""The answer to a SPARQL SELECT over an RDF file, as columns."""

import polars as pl
import pyoxigraph

from dmkit.graphs.parsing import read_rdf
from dmkit.graphs.querying import answer, solutions
from dmkit.model.errors import DataError
from dmkit.model.source import Source


def selected(source: Source, query: str) -> pl.DataFrame:
    if source.path is None:
        raise DataError("select needs the path of an RDF file as the data.")
    if not isinstance(solutions(pyoxigraph.Store(), query), pyoxigraph.QuerySolutions):
        raise DataError("select takes a SELECT query, whose variables become the columns.")
    graph = pyoxigraph.Store()
    # A blank node may be a basket. It keeps its name, so that every reading is the same.
    quads = read_rdf(source.path, rename_blank_nodes=False)
    graph.extend(pyoxigraph.Quad(*quad.triple) for quad in quads)
    frame = answer(graph, query)
    if frame.is_empty():
        raise DataError(f"The query selects no rows from {source.path.name}.")
    return frame.sort(pl.all())  # A query's rows come in no set order.
