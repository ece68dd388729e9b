import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_configure(config):
    # Child processes test this checkout too, and share its compiled kernels.
    os.environ["PYTHONPATH"] = str(config.rootpath)
    # A shell starts a background job with Ctrl-C ignored, and child processes inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "oracle(*names): compares these algorithms with an oracle")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("DMKIT_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def public():
    """The folder that holds the public data/, reference/ and vocabularies/."""
    if not os.environ.get("DMKIT_PUBLIC_DATA"):
        pytest.skip("DMKIT_PUBLIC_DATA is not set")
    return Path(os.environ["DMKIT_PUBLIC_DATA"])


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `dmkit` with these arguments in an empty folder, and checks its exit code."""
    from click.testing import CliRunner

    from dmkit.cli.main import dmkit

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DMKIT_STORE", raising=False)
    monkeypatch.setenv("COLUMNS", "80")

    def invoke(*arguments, code=0):
        result = CliRunner().invoke(dmkit, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke
