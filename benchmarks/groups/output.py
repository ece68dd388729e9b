"""Writing rules: as Turtle with their provenance, and as a report."""

import tempfile
from pathlib import Path

from benchmarks.jobs import Job, Tool, data_file

_MANY, _VERY_MANY = 100_000, 1_000_000


def some_rules(size):
    from dataclasses import replace

    import dmkit

    settings = {"min_count": 3, "min_confidence": 0.3, "max_consequent": None}
    record = dmkit.mine.rules(data_file("groceries.csv"), **settings).record
    patterns = record.patterns.with_frame(record.patterns.frame.head(size))
    step = replace(record.step, output=record.step.output._replace(size=size))
    return dmkit.Run(replace(record, step=step, patterns=patterns))


def _written(write, extension):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, f"rules{extension}"))


def _ours(size, extension):
    def prepare(scale):
        run = some_rules(size * scale)
        return lambda: _written(run.write, extension)

    return Tool(f"dmkit {extension}", prepare, answer=None)


def _peer(name, write):
    """A library makes its terms from the same triples as plain text, and writes them."""

    def prepare(scale):
        from dmkit.rdf.writing import quads

        run = some_rules(_MANY)
        plain = [
            (s.value, p.value, o.value, o.datatype.value if hasattr(o, "datatype") else None)
            for s, p, o, _ in quads(run.record, run.catalog)
        ]
        return lambda: _written(lambda path: write(plain, path), ".ttl")

    return Tool(name, prepare, answer=None)


def _terms(plain, node, literal):
    for s, p, o, datatype in plain:
        yield node(s), node(p), literal(o, datatype=node(datatype)) if datatype else node(o)


def _oxigraph(plain, path):
    from pyoxigraph import Literal, NamedNode, Triple, serialize

    serialize((Triple(*each) for each in _terms(plain, NamedNode, Literal)), path)


def _rdflib(plain, path):
    from rdflib import Graph, Literal, URIRef

    graph = Graph()
    graph.addN((*each, graph) for each in _terms(plain, URIRef, Literal))
    graph.serialize(path)


_OXIGRAPH, _RDFLIB = _peer("pyoxigraph", _oxigraph), _peer("rdflib", _rdflib)

JOBS = [
    Job("Turtle", "100,000 rules", _ours(_MANY, ".ttl"), [_OXIGRAPH], goal=10, scales=True),
    Job("Turtle", "100,000 rules, against rdflib", _ours(_MANY, ".ttl"), [_RDFLIB], goal=100),
    Job(
        "report",
        "a million rules",
        _ours(_VERY_MANY, ".html"),
        [_ours(_VERY_MANY, ".ttl")],
        goal=1,
        shows_memory=True,
    ),
]
