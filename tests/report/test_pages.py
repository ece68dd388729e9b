import re
import subprocess
import sys

import pytest

import dmkit

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def address(tmp_path):
    data = tmp_path / "<img src=x>.csv"
    data.write_text(f"{SCRIPT},milk\n{SCRIPT},milk,tea\ntea\n")
    dmkit.Store(tmp_path / "store").add(dmkit.mine.rules(data, min_count=2))
    command = [sys.executable, "-m", "dmkit", "serve", "--port", "0", "--store", tmp_path / "store"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        yield next(
            found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+", line))
        )
        server.terminate()


def test_runs_reports_and_queries_in_a_browser(page, address):
    page.goto(address)
    assert "<img src=x>.csv" in page.inner_text("tbody")
    page.click("tbody a")
    assert f"{SCRIPT} => milk" in page.inner_text("tbody")
    page.get_by_role("link", name="Query").click()
    page.get_by_role("link", name="rules", exact=True).click()
    assert f"{SCRIPT} => milk" in page.inner_text("tbody")
    page.fill("textarea", "</textarea>" + SCRIPT)
    page.get_by_role("button", name="Run").click()
    assert "not valid SPARQL" in page.get_by_role("alert").inner_text()
    assert page.input_value("textarea") == "</textarea>" + SCRIPT
