"""Edits to a copy of the ontology change the program, with no edit to Python."""

import inspect
import shutil
from dataclasses import dataclass

import pytest

import dmkit
from dmkit.catalog import sources
from dmkit.catalog.catalog import load
from dmkit.model.patterns import Patterns

BASKETS = [["p", "q"], ["p", "q"], ["p"], ["p"], ["p"], ["z"]]

MEASURE = """
@prefix dm: <https://w3id.org/dmkit#> .
<https://example.org/Surplus> a dm:Measure ; dm:formula "%s" .
"""


@pytest.fixture
def edit(tmp_path, monkeypatch):
    folder = shutil.copytree(sources.FOLDER, tmp_path / "ontology")
    monkeypatch.setattr(sources, "FOLDER", folder)

    def replace(name, old, new):
        text = (folder / name).read_text("utf-8")
        assert old in text
        (folder / name).write_text(text.replace(old, new), "utf-8")
        load.cache_clear()

    yield replace
    load.cache_clear()


@dataclass(frozen=True, kw_only=True)
class NoRules:
    def __init__(self, **settings):
        pass

    def run(self, context, data):
        context.note("rebound")
        sides = dict.fromkeys(["antecedent", "consequent"], "items")
        return Patterns(data.items, data.frame.clear().select("count", **sides), data.rows)


def test_a_default(edit, cli):
    assert len(dmkit.mine.rules(BASKETS, min_count=2)) == 1
    edit("algorithms/rules.ttl", "MinConfidence ; dm:default 0.5", "MinConfidence ; dm:default 0.4")
    assert len(dmkit.mine.rules(BASKETS, min_count=2)) == 2
    signature = inspect.signature(dmkit.mine.association_rules)
    assert signature.parameters["min_confidence"].default == 0.4
    assert "0.4" in cli("mine", "association-rules", "--help").stdout


def test_a_range(edit):
    edit(
        "parameters.ttl", "dm:above 0 ; dm:atMost 1 ; dm:alt", "dm:above 0.3 ; dm:atMost 1 ; dm:alt"
    )
    with pytest.raises(dmkit.TaskError, match=r"min_support must be above 0\.3"):
        dmkit.mine.itemsets(BASKETS, min_support=0.2)


def test_a_formula(edit):
    edit("measures.ttl", 'dm:formula "count / rows"', 'dm:formula "100 * count / rows"')
    assert dmkit.mine.itemsets(BASKETS, min_count=5).to_polars()["support"].item() == 500 / 6


def test_a_binding(edit, monkeypatch):
    monkeypatch.setattr(dmkit, "NoRules", NoRules, raising=False)
    old = "dmkit.algorithms.rules.association_rules:AssociationRules"
    edit("algorithms/rules.ttl", old, "dmkit:NoRules")
    run = dmkit.mine.association_rules(BASKETS, min_count=2)
    assert (len(run), run.notes) == (0, ["rebound"])


def test_a_priority_changes_the_plan(edit):
    def miner():
        return dmkit.mine.itemsets(BASKETS, min_count=2).algorithm

    assert miner() == "eclat"
    edit("algorithms/itemsets.ttl", "dm:priority 40", "dm:priority -1")
    assert miner() != "eclat"


def test_a_users_measure_is_a_column_and_in_the_rdf(tmp_path):
    (tmp_path / "own.ttl").write_text(MEASURE % "confidence - consequent_count / rows")
    run = dmkit.mine.rules(BASKETS, min_count=2, ontology=tmp_path / "own.ttl")
    assert run.to_polars()["surplus"].to_list() == [1 - 5 / 6]
    store = dmkit.Store(tmp_path / "store")
    store.add(run)
    query = "SELECT ?v { ?f <https://example.org/surplus> ?v . ?m dm:property ?p . ?f ?p ?v }"
    assert store.query(query)["v"].to_list() == [1 - 5 / 6]
    assert store[run.id].digest == run.digest


@pytest.mark.parametrize(
    "formula", ["__import__('os')", "count.real", "surplus", "cuont", "9**9**9"]
)
def test_a_users_formula_is_only_arithmetic(tmp_path, formula):
    (tmp_path / "own.ttl").write_text(MEASURE % formula)
    with pytest.raises(dmkit.OntologyError, match="surplus"):
        dmkit.mine.rules(BASKETS, min_count=2, ontology=tmp_path / "own.ttl")
