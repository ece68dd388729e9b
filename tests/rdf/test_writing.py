import math
import os

import pyoxigraph
import pytest
import rdflib

import dmkit

DM = rdflib.Namespace("https://w3id.org/dmkit#")
ODD = [
    "nuts, salted",
    '7" tin',
    "#SUP:",
    "-1",
    "=SUM(A1)",
    "<b>",
    "a\r\nb",
    "é\\u0041",
    "..",
    "007",
    "7",
]
SYNTAXES = {"ttl": "turtle", "nt": "nt", "rdf": "xml", "jsonld": "json-ld"}


@pytest.fixture(scope="module")
def run():
    baskets = [ODD, ODD, ["007"], ["z"]]
    return dmkit.mine.rules(baskets, min_count=2, max_length=2, measures=["conviction"])


def test_each_syntax_reads_back_to_the_same_graph(run, tmp_path):
    graphs, stores = [], []
    for extension, name in SYNTAXES.items():
        path = tmp_path / f"run.{extension}"
        run.write(path)
        graphs.append(set(rdflib.Graph().parse(path, format=name)))
        stores.append(set(pyoxigraph.parse(path=path)))
    assert all(each == graphs[0] for each in graphs) and all(each == stores[0] for each in stores)
    assert len(graphs[0]) == len(stores[0])
    assert not any(isinstance(term, rdflib.BNode) for triple in graphs[0] for term in triple)


def test_values_are_exact_and_items_unchanged(run):
    graph = run.to_rdflib()
    labels = {str(graph.value(each, rdflib.RDFS.label)) for each in graph.subjects(None, DM.Item)}
    assert labels == set(ODD)
    assert {each.toPython() for each in graph.objects(None, DM.confidence)} == {1.0, 2 / 3}
    assert {each.toPython() for each in graph.objects(None, DM["count"])} == {2}
    best = run.query("SELECT ?c { ?f dm:conviction ?c } ORDER BY DESC(?c) LIMIT 1")
    assert best.item() == math.inf


def test_an_undefined_measure_is_left_out():
    run = dmkit.mine.rules([["p", "q"]], min_count=1, measures=["conviction"])
    assert run.to_polars()["conviction"].null_count() == 2
    assert not run.query("ASK { ?f dm:conviction ?c }")


def test_a_rule_has_one_iri_in_every_run():
    def iris(baskets):
        run = dmkit.mine.rules(baskets, min_count=1, min_confidence=0)
        return dict(run.query("SELECT ?text ?p { ?f dm:pattern ?p . ?p rdfs:label ?text }").rows())

    first, second = iris([["p", "q", "r"]]), iris([["a", "q", "r", "p"], ["b"]])
    assert first.items() <= second.items()
    assert len(set(second.values())) == len(second)
    assert first["p => q"] == "https://w3id.org/dmkit/pattern/d280eccc184068e76efe5f6c4d35957f"


def test_one_run_gives_the_same_bytes_and_no_path(tmp_path):
    (tmp_path / "in.csv").write_text("p,q\np,q,r\nq\n")
    run = dmkit.mine.rules(tmp_path / "in.csv", min_count=1, measures=["leverage", "cosine"])
    store = dmkit.Store(tmp_path / "store")
    run.write(tmp_path / "a.ttl")
    store[store.add(run)].write(tmp_path / "b.ttl")
    assert (tmp_path / "a.ttl").read_bytes() == (tmp_path / "b.ttl").read_bytes()
    assert str(tmp_path) not in (tmp_path / "a.ttl").read_text()


def test_the_item_base_can_be_set():
    run = dmkit.mine.itemsets([["a b"]], min_count=1, item_base="https://example.org/goods#")
    assert run.query("SELECT ?i { ?p dm:item ?i }").item() == "https://example.org/goods#a%20b"


def test_a_failed_write_harms_nothing(tmp_path):
    (tmp_path / "run.rdf").write_text("before")
    with pytest.raises(dmkit.StoreError, match="RDF/XML cannot hold"):
        dmkit.mine.itemsets([["\x1b[31m"]], min_count=1).write(tmp_path / "run.rdf")
    assert os.listdir(tmp_path) == ["run.rdf"]  # noqa: PTH208
    assert (tmp_path / "run.rdf").read_text() == "before"
