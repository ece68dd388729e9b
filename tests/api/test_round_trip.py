"""Every algorithm of the catalog, through a store, an export and a replay, and explained."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import dmkit
from dmkit.catalog.catalog import load
from dmkit.rdf.tasks import read_tasks
from dmkit.report.text import pattern_text

EXAMPLES = Path(__file__).parents[2] / "examples"
TASKS = {path.stem: path for path in sorted((EXAMPLES / "tasks").glob("*.ttl"))}
REPLAY = """
import json, sys
from click.testing import CliRunner
from dmkit.cli.main import dmkit
results = {k: CliRunner().invoke(dmkit, v) for k, v in json.load(sys.stdin).items()}
print(json.dumps({k: [r.exit_code, r.output, repr(r.exception)] for k, r in results.items()}))
"""


@cache
def runs_of(name):
    result = dmkit.run(TASKS[name])
    return getattr(result, "runs", [result])


def test_the_examples_cover_the_catalog():
    used = {s.algorithm for name in TASKS for r in runs_of(name) for s in r.record.step.history()}
    assert {a.name for a in load().algorithms.values() if not a.reads} - used == set()


def test_each_run_survives_a_store_and_an_export_and_replays_in_a_new_process(tmp_path):
    commands, digests = {}, {}
    for name in TASKS:
        run, first = runs_of(name)[0], dmkit.Store(tmp_path / "first")
        first[first.add(run)].write(export := tmp_path / f"{name}.ttl")
        second = dmkit.Store(tmp_path / name)
        assert second.import_file(export) == [run.id]
        back = second["last"]
        assert back.record.step == run.record.step, name
        assert back.to_polars().to_dicts() == run.to_polars().to_dicts(), name
        back.write(tmp_path / "again.ttl")
        assert (tmp_path / "again.ttl").read_bytes() == export.read_bytes(), name
        tasks = (each for task in read_tasks(TASKS[name], load()) for each in task.workflow())
        data = {f"--data={path}" for task in tasks for path in task.paths()}
        commands[name], digests[name] = (
            ["replay", "last", f"--store={second.path}", *data],
            run.digest,
        )
    done = subprocess.run(
        [sys.executable, "-c", REPLAY], input=json.dumps(commands), capture_output=True, text=True
    )
    for name, (code, output, error) in json.loads(done.stdout).items():
        assert code == 0 and digests[name][:12] in output, f"{name}: {output} {error}"


@pytest.mark.parametrize("name", TASKS)
def test_each_run_explains_its_patterns(name, tmp_path):
    store = dmkit.Store(tmp_path)
    run = store[store.add(runs_of(name)[0])]
    patterns = run.record.patterns
    last = patterns.frame.tail(1)
    text = pattern_text(run.record, run.catalog, last, patterns.items.texts)[0]
    assert store.why(text).found == [run.id]
    assert run.why(text).found and not run.diff(run).lines
    rows = run.rows(text)
    if "count" in last and patterns.rows == len(run.record.data):
        assert len(rows) == run.why(text).figures["count"]

    applied = store[store.add(run.apply(run.record.data))]
    assert len(applied) == len(run) and applied.why(text).figures["count"] == len(rows)

    # Without it, the run counts it afresh and blames no threshold that it met.
    rest = patterns.with_frame(patterns.frame.head(0))
    record = run.record
    missed = dmkit.Run(type(record)(record.step, rest, record.datasets)).why(text)
    assert not missed.found and missed.reasons
    assert not [each for each in missed.reasons if "misses" in each and "misses no" not in each]
    assert missed.figures.get("count") == len(rows), missed
