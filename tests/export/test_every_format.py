"""What other tools lose on the way to a file."""

import csv
import json
import math
import subprocess
import sys
from xml.etree import ElementTree

import polars as pl
import pytest
import rdflib

import dmkit

DM = rdflib.Namespace("https://w3id.org/dmkit#")
RDF_FORMATS = ["ttl", "nt", "rdf", "jsonld"]


def rows(run, path):
    run.write(path)
    if path.suffix == ".parquet":
        return pl.read_parquet(path).to_dicts()
    if path.suffix == ".csv":
        return list(csv.DictReader(path.read_text().splitlines()))
    return json.loads(path.read_text(), parse_constant=pytest.fail)


def graph(run, path):
    run.write(path)
    return rdflib.Graph().parse(path)


@pytest.fixture
def codes(tmp_path):
    (tmp_path / "log.csv").write_text("bill,code\n1,007\n1,7\n2,07\n")
    log = dmkit.read_log(tmp_path / "log.csv", basket="bill", item="code")
    return dmkit.mine.itemsets(log, min_count=1, max_length=1)


@pytest.fixture
def certain():
    baskets = [["p", "q"], ["p", "q"], ["q"], ["z"]]
    return dmkit.mine.rules(baskets, min_count=1, min_confidence=0, quality="conviction")


@pytest.mark.parametrize("extension", ["csv", "json", "parquet"])
def test_codes_and_infinity_survive_a_table(codes, certain, tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    assert ["".join(row["items"]) for row in rows(codes, path)] == ["007", "07", "7"]
    assert [float(row["conviction"]) for row in rows(certain, path)] == [math.inf, 1.5]


@pytest.mark.parametrize("extension", RDF_FORMATS)
def test_codes_and_infinity_survive_rdf(codes, certain, tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    read = graph(codes, path)
    labels = (read.value(item, rdflib.RDFS.label) for item in read.objects(None, DM.item))
    assert sorted(map(str, labels)) == ["007", "07", "7"]
    values = graph(certain, path).objects(None, DM.conviction)
    assert sorted(value.toPython() for value in values) == [1.5, math.inf]


def test_codes_survive_pmml(codes, tmp_path):
    codes.write(tmp_path / "out.pmml")
    items = ElementTree.parse(tmp_path / "out.pmml").iterfind(".//{*}Item")
    assert [item.get("value") for item in items] == ["007", "07", "7"]


def test_the_measures_of_eleven_rows():
    baskets = [["x", "y"]] * 2 + [["x"]] * 4 + [["y"]] * 5
    run = dmkit.mine.rules(
        baskets, min_count=1, min_confidence=0, consequent_items="y", measures="cosine"
    )
    figures = run.to_polars()["support", "confidence", "cosine", "lift"].row(0)
    assert figures == pytest.approx((2 / 11, 1 / 3, 0.3086, 0.5238), abs=5e-5)


def test_an_empty_result_is_no_failure(cli, tmp_path):
    (tmp_path / "few.dat").write_text("1\n2\n3\n")
    assert "1/3" in cli("mine", "rules", "few.dat", "--min-support", 0.5, "-o", "none.csv").stderr
    assert (tmp_path / "none.csv").read_text().startswith("antecedent,consequent,count,")


def test_data_may_come_through_a_pipe_and_the_reader_may_leave(examples):
    command = [sys.executable, "-m", "dmkit", "mine", "rules", "-", "--no-store"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.close()
        _, told = process.communicate((examples / "baskets.csv").read_bytes())
    assert b"1,000 baskets" in told
    assert b"Traceback" not in told
    assert b"Broken pipe" not in told
