import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode

import pyoxigraph
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import JSON, POST, XML, SPARQLWrapper

import dmkit

BASKETS = [["p", "q"], ["p", "q"], ["p"], ["z"]]
DM = rdflib.Namespace("https://w3id.org/dmkit#")
FINDINGS = "SELECT (COUNT(*) AS ?n) { ?f a dm:Finding }"
ENDLESS = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@contextmanager
def serving(store, *options):
    command = [
        sys.executable,
        "-m",
        "dmkit",
        "serve",
        "--port=0",
        f"--store={store.path}",
        *options,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://(127.0.0.1:\d+)/", process.stderr.readline())[1]
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 0
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = dmkit.Store(tmp_path_factory.mktemp("store"))
    store.add(dmkit.mine.rules(BASKETS, min_count=2))
    return store


@pytest.fixture(scope="module")
def host(store):
    with serving(store, "--max-result=0.5", "--max-memory=150") as host:
        yield host


def request(host, query=None, method="GET", body=None, **headers):
    connection = HTTPConnection(host)
    path = f"/sparql?{urlencode({'query': query})}" if query else "/sparql"
    connection.request(method, path, body, headers)
    response = connection.getresponse()
    return response.status, response.headers["Content-Type"].split(";")[0], response.read().decode()


def findings(host):
    return int(request(host, FINDINGS, Accept="text/csv")[2].split()[1])


def test_sparqlwrapper_and_rdflib_query_it(host):
    client = SPARQLWrapper(f"http://{host}/sparql", returnFormat=JSON)
    client.setQuery("SELECT ?text { ?p a dm:AssociationRule ; rdfs:label ?text } ORDER BY ?text")
    client.setMethod(POST)
    rows = client.queryAndConvert()["results"]["bindings"]
    assert [row["text"]["value"] for row in rows] == ["p => q", "q => p"]
    client.setReturnFormat(XML)
    client.setQuery("CONSTRUCT WHERE { ?f dm:lift ?lift }")
    assert len(client.queryAndConvert()) == 2
    graph = rdflib.Graph(SPARQLStore(f"http://{host}/sparql"))
    assert {each.toPython() for each in graph.objects(None, DM.confidence)} == {1, 2 / 3}
    assert graph.query("ASK { ?f a dm:Finding }", initNs={"dm": DM}).askAnswer


def test_a_new_run_appears(host, store):
    before = findings(host)
    run = store.add(dmkit.mine.itemsets(BASKETS, min_count=2))
    assert findings(host) == before + 3
    store.remove(run)
    assert findings(host) == before


@pytest.mark.parametrize(
    ("query", "accept", "media_type"),
    [
        (FINDINGS, "*/*", "application/sparql-results+json"),
        (
            FINDINGS,
            "text/csv;q=0.2, application/sparql-results+xml",
            "application/sparql-results+xml",
        ),
        (FINDINGS, "text/*, text/csv;q=0", "text/tab-separated-values"),
        ("DESCRIBE dm:Lift", "", "text/turtle"),
        ("DESCRIBE dm:Lift", "application/ld+json", "application/ld+json"),
    ],
)
def test_content_is_negotiated(host, query, accept, media_type):
    assert request(host, query, Accept=accept)[:2] == (200, media_type)


def test_a_query_can_be_the_body(host):
    kind = {"Content-Type": "application/sparql-query; charset=utf-8"}
    answer = request(host, None, "POST", 'SELECT ?x { BIND("é+" AS ?x) }'.encode(), **kind)[2]
    assert json.loads(answer)["results"]["bindings"][0]["x"]["value"] == "é+"


def test_the_service_describes_itself(host):
    quads = pyoxigraph.parse(request(host)[2], pyoxigraph.RdfFormat.TURTLE)
    endpoints = [q.object.value for q in quads if q.predicate.value.endswith("#endpoint")]
    assert endpoints == [f"http://{host}/sparql"]


def test_what_it_refuses(host):
    update = "INSERT DATA { dm:a dm:b dm:c }"
    for status, cause, answer in [
        (400, "not valid SPARQL", request(host, "SELECT {")),
        (400, "cannot be updated", request(host, update)),
        (
            400,
            "SERVICE is refused",
            request(host, f"ASK {{ SERVICE <http://{host}/sparql> {{}} }}"),
        ),
        (400, "host", request(host, FINDINGS, Host="example.org")),
        (400, "exactly one", request(host, None, "POST", "", **FORM)),
        (403, "read-only", request(host, None, "POST", urlencode({"update": update}), **FORM)),
        (405, "", request(host, None, "PUT", "")),
        (406, "text/csv", request(host, FINDINGS, Accept="image/png")),
        (413, "bytes", request(host, None, "POST", " " * 1_000_001, **FORM)),
        (415, "Post a query", request(host, None, "POST", FINDINGS)),
        (507, "--max-result", request(host, f"SELECT * {ENDLESS}")),
        (507, "--max-memory", request(host, f"SELECT * {ENDLESS} ORDER BY ?a")),
    ]:
        assert answer[0] == status and cause in answer[2], answer
    assert findings(host) == 2


def test_a_runaway_query_ends_at_its_limit_while_others_are_answered(store):
    with serving(store, "--timeout=3") as host, ThreadPoolExecutor() as pool:
        runaway, answered = pool.submit(request, host, f"SELECT (COUNT(*) AS ?n) {ENDLESS}"), 0
        while not runaway.done():
            assert findings(host) == 2
            answered += 1
        assert answered > 2
        assert runaway.result()[0] == 504 and "3 s" in runaway.result()[2]
