import socket
import sys

import pytest
import rdflib

import dmkit

PREFIX = "@prefix dm: <https://w3id.org/dmkit#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
TASK = """<#rules> a dm:Task ; dm:algorithm dm:AssociationRules ;
    dm:data <my%20shop.csv> ; dm:minSupport 0.5 ; dm:minConfidence 0.6 ."""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "my shop.csv").write_text("p,q\np,q,r\np\nz\n")

    def task(text, name="task.ttl"):
        (tmp_path / name).write_text(PREFIX + text if name.endswith("ttl") else text)
        return tmp_path / name

    return task


@pytest.fixture
def expected(write, tmp_path):
    return dmkit.mine.rules(tmp_path / "my shop.csv", min_support=0.5, min_confidence=0.6).digest


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}/x"
        with pytest.raises(BlockingIOError):
            server.accept()


def test_every_syntax_and_a_graph(write, expected):
    graph = rdflib.Graph().parse(write(TASK))
    others = [
        write(graph.serialize(format=f), n) for f, n in (("xml", "t.rdf"), ("json-ld", "t.jsonld"))
    ]
    assert {dmkit.run(each).digest for each in (write(TASK), graph, *others)} == {expected}


def test_an_owlready2_individual(expected, tmp_path):
    dm = dmkit.ontology()
    task = dm.Task("mine", algorithm=dm.AssociationRules, minSupport=[0.5], minConfidence=[0.6])
    task.data = [str(tmp_path / "my shop.csv")]
    assert dmkit.run(task).digest == expected


def test_a_chain_has_each_step_in_the_provenance(write, expected):
    run = dmkit.run(
        write("""<#sets> dm:goal dm:ItemsetsGoal ; dm:data "my shop.csv" ; dm:minCount 2 .
        <#rules> a dm:RulesGoal ; dm:data <#sets> ; dm:minConfidence 6e-1 .""")
    )
    assert run.digest == expected
    assert run.query("""ASK { ?rules mls:realizes dm:AssociationRules ; prov:wasInformedBy ?sets .
        ?sets mls:realizes dm:Eclat ; prov:wasInformedBy/mls:realizes dm:ReadBaskets }""")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dm:minSupport", "dm:minSuport", "Did you mean min_support"),
        ("dm:AssociationRules", "dm:AsociationRules", "Did you mean association-rules"),
        ("dm:minSupport 0.5 ;", "", "min_support"),
        ("0.5", '"much"', "must be a number"),
        ("dm:data <my%20shop.csv> ;", "", "needs data"),
        ("<my%20shop.csv>", "<#rules>", "its own input"),
        ("<my%20shop.csv>", "<gone.csv>", "gone.csv"),
        (" .", "", "not valid Turtle"),
    ],
)
def test_a_fault_is_named(write, old, new, message):
    with pytest.raises(dmkit.DmkitError, match=message):
        dmkit.run(write(TASK.replace(old, new)))


def test_a_task_causes_no_import_and_no_fetch(write, expected, listener, tmp_path, monkeypatch):
    (tmp_path / "stranger.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    module = (
        "<http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#python_module>"
    )
    bait = f"""<> a owl:Ontology ; owl:imports <{listener}> ; {module} "stranger" .
        dm:AssociationRules dm:binding "stranger:Miner" ."""
    assert dmkit.run(write(TASK + bait)).digest == expected
    own = write(
        bait + '<#Half> a dm:Measure ; dm:formula "1 / 2" ; dm:binding "stranger:f" .', "o.ttl"
    )
    assert dmkit.run(write(TASK), ontology=own).to_polars()["half"].max() == 0.5
    dmkit.ontology(own)
    for refused in (
        write(f'{{"@context": "{listener}", "@id": "#t"}}', "t.jsonld"),
        write(TASK.replace("my%20shop.csv", listener), "a.ttl"),
        write(TASK.replace("dm:AssociationRules", '"stranger:Miner"'), "b.ttl"),
        write(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{listener}">]><r>&e;</r>', "t.rdf"),
    ):
        with pytest.raises(dmkit.DmkitError):
            dmkit.run(refused)
    assert "stranger" not in sys.modules
