import shutil
import zipfile
from dataclasses import replace

import polars as pl
import pytest

import dmkit
from dmkit.catalog import plugins, sources
from dmkit.catalog.catalog import load

BASKETS = [["p", "q"], ["p", "q"], ["p", "r"], ["p"], ["z"]]
ODD = ["nuts, salted", '7" tin', "<b>", "a\r\nb\t\x7f\u2028😀", "é\\u0041", "..", "007", " . "]
MEASURE = """
@prefix dm: <https://w3id.org/dmkit#> .
<https://example.org/Surplus> a dm:Measure ; dm:formula "count - 1" .
"""


@pytest.fixture
def store(tmp_path):
    return dmkit.Store(tmp_path / "store")


@pytest.fixture
def fresh_catalog():
    yield load.cache_clear
    load.cache_clear()


def test_a_replay_outlasts_the_file_the_measure_and_the_defaults(
    store, tmp_path, monkeypatch, fresh_catalog
):
    (data := tmp_path / "in.csv").write_text("p,q\np,q\np,r\np\nz\n")
    (own := tmp_path / "own.ttl").write_text(MEASURE)
    store.add(run := dmkit.mine.rules(data, min_count=1, quality="surplus", ontology=own))
    data.unlink(), own.unlink()
    folder = shutil.copytree(sources.FOLDER, tmp_path / "ontology")
    monkeypatch.setattr(sources, "FOLDER", folder)
    for name, old, new in [
        (
            "algorithms/rules.ttl",
            "dm:MinConfidence ; dm:default 0.5",
            "dm:MinConfidence ; dm:default 1",
        ),
        ("algorithms/rules.ttl", "dm:ConsequentItems ]", 'dm:ConsequentItems ; dm:default "z" ]'),
        ("patterns.ttl", "dm:reports dm:Confidence,", "dm:reports dm:Leverage, dm:Confidence,"),
    ]:
        text = (folder / name).read_text("utf-8")
        assert old in text
        (folder / name).write_text(text.replace(old, new), "utf-8")
    fresh_catalog()
    assert len(run) and not len(dmkit.mine.rules(BASKETS, min_count=1))
    replay = store["last"].replay()
    assert replay and replay.run.digest == run.digest and replay.run.id != run.id


def test_data_from_a_frame_replays(store, tmp_path):
    log = pl.DataFrame({"day": ["b", "b", "a"], "till": ["1", "1", "2"], "item": ["p", "q", "p"]})
    data = dmkit.read_log(log, basket=["till", "day"], item="item")
    store.add(run := dmkit.mine.itemsets(data, min_count=1))
    assert store["last"].replay()
    run.write(tmp_path / "run.ttl")
    assert dmkit.load(tmp_path / "run.ttl").replay(log)
    with pytest.raises(dmkit.DataError, match="2 rows from memory"):
        dmkit.load(tmp_path / "run.ttl").replay()


def test_a_replay_says_what_differs():
    record = dmkit.mine.rules(BASKETS, min_count=1).record
    older = replace(record.step, version="0.0.1", libraries={"polars": "1.0"})
    fewer = record.patterns.with_frame(record.patterns.frame.head(1))
    replay = dmkit.Run(replace(record, step=older, patterns=fewer)).replay()
    assert not replay
    for told in ("dmkit 0.0.1 ->", "polars 1.0 ->", "0 removed, 2 added, 0 changed"):
        assert told in repr(replay)


def test_diff_lists_settings_and_patterns():
    before = dmkit.mine.rules(BASKETS, min_count=2)
    difference = before.diff(dmkit.mine.rules([*BASKETS, ["p"], ["a", "z"]], min_count=1))
    assert "setting: min_count 2 -> 1" in difference.lines
    assert difference.lines[0].startswith("data: the rows differ")
    rows = difference.patterns.select("pattern", "change", "lift_before", "lift_after").rows()
    assert ("p => q", "removed", 1.25, None) in rows
    assert ("q => p", "changed", 1.25, 1.4) in rows
    assert ("a => z", "added", None, 3.5) in rows


@pytest.mark.parametrize("extension", ["ttl", "nt", "rdf", "jsonld", "zip"])
@pytest.mark.parametrize("min_count", [2, 9])
def test_each_export_comes_back_whole(tmp_path, extension, min_count):
    baskets = [ODD, ODD, ["007"], ["z"]]
    run = dmkit.mine.rules(baskets, min_count=min_count, max_length=2, measures=["conviction"])
    run.write(tmp_path / f"run.{extension}")
    back = dmkit.load(tmp_path / f"run.{extension}", data=baskets)
    assert back.record.step == run.record.step
    assert back.to_polars().to_dicts() == run.to_polars().to_dicts()
    assert back.replay()


def test_an_experiment_comes_back_run_by_run(store, tmp_path):
    experiment = dmkit.mine.rules(BASKETS, min_count=[1, 2])
    experiment.write(tmp_path / "runs.ttl")
    assert store.import_file(tmp_path / "runs.ttl") == [run.id for run in experiment]
    assert [store[run.id].digest for run in experiment] == [run.digest for run in experiment]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dm:count 2", "dm:count 3", "digest"),
        ("finding:1 a dm:Finding", "#", "of its 3 findings"),
        ('dm:id "', 'dm:id "../', "malformed id"),
        ('"https://w3id.org/dmkit/item/"', '"x> . <y"', "item_base"),
        ("dm:columns", "dm:pillars", "holds no run"),
    ],
)
def test_an_altered_export_is_refused(store, tmp_path, old, new, message):
    dmkit.mine.rules(BASKETS, min_count=1).write(path := tmp_path / "run.ttl")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(dmkit.DataError, match=message):
        store.import_file(path)
    assert not len(store)


def test_a_crate_has_the_data_only_on_request(store, tmp_path):
    run = dmkit.mine.rules(BASKETS, min_count=1)
    run.write(tmp_path / "bare.zip")
    run.write(tmp_path / "full.zip", with_data=True)
    assert not [n for n in zipfile.ZipFile(tmp_path / "bare.zip").namelist() if "data/" in n]
    store.import_file(tmp_path / "full.zip")
    assert store["last"].replay()


def test_a_run_outlasts_its_plug_in(store, tmp_path, examples, monkeypatch, fresh_catalog):
    monkeypatch.syspath_prepend(examples / "plugin")
    plugin = plugins.Plugin("partners", "dmkit_partners", "dmkit-partners 1.0")
    monkeypatch.setattr(plugins, "installed", lambda: [plugin])
    fresh_catalog()
    store.add(run := dmkit.mine.best_partners(BASKETS, partners=2))
    run.write(tmp_path / "before.ttl")
    assert run.record.step.libraries["dmkit-partners"] == "1.0"
    monkeypatch.setattr(plugins, "installed", list)
    fresh_catalog()
    for name in ("after.ttl", "after.csv", "after.html"):
        store["last"].write(tmp_path / name)
    assert (tmp_path / "after.ttl").read_bytes() == (tmp_path / "before.ttl").read_bytes()
    assert dmkit.load(tmp_path / "after.ttl").digest == run.digest
    assert len(store.query("SELECT * { ?f <https://example.org/partners#excessRows> ?x }")) == len(
        run
    )
    assert store[store.add(store["last"].evaluate(BASKETS))].why("q => p").found
    with pytest.raises(dmkit.TaskError, match=r"best-partners .* is not installed"):
        store[run.id].replay()
