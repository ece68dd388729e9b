"""pySHACL and dmkit's own validation agree."""

import re
from dataclasses import replace

import pyshacl
import pytest
import rdflib

import dmkit
from dmkit.catalog.catalog import load
from dmkit.model.vocabulary import DM, SKOS, local_name

TASK = """@prefix dm: <https://w3id.org/dmkit#> .
<#t> a dm:Task ; dm:algorithm dm:AssociationRules ; dm:data <baskets.csv> ;
    dm:minSupport 0.1 ; dm:minConfidence 0.5 ."""
MORE = "dm:minConfidence 0.5"
VALID = [
    ("dm:algorithm dm:AssociationRules", "dm:goal dm:RulesGoal"),
    ("dm:Task ; dm:algorithm dm:AssociationRules", "dm:RulesGoal"),
    ("dm:minSupport 0.1", "dm:minCount 90"),
    ("0.5", "5e-1, 1"),
    ("0.5", "( 0 0.5 )"),
    (MORE, 'dm:maxLength "none" ; dm:measures dm:Phi, "odds_ratio" ; dm:via dm:FpGrowth'),
    (MORE, '<https://example.org/owner> "anyone"'),
]
INVALID = [
    ("0.1", "0"),
    ("0.1", "1.5"),
    ("0.1", '"much"'),
    ("0.1", "true"),
    ("0.5", "( 0.5 2 )"),
    ("dm:minSupport 0.1 ;", ""),
    ("dm:minSupport", "dm:minSuport"),
    ("dm:AssociationRules", "dm:Nothing"),
    ("dm:AssociationRules", "dm:AssociationRules, dm:Eclat"),
    ("dm:algorithm dm:AssociationRules ;", ""),
    ("dm:data <baskets.csv> ;", ""),
    ("<baskets.csv>", "<baskets.csv>, <shop.csv>"),
    ("<baskets.csv>", "<urn:elsewhere>"),
    (MORE, "dm:goal dm:RulesGoal"),
    (MORE, "dm:minCount 5"),
    (MORE, "dm:maxLength 2.5"),
    (MORE, "dm:beamWidth 3"),
    (MORE, 'dm:prune "all"'),
    (MORE, "dm:measures dm:Luck"),
]


@pytest.fixture(scope="module")
def verdict():
    shapes = rdflib.Graph().parse(data=dmkit.export_ontology("shacl"))
    return lambda graph: pyshacl.validate(graph, shacl_graph=shapes)[::2]


def test_every_example_and_its_output_conform(verdict, examples):
    graph = rdflib.Graph()
    for path in sorted((examples / "tasks").glob("*.ttl")):
        graph.parse(path)
        record = dmkit.run(path).record
        few = record.patterns.with_frame(record.patterns.frame.head(1))
        graph += dmkit.Run(replace(record, patterns=few)).to_rdflib()
    graph += dmkit.mine.itemsets([["a"]], min_support=[1, 2])[0].to_rdflib()
    conforms, report = verdict(graph)
    assert conforms, report[:3000]


@pytest.mark.parametrize("change", VALID + INVALID, ids=str)
def test_a_changed_task_gets_the_same_verdict(change, verdict, examples):
    graph = rdflib.Graph().parse(data=TASK.replace(*change), publicID=(examples / "t.ttl").as_uri())
    try:
        runs = not getattr(dmkit.run(graph), "failures", None)
    except dmkit.DmkitError:
        runs = False
    assert verdict(graph)[0] == runs == (change in VALID)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("confidence", 1.5),
        ("support", "high"),
        ("count", 99),
        ("pattern", None),
        ("consequent", None),
        ("id", None),
        ("count", None),
    ],
)
def test_a_changed_result_is_rejected(key, value, verdict):
    graph = dmkit.mine.rules([["p", "q"], ["p"]], min_count=1).to_rdflib()
    predicate = rdflib.URIRef(DM + key)
    subject = min(graph.subjects(predicate))
    graph.remove((subject, predicate, None))
    if value:
        graph.add((subject, predicate, rdflib.Literal(value)))
    assert not verdict(graph)[0]


def test_owl_and_turtle_say_the_same(cli):
    cli("ontology", "export", "--format", "owl", "-o", "dmkit.owl")
    turtle = cli("ontology", "export").stdout
    graphs = rdflib.Graph().parse("dmkit.owl", format="xml"), rdflib.Graph().parse(data=turtle)
    named = [
        {t for t in each if not any(isinstance(n, rdflib.BNode) for n in t)} for each in graphs
    ]
    assert named[0] == named[1] and len(graphs[0]) == len(graphs[1]) == len(set(load().triples))


def test_each_listed_foreign_term_is_mapped(public):
    listing = (
        (public / "vocabularies" / "README.md").read_text("utf-8").partition("Terms to map to")[2]
    )
    lists = re.findall(r"^(?:- [A-Za-z ]+|\w+, `\S+`): (.*)\.$", listing, re.MULTILINE)
    listed = {name.split()[0] for line in lists for name in line.split(", ")}
    links = (
        t
        for t in load().triples
        if t.predicate.value.startswith(SKOS) and "Match" in t.predicate.value
    )
    assert len(listed) > 70 and listed == {local_name(each.object.value) for each in links}


@pytest.mark.parametrize(("name", "syntax"), [("o.owl", "owl"), ("o.pddl", "pddl")])
def test_the_extension_gives_the_format(cli, tmp_path, name, syntax):
    cli("ontology", "export", "-o", tmp_path / name)
    assert (tmp_path / name).read_text("utf-8") == dmkit.export_ontology(syntax)
