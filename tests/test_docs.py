"""The manual is true: its commands run, its links resolve, and what is generated is fresh."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dmkit
from docs import generate

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    path.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/**/*.md", "examples/**/*.md", "benchmarks/*.md")
    for path in ROOT.glob(pattern)
)
# A Turtle block that starts with `# name.ttl` is saved under that name for the blocks after it.
BLOCK = re.compile(r"^```(sh|python|turtle|sparql)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search((ROOT / p).read_text("utf-8"))])
def test_every_block_runs(page, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DMKIT_STORE", raising=False)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in BLOCK.findall((ROOT / page).read_text("utf-8")):
        if language == "python":
            exec(code, names)
        elif language == "sparql":
            answer = dmkit.Store().query(code)
            assert answer is True or len(answer), code
        elif language == "turtle":
            if named := re.match(r"# (\S+\.ttl)\n", code):
                Path(named[1]).write_text(code, "utf-8")
        else:
            script = f'dmkit() {{ python -m dmkit "$@"; }}\n{code}'
            done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", (ROOT / page).read_text("utf-8"))
    assert [link for link in links if not ((ROOT / page).parent / link).exists()] == []


def test_generated_files_are_fresh():
    stale = [
        path.name for path, text in generate.files().items() if path.read_text("utf-8") != text
    ]
    assert not stale, "Run python docs/generate.py"


def test_docstring_examples():
    sources = [path for path in (ROOT / "dmkit").rglob("*.py") if ">>> " in path.read_text("utf-8")]
    for path in sources:
        module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        assert doctest.testmod(module).failed == 0


def test_every_public_name_loads():
    assert all(getattr(dmkit, name) for name in dmkit.__all__)
