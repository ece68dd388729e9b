"""A store that format 1 wrote, from made-up data, stays readable. Never write it again."""

import shutil
from pathlib import Path

import pytest

import dmkit

DIGESTS = {
    "rules": "a215bbe199192d22",
    "table": "2edea9b9b3673782",
    "sequences": "adbe96c37531712c",
}


@pytest.fixture
def store(tmp_path):
    return dmkit.Store(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "store"))


@pytest.mark.parametrize("name", DIGESTS)
def test_each_run_opens_exports_and_has_its_data(store, name, tmp_path):
    run = store[name]
    assert run.digest.startswith(DIGESTS[name]) and len(run.record.data) == run.record.patterns.rows
    run.write(tmp_path / "run.ttl")
    assert dmkit.load(tmp_path / "run.ttl").digest == run.digest


def test_it_is_listed_queried_traced_and_replayed(store):
    assert store.runs("made-up")["name"].to_list() == list(DIGESTS)
    assert store.query("SELECT (COUNT(*) AS ?n) { ?f a dm:Finding }").item() == 11
    assert store.why("q => p").explanations[0].figures["surplus"] == 1
    assert store.why("class=a, age<=40").found == [store.id_of("table")]
    assert store["rules"].replay() and store["table"].replay()
