import json
from pathlib import Path

import polars as pl
import pytest

LINES = "p,q,r\np,q,r\np,q\np\nz\n"


@pytest.fixture
def mined(cli):
    Path("in.csv").write_text(LINES)
    cli("mine", "rules", "in.csv", "--min-count=2", "--name=first", "--tag=shop", "-o", "run.ttl")


def test_names_tags_and_rm(cli, mined):
    assert "already named" in cli("mine", "rules", "in.csv", "--name=first", code=1).stderr
    cli("mine", "rules", "first", "--top=1")
    cli("name", "last", "second"), cli("tag", "second", "best", "shop")
    cli("tag", "first", "shop", "--remove")
    assert "first" not in (listed := cli("runs", "--tag=shop").stdout) and "best shop" in listed
    query = "SELECT ?name { ?run dm:runName ?name ; dm:tag 'best' }"
    assert cli("query", query, "--format=csv").stdout.split() == ["name", "second"]
    assert "taken for an id" in cli("name", "last", "beef", code=1).stderr
    cli("rm", "first", "nothing", code=1), cli("rm", "first")
    cli("replay", "second"), cli("rm", "second")
    assert not [path for path in Path(".dmkit").rglob("*") if path.suffix in (".parquet", ".sst")]


def test_why_rows_and_expects(cli, mined):
    assert "count=2" in cli("why", "q, p => r").stdout
    assert "It misses min_count=2" in cli("why", "z => p", "first").stdout
    cli("rows", "first", "q => r", "--exceptions", "-o", "rows.json")
    assert json.loads(Path("rows.json").read_text()) == [{"row": 3, "items": ["p", "q"]}]
    assert "p, q, r" in cli("rows", "first", "q => r").stdout
    told = cli("mine", "rules", "in.csv", "--min-count=2", "--expects", "q, p => r").stderr
    assert "Expected, and found: q, p => r" in told


def test_an_export_replays_on_its_file_alone(cli, mined):
    elsewhere = "--store=other"
    assert "in.csv with the SHA-256" in cli("replay", "run.ttl", elsewhere, code=1).stderr
    Path("in.csv").rename("moved.csv")
    assert "same result" in cli("replay", "run.ttl", "--data=moved.csv", elsewhere).stdout
    Path("in.csv").write_text(LINES + "p,q\n")
    told = cli("replay", "run.ttl", "--data=in.csv", elsewhere, code=1).stdout
    assert "checksum" in told and "changed" in told
    assert "not the data" in cli("import", "run.ttl", "--data=in.csv", elsewhere, code=1).stderr
    cli("import", "run.ttl", "--data=moved.csv", elsewhere), cli("replay", "last", elsewhere)


def test_apply_recounts_as_a_run_and_diff_compares(cli, mined):
    Path("new.csv").write_text("p,q\nq,z\n")
    cli("apply", "first", "new.csv", "--name=later")
    assert "new.csv" in cli("runs").stdout
    assert "in.csv" in cli("diff", "first", "later").stdout
    cli("diff", "first", "later", "-o", "diff.csv"), cli("replay", "later")
    row = pl.read_csv("diff.csv").filter(pattern="q => p").row(0, named=True)
    assert (row["confidence_before"], row["confidence_after"]) == (1, 0.5)


def test_apply_predicts_with_a_classifier(cli, examples):
    cli("mine", "cba", examples / "clinic.csv", "--target=diagnosis", "--min-support=0.1")
    table = pl.read_csv(examples / "clinic.csv", infer_schema=False)
    table.drop("diagnosis").head(50).write_csv("new.csv")
    assert "Saved as run" in cli("apply", "last", "new.csv", "-o", "classes.csv").stderr
    assert pl.read_csv("classes.csv")["prediction"].count() == 50
    cli("replay", "last")
