"""The example plug-in, found through a real entry point."""

import runpy
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

import dmkit
from dmkit import testing
from dmkit.catalog.catalog import load


@pytest.fixture
def install(examples, tmp_path, monkeypatch):
    """Lays the package out as an installer would, after replacing some text in its files."""

    def forget():
        load.cache_clear()
        for name in [each for each in sys.modules if each.startswith("dmkit_partners")]:
            del sys.modules[name]

    def installed(old="", new=""):
        site, source = tmp_path / "site", examples / "plugin"
        project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
        package = shutil.copytree(source / "dmkit_partners", site / "dmkit_partners")
        files = [each for each in package.iterdir() if each.is_file() and old in each.read_text()]
        assert files
        for path in files:
            path.write_text(path.read_text().replace(old, new))
        (info := site / "dmkit_partners-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        ((group, points),) = project["entry-points"].items()
        lines = [f"[{group}]", *map(" = ".join, points.items())]
        (info / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.syspath_prepend(site)
        forget()

    yield installed
    forget()


@pytest.fixture(scope="module")
def oracle(examples):
    return runpy.run_path(examples / "plugin/tests/test_partners.py")["best_partners"]


def test_it_appears_everywhere(install, cli, examples):
    install()
    data = examples / "baskets.csv"
    assert "dmkit-partners 1.0" in cli("describe", "best-partners").stdout
    assert "read-baskets > best-partners" in cli("plan", data).stdout
    for syntax in ("pddl", "shacl"):
        assert "best-partners" in cli("ontology", "export", "--format", syntax).stdout
    cli("mine", "best-partners", data, "--partners", 2, "-o", "r.ttl")
    assert "partners#excessRows" in Path("r.ttl").read_text("utf-8")
    run = dmkit.Store()["last"]
    assert run.record.step.libraries["dmkit-partners"] == "1.0"
    assert dmkit.mine.rules(data, partners=2).digest == run.digest
    cli("replay", "last")
    assert "excess_rows" in dmkit.mine.rules(data, measures="excess_rows").to_polars()


def test_it_passes_the_conformance_checks(install, oracle):
    install()
    testing.check_plugin("partners")
    testing.check_algorithm("best-partners", oracle, partners=2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("descending=[True, False]", "descending=[True, True]", "differ"),
        ("context.check_budget(", "print(", "max_patterns is ignored"),
        ("range(shares)", "range(1)", "patterns, not|threads"),
        ('dm:independence "0"', 'dm:independence "1"', "dm:independence"),
        ('dm:independence "0"', "dm:atLeast 0", "can be -"),
        ('dm:independence "0"', 'dm:bound "excess_rows"', "dm:bound"),
        ('rdfs:label "best partners" ;', "", "no rdfs:label"),
    ],
)
def test_the_checks_find_a_fault(install, oracle, old, new, message):
    install(old, new)
    with pytest.raises(AssertionError, match=message):
        testing.check_plugin("partners")
        testing.check_algorithm(
            "best-partners", oracle, map(testing.random_baskets, range(6)), partners=1
        )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import polars", "import nowhere", "nowhere"),
        ("import polars as pl", "raise SystemExit(3)", "SystemExit"),
        ("dm:Miner ;", "dm:Miner", "partners.ttl"),
        ("    partners: int", "    friends: int", "disagree"),
        ("dm:needs dm:Baskets", "dm:needs dm:Boxes", "Boxes"),
        ("dm:parameter :Partners", "dm:parameter :Friends", "Friends"),
        ('"count -', '"cuont -', "cuont"),
        (":BestPartners a", "dm:Eclat a", "already has"),
        (":BestPartners a", ":Eclat a", "both named eclat"),
    ],
)
def test_a_broken_one_is_named_and_skipped(install, cli, examples, old, new, cause):
    install(old, new)
    result = cli("mine", "itemsets", examples / "baskets.csv", "--min-support", 0.2)
    assert result.stderr.count("plug-in partners") == 1 and cause in " ".join(result.stderr.split())
    assert "best-partners" not in load().algorithms and result.stdout
