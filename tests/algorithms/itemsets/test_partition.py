import hashlib
import shutil
import zipfile
from itertools import pairwise

import dask.dataframe as dd
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dmkit
from tests.oracles.itemsets import frequent

LISTS = {"items": pl.List(pl.String)}


def write(folder, baskets, cuts=()):
    for number, (start, stop) in enumerate(pairwise([0, *sorted(cuts), len(baskets)])):
        rows = [sorted(each) for each in baskets[start:stop]]
        pl.DataFrame({"items": rows}, LISTS).write_parquet(folder / f"{number:03}.parquet")
    return folder


@pytest.mark.oracle("partition")
@settings(max_examples=25)
@given(
    st.lists(st.sets(st.sampled_from("abcdef")), min_size=1, max_size=24).filter(any),
    st.lists(st.integers(0, 24), max_size=4),
    st.integers(1, 6),
    st.integers(3, 30),
)
def test_any_partitions_and_shares(tmp_path_factory, baskets, cuts, min_count, share_rows):
    folder = write(tmp_path_factory.mktemp("parts"), baskets, cuts)
    run = dmkit.mine.partition(folder, min_count=min_count, share_rows=share_rows)
    found = {frozenset(items): count for items, count in run.to_polars()["items", "count"].rows()}
    assert found == frequent(baskets, min_count)
    assert run.digest == dmkit.mine.eclat(baskets, min_count=min_count).digest


@pytest.mark.parametrize(
    ("goal", "more"),
    [
        ("rules", {"max_consequent": None}),
        ("itemsets", {"kind": "closed"}),
        ("itemsets", {"kind": "maximal", "max_length": 2}),
        ("itemsets", {"only_items": ["milk", "bread"]}),
        ("itemsets", {"missing": "milk"}),
    ],
)
def test_a_goal_takes_a_folder(examples, goal, more):
    mine = getattr(dmkit.mine, goal)
    run = mine(examples / "baskets", min_support=0.02, share_rows=300, **more)
    assert (
        run.digest == mine(examples / "baskets", layout="baskets", min_support=0.02, **more).digest
    )


def test_a_stretch_of_long_equal_baskets_does_not_explode(tmp_path):
    items = [f"item {number}" for number in range(40)]
    baskets = [items] * 20 + [[item] for item in items] * 100
    run = dmkit.mine.itemsets(write(tmp_path, baskets, [20]), min_count=100, share_rows=410)
    assert run.digest == dmkit.mine.eclat(baskets, min_count=100).digest
    assert "interleaved" in run.notes[0]


def test_cells_mean_what_they_do_to_the_other_readers(tmp_path):
    for name, rows in {
        "text": [[" a", "a", "b"], None, ["", None, "b "]],
        "ints": [[10, 9], [9]],
    }.items():
        (tmp_path / name / "day=1").mkdir(parents=True)
        (tmp_path / name / "_SUCCESS").touch()
        pl.DataFrame({"id": range(len(rows)), "x": rows}).write_parquet(
            tmp_path / name / "day=1/p.parquet"
        )
        apart, whole = (dmkit.mine.itemsets(each, min_count=1) for each in (tmp_path / name, rows))
        assert (apart.algorithm, apart.digest) == ("partition", whole.digest)


def test_a_one_hot_dask_frame():
    frame = pd.DataFrame({"p": [True, True, False] * 5, "q": [True, False, False] * 5})
    run = dmkit.mine.itemsets(dd.from_pandas(frame, 4), min_count=2, share_rows=6)
    assert (run.algorithm, run.digest) == (
        "partition",
        dmkit.mine.itemsets(frame, min_count=2).digest,
    )
    assert len({file.sha256 for file in run.record.step.history()[0].files}) == 4


def test_the_record_lists_the_partitions_and_runs_again(examples, tmp_path):
    folder = shutil.copytree(examples / "baskets", tmp_path / "baskets")
    store = dmkit.Store(tmp_path / "store")
    run = store[store.add(dmkit.mine.itemsets(folder, min_support=0.1))]
    listed = store.query("SELECT ?n ?s { ?f rdfs:label ?n ; spdx:checksum/spdx:checksumValue ?s }")
    assert {name: sha.lower() for name, sha in listed.rows()} == {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()
    }
    assert dmkit.run(run.task).digest == run.digest
    shutil.copy(folder / "part-1.parquet", folder / "part-2.parquet")
    with pytest.raises(dmkit.DataError, match=r"part-2\.parquet has changed"):
        dmkit.run(run.task)


def test_other_methods_read_a_folder_whole(examples):
    run = dmkit.mine.rules(examples / "baskets")
    assert run.digest == dmkit.mine.rules(examples / "baskets.csv").digest
    assert "into this process" in run.notes[0]


def test_a_bad_folder_is_named(tmp_path):
    with pytest.raises(dmkit.DataError, match="no Parquet file"):
        dmkit.mine.itemsets(tmp_path, min_count=1)
    write(tmp_path, [{"a", "b"}] * 4)
    with pytest.raises(dmkit.BudgetError):
        dmkit.mine.itemsets(tmp_path, min_count=1, max_patterns=2, share_rows=2)
    (tmp_path / "torn.parquet").write_bytes(b"PAR1")
    with pytest.raises(dmkit.DataError, match=r"torn\.parquet"):
        dmkit.mine.itemsets(tmp_path, min_count=1)


def test_a_stored_run_on_a_dask_frame_replays_given_the_frame(tmp_path):
    frame = dd.from_pandas(pd.DataFrame({"p": [True, True, False], "q": [True, False, False]}), 2)
    store = dmkit.Store(tmp_path)
    run = store[store.add(dmkit.mine.itemsets(frame, min_count=1))]
    with pytest.raises(dmkit.DataError, match="Dask frame with data="):
        run.replay()
    assert run.replay(frame)


def test_a_store_finds_partitions_from_anywhere_and_follows_a_move(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(examples / "baskets", "before")
    store = dmkit.Store(tmp_path / "store")
    first = store.add(dmkit.mine.itemsets("before", min_support=0.1))
    (tmp_path / "before").rename("after")
    with pytest.raises(dmkit.DataError, match="is gone"):
        store[first].replay()
    second = store.add(dmkit.mine.itemsets("after", min_support=0.2))
    monkeypatch.chdir(tmp_path / "after")
    assert store[first].replay() and store[second].replay()


def test_a_crate_does_not_say_where_partitions_are(examples, tmp_path):
    folder = shutil.copytree(examples / "baskets", tmp_path / "private")
    dmkit.mine.itemsets(folder, min_support=0.1).write(tmp_path / "run.zip", with_data=True)
    with zipfile.ZipFile(tmp_path / "run.zip") as crate:
        (name,) = (each for each in crate.namelist() if each.endswith("rows.parquet"))
        assert "private" not in pl.read_parquet(crate.read(name)).write_csv()
    assert dmkit.load(tmp_path / "run.zip").replay(folder)
