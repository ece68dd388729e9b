"""Other people's software reads what dmkit writes."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from lxml import etree
from prov.model import ProvActivity, ProvDocument, ProvUsage
from rocrate.rocrate import ROCrate
from SPARQLWrapper import JSON, SPARQLWrapper

import dmkit

BASKETS = [["p", 'a<b & "c"'], ["p", 'a<b & "c"', "q"], ["p", "q"], ["z"]]
PMML = {"": "http://www.dmg.org/PMML-4_4"}


@pytest.fixture(scope="module")
def run():
    return dmkit.mine.rules(BASKETS, min_count=1, measures=["leverage", "jaccard"])


def test_pmml_is_valid_and_has_every_rule(run, public, tmp_path):
    schema = etree.XMLSchema(file=public / "vocabularies" / "pmml-4-4.xsd")
    others = dmkit.mine.itemsets(BASKETS, min_count=1), dmkit.mine.rules(BASKETS, min_count=9)
    for each in (*others, run.evaluate([["z", "p"]]), run):
        each.write(tmp_path / "run.pmml")
        schema.assertValid(tree := etree.parse(tmp_path / "run.pmml"))
    items = {each.get("id"): each.get("value") for each in tree.iterfind(".//Item", PMML)}
    sets = {
        s.get("id"): [items[i.get("itemRef")] for i in s] for s in tree.iterfind(".//Itemset", PMML)
    }
    rules = [
        (sets[r.get("antecedent")], sets[r.get("consequent")], float(r.get("confidence")))
        for r in tree.iterfind(".//AssociationRule", PMML)
    ]
    assert rules == run.to_polars().select("antecedent", "consequent", "confidence").rows()


def test_pmml_refuses_other_patterns(tmp_path):
    with pytest.raises(dmkit.StoreError, match="these are sequential patterns"):
        dmkit.mine.sequences([["a", "b"]], min_count=1).write(tmp_path / "run.pmml")


def test_rocrate_reads_the_crate(run, tmp_path):
    run.write(tmp_path / "run.zip", with_data=True)
    crate = ROCrate(tmp_path / "run.zip")
    assert crate.root_dataset["conformsTo"].id == "https://w3id.org/ro/wfrun/process/0.5"
    action = crate.get(f"#{run.id}")
    assert (action.type, action["instrument"]["name"]) == ("CreateAction", "dmkit")
    assert {"run.ttl", "patterns.csv"} <= {each.id for each in action["result"]}
    assert {each["name"]: each.get("value") for each in action["object"]}["min_count"] == "1"
    assert all(Path(each.source).is_file() for each in crate.data_entities)


@pytest.mark.filterwarnings("ignore")
def test_prov_reads_the_provenance(run, tmp_path):
    run.write(tmp_path / "run.ttl")
    document = ProvDocument.deserialize(tmp_path / "run.ttl", format="rdf", rdf_format="turtle")
    activities = {each.identifier.uri[-32:]: each for each in document.get_records(ProvActivity)}
    assert activities.keys() == {step.id for step in run.record.step.history()}
    assert activities[run.id].get_endTime() == run.record.step.ended
    assert list(document.get_records(ProvUsage))


def test_oxigraph_accepts_a_run(run, cli):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    host = "{}:{}".format(*address)
    program = shutil.which("oxigraph", path=Path(sys.executable).parent)
    with subprocess.Popen([program, "serve", "--bind", host], stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(400):
                with suppress(OSError), socket.create_connection(address):
                    break
                time.sleep(0.05)
            dmkit.Store().add(run)
            cli("export", "last", "--to", f"http://{host}/store")
            cli("export", "last", "--to", f"http://{host}/store", "--graph", "urn:x:runs")
            assert "404" in cli("export", "last", "--to", f"http://{host}/none", code=1).stderr
            client = SPARQLWrapper(f"http://{host}/query", returnFormat=JSON)
            lift = "?f <https://w3id.org/dmkit#lift> ?lift"
            client.setQuery(f"SELECT ?f {{ {lift} GRAPH <urn:x:runs> {{ {lift} }} }}")
            assert len(client.queryAndConvert()["results"]["bindings"]) == len(run)
        finally:
            server.kill()


def test_a_redirect_is_a_failure_and_a_password_is_not_shown(run):
    seen = []

    class Moved(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append((self.path, self.headers["Authorization"]))
            self.send_response(302)
            self.send_header("Location", "/login")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Moved) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(dmkit.StoreError, match="302") as caught:
            run.send(f"http://me:secret@127.0.0.1:{server.server_port}/data")
    assert seen == [("/data?default", "Basic bWU6c2VjcmV0")]
    assert "secret" not in str(caught.value)
