import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dmkit

BASKETS = [["p", "q"], ["p", "q"], ["p"], ["z"]]
FINDINGS = "SELECT (COUNT(*) AS ?n) { ?f a dm:Finding }"
FILES = ["summary.json", "run.ttl", "patterns.parquet", "items.parquet", "checksums.json"]


@pytest.fixture(scope="module")
def runs():
    return dmkit.mine.itemsets(BASKETS, min_count=2), dmkit.mine.itemsets(BASKETS, min_count=1)


@pytest.fixture
def store(tmp_path, runs):
    store = dmkit.Store(tmp_path / "store")
    for run in runs:
        store.add(run)
    return store


def garble(path):
    size = path.stat().st_size
    with path.open("r+b") as file:
        file.write(b"?" * (size // 2))


@pytest.mark.parametrize(
    ("name", "harm"), [*((name, garble) for name in FILES), ("run.ttl", Path.unlink)]
)
def test_a_damaged_run_is_named_and_harms_no_other(store, runs, name, harm, caplog):
    whole, damaged = runs
    harm(store.path / "runs" / damaged.id / name)
    with pytest.raises(dmkit.StoreError, match=f"Run {damaged.id[:8]} .* is damaged"):
        store[damaged.id]
    assert store.query(FINDINGS).item() == 3 and damaged.id[:8] in caplog.text
    assert [each.run.id for each in store.why("p").explanations] == [whole.id]
    assert name != "summary.json" or store["last"].id == whole.id
    store.remove(damaged.id)
    assert store["last"].replay()


def test_damaged_data_is_named_and_mended_by_the_next_run(store, runs):
    garble(next(store.path.glob("data/*/rows.parquet")))
    assert store["last"].digest == runs[1].digest
    with pytest.raises(dmkit.StoreError, match=r"data set .* is damaged"):
        store["last"].replay()
    store.add(dmkit.mine.rules(BASKETS, min_count=1))
    assert store[runs[0].id].replay()


@pytest.mark.parametrize("pattern", ["", "contents.json", "*.sst", "MANIFEST*", "CURRENT"])
def test_a_deleted_or_damaged_index_is_rebuilt(store, pattern):
    assert store.query(FINDINGS).item() == 7
    if not pattern:
        shutil.rmtree(store.path / "index")
    for path in (store.path / "index").rglob(pattern) if pattern else ():
        garble(path)
    assert store.query(FINDINGS).item() == 7
    assert len(list(store.path.glob("index/*/database"))) == 1


def test_a_full_disk_is_named_and_leaves_nothing(store, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = sorted(store.path.rglob("*"))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(dmkit.StoreError, match="No space left"):
        store.add(dmkit.mine.itemsets([["new"]], min_count=1))
    assert sorted(store.path.rglob("*")) == before


def test_an_index_that_cannot_be_written_is_named(store):
    script = 'ulimit -f 20; exec "$0" -B -m dmkit query runs --store "$1"'
    done = subprocess.run(["sh", "-c", script, sys.executable, store.path], capture_output=True)
    assert done.returncode == 1 and done.stderr.startswith(b"Error: Cannot index the store")
    assert store.query(FINDINGS).item() == 7


def test_a_newer_format_is_refused(store, runs):
    path = store.path / "runs" / runs[0].id / "summary.json"
    path.write_text(json.dumps({"format": 2}))
    with pytest.raises(dmkit.StoreError, match=r"format 2.*Upgrade"):
        store[runs[0].id]
    (store.path / "format").write_text("2\n")
    for use in (store.runs, lambda: store.add(runs[1]), lambda: store.query(FINDINGS)):
        with pytest.raises(dmkit.StoreError, match=r"store .* has format 2.*Upgrade"):
            use()


def test_a_read_only_store_is_indexed_elsewhere(store, tmp_path, monkeypatch):
    # Permissions do not bind a test that runs as root.
    monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).is_relative_to(store.path))
    monkeypatch.setenv("DMKIT_CACHE", str(tmp_path / "cache"))
    before = sorted(store.path.rglob("*"))
    assert store.query(FINDINGS).item() == 7
    assert sorted(store.path.rglob("*")) == before


def test_a_large_run_is_indexed_with_progress(store, monkeypatch, caplog):
    monkeypatch.setattr("dmkit.store.loading.WORTH_A_WORD", 1)
    monkeypatch.setattr("dmkit.store.loading._SECONDS_BETWEEN_LINES", 0)
    caplog.set_level("INFO", "dmkit")
    store.query(FINDINGS)
    assert "Indexing 7 patterns of 2 runs" in caplog.text and "Indexing: 99%" in caplog.text
