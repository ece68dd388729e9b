import pytest

import dmkit

GRAPH = """@prefix : <https://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:milk rdfs:label "milk" . :tea rdfs:label "tea" .
:a :has :milk, :tea ; :age 30 . _:b :has :milk ; :age 40.5 . [ :has :milk, :tea ; :age 50 ] ."""
LOG = """SELECT ?basket ?item ?label {
    ?basket <https://example.org/has> ?item . ?item rdfs:label ?label }"""


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "graph.ttl").write_text(GRAPH)
    return tmp_path / "graph.ttl"


def test_a_select_is_a_log_whose_items_keep_their_iris(graph):
    run = dmkit.mine.rules(graph, select=LOG, min_count=2, min_confidence=1)
    found = run.query(
        "SELECT ?x ?l ?n { ?f dm:count ?n ; dm:pattern/dm:antecedent ?x . ?x dm:itemLabel ?l }"
    )
    assert found.rows() == [("https://example.org/tea", "tea", 2)]
    assert dmkit.mine.rules(graph, select=LOG, min_count=2, min_confidence=1).digest == run.digest


def test_a_select_is_a_table_with_numbers(graph):
    table = dmkit.read_table(graph, select="SELECT ?age { [] <https://example.org/age> ?age }")
    assert table.frame["age"].to_list() == [30, 40.5, 50]


@pytest.mark.parametrize(
    ("select", "cause"),
    [
        (None, "--select"),
        ("ASK {}", "SELECT query"),
        ("SELECT ?x { ?x a ?x }", "no rows"),
        ("x", "not valid"),
    ],
)
def test_a_fault_is_named(graph, select, cause):
    with pytest.raises(dmkit.DmkitError, match=cause):
        dmkit.mine.rules(graph, select=select)
