import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

import dmkit

HOSTILE = ["<script>alert(1)</script>", "=SUM(A1)", '"', "a\nb", "\x1b[31mred", "$x_{$", "</td>"]
TASKS = sorted((Path(__file__).parents[2] / "examples/tasks").glob("*.ttl"))


@pytest.mark.parametrize(
    ("name", "method", "settings", "word"),
    [
        ("groceries.csv", "rules", {"min_support": 0.005}, "yogurt"),
        ("heart-c.csv", "cn2_sd", {"target": "num=>50_1"}, "thal"),
        ("online_retail.csv.gz", "rules", {"min_support": 0.01}, "teacup"),
    ],
)
def test_search_and_sort(page, public, tmp_path, name, method, settings, word):
    run = getattr(dmkit.mine, method)(public / "data" / name, **settings)
    run.write(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth > 0)") == [True] * 2
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert f"dmkit replay {run.id[:8]}" in page.inner_text("main")

    column = page.locator("th").all_inner_texts().index("confidence") + 1
    cells = page.locator(f"tbody td:nth-child({column})")
    for descending in (True, False):
        page.get_by_role("button", name="confidence").first.click()
        values = cells.evaluate_all("all => all.map(cell => Number(cell.dataset.value))")
        assert values == run.to_polars()["confidence"].sort(descending=descending).to_list()

    page.fill("input", word.upper())
    shown = page.locator("tbody tr:not([hidden]) td:first-child").all_inner_texts()
    assert 0 < len(shown) < len(run) and all(word in text.lower() for text in shown)


def test_items_stay_text(page, tmp_path):
    run = dmkit.mine.rules([HOSTILE, HOSTILE, ["z"]], min_count=2, max_length=2)
    run.write(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    text = page.inner_text("tbody")
    assert all(
        each in text for each in ("<script>alert(1)</script>", "a\\nb", "\\x1b[31m", "</td>")
    )
    assert page.locator("script").count() == 1
    assert "<script>" not in run._repr_html_() + run.record.data._repr_html_()
    run.plot(tmp_path / "plot.svg")
    assert "$x_{$" in "".join(ET.parse(tmp_path / "plot.svg").getroot().itertext())


def test_a_large_run_shows_its_best_and_says_so(tmp_path):
    run = dmkit.mine.rules([[str(n) for n in range(50)]] * 2, min_count=2, max_length=2)
    run.write(tmp_path / "report.html")
    text = " ".join((tmp_path / "report.html").read_text().split())
    assert "best 1,000 of 2,450" in text and text.count("<tr>") == 1001


@pytest.mark.parametrize("task", TASKS, ids=lambda path: path.stem)
def test_every_example_has_a_report_with_a_picture(task, cli):
    shown = cli("run", task).stdout
    assert max(map(len, shown.splitlines())) <= 80
    cli("report", "last", "-o", "report.html")
    assert "<img" in Path("report.html").read_text()


def test_a_plot_is_saved_and_shown(tmp_path):
    run = dmkit.mine.itemsets([["p", "q"], ["p"]], min_count=1)
    assert run.plot(tmp_path / "plot.png")._repr_png_() == (tmp_path / "plot.png").read_bytes()
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(dmkit.StoreError, match=r"\.svg"):
        run.plot(tmp_path / "plot.svgg")


def test_an_empty_run_has_a_report_with_its_hint(tmp_path):
    empty = dmkit.mine.rules([["p"], ["q"], ["r"]], min_support=0.5)
    dmkit.write_report([empty, dmkit.mine.itemsets([["p"]], min_count=1)], tmp_path / "both.html")
    text = (tmp_path / "both.html").read_text()
    assert text.count("<article") == 2 and "0 rules" in text
    assert empty.plot().texts
