"""Installs the peers apart from dmkit and from each other."""

import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from benchmarks.jobs import Environment


def python_of(environment: Environment | None) -> Path:
    """The interpreter of an environment, which is installed on first use."""
    if environment is None:
        return Path(sys.executable)
    home = Path(os.environ.get("DMKIT_PEERS") or Path(__file__).with_name(".peers"))
    home.mkdir(parents=True, exist_ok=True)
    folder = home / environment.name
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    installed = folder / "installed.txt"
    with FileLock(home / f"{environment.name}.lock"):
        if not installed.exists() or installed.read_text() != repr(environment):
            print(f"Installing {environment.name} in {folder}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            install = [str(python), "-m", "pip", "install", "-q", "--disable-pip-version-check"]
            subprocess.run([*install, *environment.requirements], check=True)
            if environment.without_dependencies:
                bare = [*install, "--no-deps", *environment.without_dependencies]
                subprocess.run(bare, check=True)
            installed.write_text(repr(environment))
    return python
