import subprocess
import sys
from pathlib import Path

import dmkit


def test_a_hundred_kills_leave_every_saved_run_whole(tmp_path):
    run = dmkit.mine.rules([list("pqrst"), list("pqr"), ["z"]], min_count=1)
    dmkit.Store(tmp_path / "model").add(run)
    subprocess.run([sys.executable, Path(__file__).with_name("killing.py"), tmp_path], check=True)
    lines = (tmp_path / "log").read_text().splitlines()
    assert not [line for line in lines if line.startswith("WRONG")]
    assert "answered" in lines and "served" in lines
    store = dmkit.Store(tmp_path / "store")
    saved = {line.split()[1] for line in lines if line.startswith("saved")}
    assert saved and saved <= set(store) and len(set(store)) == len(store)
    assert {store[each].digest for each in store} == {run.digest}
    store.add(run)
    assert not list(store.path.glob("drafts/*"))
    assert store.query("SELECT (COUNT(*) AS ?n) { ?f dm:lift ?lift }").item() == len(store) * len(
        run
    )
