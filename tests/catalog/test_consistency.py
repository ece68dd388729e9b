import re
import shutil
from pathlib import Path

import pytest
from pyoxigraph import NamedNode

import dmkit
from dmkit.catalog import checking, owl
from dmkit.catalog.catalog import load
from dmkit.graphs.parsing import read_rdf
from dmkit.model.graph import Graph
from dmkit.model.vocabulary import DM, MLS, PROV, RDF, expand
from dmkit.rdf.writing import quads

MINING = [a.name for a in load().algorithms.values() if a.role in ("Miner", "Refinement")]
java = pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java")


@pytest.fixture(scope="module")
def vocabularies(public):
    return [public / "vocabularies" / name for name in ("ml-schema.ttl", "prov-o.ttl")]


@pytest.fixture(scope="module")
def outputs(examples):
    """The triples of every example, cut to a few patterns each."""
    found = []
    for path in sorted((examples / "tasks").glob("*.ttl")):
        record = dmkit.run(path).record
        patterns = record.patterns.with_frame(record.patterns.frame.head(2))
        found += quads(type(record)(record.step, patterns, {}), load())
    return [quad.triple for quad in found]


def test_the_ontology_is_complete():
    assert list(checking.faults(load())) == []


@pytest.mark.parametrize("name", MINING)
def test_each_algorithm_has_an_oracle_and_an_example(name, examples):
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("*.py"))
    assert f'"{name}"' in "".join(re.findall(r"mark\.oracle\(([^)]*)\)", tests))
    run = dmkit.run(examples / "tasks" / f"{name}.ttl")
    assert len(run) and name in [step.algorithm for step in run.record.step.history()]
    assert dmkit.run(run.task, threads=1).digest == run.digest


def test_every_emitted_term_is_declared(outputs, vocabularies):
    foreign = Graph(quad for path in vocabularies for quad in read_rdf(path))
    for iri in {term.value for triple in outputs for term in triple if isinstance(term, NamedNode)}:
        if iri.startswith(DM):
            assert all(load().graph.terms(iri, key) for key in ("rdfs:label", "skos:definition")), (
                iri
            )
        elif iri.startswith((MLS, PROV)):
            assert foreign.terms(iri, RDF + "type"), iri


@java
def test_hermit_accepts_real_output_with_the_vocabularies(outputs, vocabularies):
    foreign = [quad.triple for path in vocabularies for quad in read_rdf(path)]
    reasoned = owl.reason([*load().triples, *foreign, *outputs])
    asserted = Graph(load().entailed())
    for each in (each for each in reasoned.world.classes() if each.iri.startswith(DM)):
        inferred = {up.iri for up in each.ancestors(include_self=False) if up.iri.startswith(DM)}
        assert inferred <= set(asserted.values(each.iri, "rdfs:subClassOf"))


@java
def test_hermit_rejects_a_model_as_a_runs_input(cli, vocabularies):
    run = dmkit.mine.rules([["p", "q"]], min_count=1)
    run.write("run.ttl")
    assert "no inconsistency" in cli("ontology", "check", "run.ttl", *vocabularies).stdout
    iri = f"https://w3id.org/dmkit/run/{run.id}"
    Path("wrong.nt").write_text(f"<{iri}> <{expand('mls:hasInput')}> <{iri}/output> .")
    result = cli("ontology", "check", "run.ttl", "wrong.nt", *vocabularies, code=1)
    assert "inconsistent" in result.stderr
