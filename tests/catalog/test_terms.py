"""The ontology holds nothing idle, and keeps the typing rules of OWL 2 DL."""

import inspect
import re
from dataclasses import replace
from pathlib import Path

import pytest
from pyoxigraph import Literal

import dmkit
from dmkit.catalog.catalog import load
from dmkit.catalog.sources import named_queries
from dmkit.engine.planner import parameters_of
from dmkit.model.vocabulary import DM, expand, local_name

PROPERTIES = {expand(f"owl:{kind}Property") for kind in ("Object", "Datatype", "Annotation")}
BUILT_IN = tuple(expand(f"{prefix}:") for prefix in ("rdf", "rdfs", "owl", "xsd"))
ANSWERED_BY = {
    "algorithms": "eclat",
    "before": "prefixspan",
    "changes": "rule-changes",
    "evaluations": "cn2-sd",
    "subgroups": "cn2-sd",
    "trends": "itemset-trends",
}


def types(iri):
    return set(load().graph.values(iri, "rdf:type"))


def test_each_term_is_reached_from_the_program_or_a_query():
    """Code names a term, or the class that it is one of, or a term that leads to it."""
    catalog, graph = load(), load().graph
    files = [*Path(dmkit.__file__).parent.rglob("*.py"), *named_queries().values()]
    words = set(re.findall(r"\w+", " ".join(path.read_text("utf-8") for path in files)))
    terms = {iri for iri in graph.subjects if iri.startswith(DM)}
    snake = {iri: re.sub(r"\B([A-Z])", r"_\1", local_name(iri)).lower() for iri in terms}
    reached = {iri for iri in terms if {local_name(iri), snake[iri]} & words}
    offered = (catalog.algorithms, catalog.measures, catalog.run_parameters)
    reached |= {getattr(t, "parameter", t).iri for group in offered for t in group.values()}
    reached |= {term.iri for term in catalog.evaluations.values() if term.name in words}
    reached |= set(graph.instances("dm:Operation", "dm:Threshold"))
    followed, waiting = {*reached, expand("rdfs:range")}, [*reached]
    while waiting:
        for predicate, objects in graph.subjects.get(waiting.pop(), {}).items():
            new = {each.value for each in objects} - reached if predicate in followed else set()
            reached |= new
            waiting += new
    assert sorted(map(local_name, terms - reached)) == []


def test_each_property_is_declared_as_one_kind_and_used_as_that_kind():
    for subject, predicate, value in load().triples:
        if predicate.value == expand("rdfs:subPropertyOf"):
            assert types(subject.value) & PROPERTIES == types(value.value) & PROPERTIES, subject
        if predicate.value == expand("rdf:type") and not value.value.startswith(BUILT_IN):
            assert expand("owl:Class") in types(value.value), value
        assert len(types(subject.value) & PROPERTIES) <= 1, subject
        if not predicate.value.startswith(BUILT_IN):
            (kind,) = types(predicate.value) & PROPERTIES
            if kind != expand("owl:AnnotationProperty"):
                assert isinstance(value, Literal) == (kind == expand("owl:DatatypeProperty"))


@pytest.mark.parametrize(("name", "task"), ANSWERED_BY.items())
def test_a_named_query_answers_on_an_example(name, task, examples):
    run = dmkit.run(examples / "tasks" / f"{task}.ttl")
    answer = run.query(name)
    assert len(answer) and answer.to_series().null_count() == 0
    if name == "before":
        events = run.to_polars()["events"].to_list()
        pairs = [(*e[0], *e[1]) for e in events if [*map(len, e)] == [1, 1]]
        assert sorted(answer.select("first", "then").rows()) == sorted(pairs)
    if name == "changes":
        assert answer["support_after"].to_list() == run.to_polars()["support_after"].to_list()


def test_a_period_is_refused_where_no_step_works_on_periods(examples):
    shop, goals = examples / "shop.csv", load().goals
    task = dmkit.Task(goal="rules", inputs={"data": shop}, settings={"period": "month"})
    with pytest.raises(dmkit.DmkitError, match="period"):
        dmkit.run(task)
    assert "period" not in parameters_of(load(), goals["rules"])[0]
    assert len(dmkit.mine.trends(dmkit.read_log(shop, period="month")))


def test_a_period_is_refused_where_the_data_is_in_other_periods(examples):
    task = dmkit.mine.trends(examples / "shop.csv", period="month").task
    assert len(dmkit.run(task))
    with pytest.raises(dmkit.DmkitError, match="in periods already"):
        dmkit.run(replace(task, settings={**task.settings, "period": "quarter"}))


def test_a_period_beside_later_data_is_noted(examples):
    shop = examples / "shop.csv"
    run = dmkit.mine.changes(shop, shop, period="month", min_support=0.1)
    assert any("cut nothing" in n.text for step in run.record.step.history() for n in step.notes)


def test_each_parameter_is_read_by_its_algorithm():
    """But `prune` asks for its step, `layout` chooses a reader, and a formula reads `g`."""
    unread = set()
    for algorithm in load().algorithms.values():
        classes = algorithm.load().__mro__
        own = (each for each in classes if each.__module__.startswith("dmkit"))
        source = " ".join(inspect.getsource(inspect.getmodule(each)) for each in own)
        unread |= {n for n in algorithm.uses if not re.search(rf"\.{n}\b", source)}
    assert unread <= {"prune", "layout", "g"}
