import csv
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dmkit.catalog.catalog import load
from dmkit.catalog.describing import methods
from dmkit.catalog.sources import named_queries


@pytest.fixture
def shop(cli):
    Path("shop.csv").write_text("p,q\np,q,\x1b[31m[bold]\np\nz\n")
    return "shop.csv"


def test_the_main_job(cli, public):
    data = Path(shutil.copy(public / "data" / "groceries.csv", "."))
    cli(
        "mine", "rules", data, "--min-support", "0.01", "--min-confidence", "0.5", "-o", "rules.ttl"
    )
    Path("task.ttl").write_text("""@prefix dm: <https://w3id.org/dmkit#> .
        <#rules> a dm:Task ; dm:algorithm dm:AssociationRules ;
            dm:data <groceries.csv> ; dm:minSupport 0.01 ; dm:minConfidence 0.5 .""")
    assert "15 rules" in cli("run", "task.ttl").stderr
    rows = list(csv.DictReader(cli("query", "rules", "--format", "csv").stdout.splitlines()))
    assert len(rows) == 30 and len({(row["rule"], row["lift"]) for row in rows}) == 15
    assert {row["sha256"] for row in rows} == {hashlib.sha256(data.read_bytes()).hexdigest()}
    assert all("min_support=0.01" in row["settings"] for row in rows)
    assert all(row["algorithm"].endswith("#AssociationRules") for row in rows)


def test_a_run_is_listed_shown_and_exported(cli, shop):
    mined = cli("mine", "rules", shop, "--min-count", "1", "--measures", "cosine,leverage")
    assert "q => p" in mined.stdout and "cosine" in mined.stdout
    assert "\\x1b[31m[bold]" in mined.stdout and "\x1b" not in mined.output
    assert max(map(len, mined.stdout.splitlines())) <= 80
    run = cli("runs").stdout.splitlines()[1].split()[0]
    assert mined.stdout in cli("show", run).stdout
    cli("export", "last", "-o", "rules.json")
    assert json.loads(Path("rules.json").read_text())[0]["cosine"]
    answer = json.loads(cli("query", "runs", "--format", "json").stdout)
    assert answer["results"]["bindings"][0]["id"]["value"].startswith(run)


def test_the_screen_shows_some_and_the_file_has_all(cli):
    Path("wide.dat").write_text((" ".join(map(str, range(50))) + "\n") * 2)
    arguments = ("mine", "rules", "wide.dat", "--min-count", "2", "--max-length", "2", "--no-store")
    assert len(cli(*arguments).stdout.splitlines()) == 21
    cli(*arguments, "-o", "rules.csv")
    assert len(Path("rules.csv").read_text().splitlines()) == 2451
    assert not Path(".dmkit").exists()


def test_a_stored_run_can_be_the_data(cli, shop):
    cli("mine", "itemsets", shop, "--min-count", "2")
    assert "q => p" in cli("mine", "rules", "last").stdout


def test_the_input_is_never_overwritten(cli, shop):
    before = Path(shop).read_bytes()
    assert "is an input" in cli("mine", "rules", shop, "-o", shop, code=1).stderr
    assert Path(shop).read_bytes() == before


def test_the_output_is_written_though_the_store_fails(cli, shop):
    result = cli(
        "mine", "itemsets", shop, "--min-count", "2", "-o", "a.csv", "--store", shop, code=1
    )
    assert "Cannot save" in result.stderr and Path("a.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("mine eclta shop.csv", 1, "Did you mean eclat"),
        ("mine rules shop.csv --min-suport 1", 2, "--min-support"),
        ("mine rules shop.csv --min-support 5", 1, "min_count"),
        ("mine rules gone.csv --min-count 1", 1, "gone.csv"),
        ("show last", 1, "no runs"),
        ("describe lfit", 1, "Did you mean lift"),
        ("mien", 2, "Did you mean mine"),
    ],
)
def test_an_error_is_one_message(cli, shop, arguments, code, message):
    result = cli(*arguments.split(), code=code)
    assert message in result.stderr and not result.stdout


def test_everything_has_help_and_a_description(cli):
    catalog = load()
    for name in (*catalog.goals, *catalog.algorithms, *catalog.measures, *catalog.parameters):
        assert cli("describe", name).stdout.startswith(f"{name}: ")
    for method in methods(catalog):
        assert "--max-patterns" in cli("mine", method.name, "--help").stdout
    assert all(goal in cli("describe").stdout for goal in catalog.goals)


@pytest.mark.parametrize("name", named_queries())
def test_a_named_query_is_valid(cli, name):
    assert name in cli("query").stdout
    assert cli("query", name, "--format", "csv").stdout


@pytest.mark.parametrize("command", ["--help", "describe", "runs"])
def test_a_light_command_imports_nothing_heavy(cli, command):
    started = [sys.executable, "-X", "importtime", "-m", "dmkit", command]
    imports = subprocess.run(started, capture_output=True, text=True, check=True).stderr
    assert not any(f" {name}\n" in imports for name in ("numba", "polars", "rdflib", "numpy"))
