import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

import dmkit
from dmkit.report.drawing import pictures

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


def test_a_rule_and_its_reverse_share_a_line_and_chance_is_grey(examples):
    run = dmkit.mine.dissociations(examples / "shop.csv")
    (axes,) = run.plot().axes
    names = [each.get_text() for each in axes.get_yticklabels()]
    assert names[0] == "cola =/> lemonade" and "lemonade =/> cola" not in names
    significant, *others = map(tuple, axes.collections[-1].get_facecolors())
    assert len(others) == 13 and significant not in others
    (picture,) = pictures(run.record, run.catalog)
    assert "leading 28 of" in picture.caption and "above 0.05" in picture.caption


def test_a_report_says_what_was_asked_and_defines_each_figure(page, examples, tmp_path):
    run = dmkit.mine.recommendations(examples / "shop.csv", context_item="pasta", size=1)
    run.write(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.inner_text("h1") == "1 recommendation in shop.csv"
    assert "with context_item=pasta, size=1, in 2,400 rows" in page.inner_text(".lead")
    assert page.locator("dt").all_inner_texts() == page.locator("th").all_text_contents()[1:]


def test_columns_out_of_sight_do_not_stretch_the_rows(page, examples, tmp_path):
    dmkit.mine.substitutes(examples / "shop.csv").write(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("tbody tr").bounding_box()["height"] < 40
    assert "dm:" not in page.inner_text("main")


def test_a_recounted_run_is_not_headed_by_findings_on_the_old_data(page, examples, tmp_path):
    run = dmkit.mine.correlation_rules(examples / "shop.csv").evaluate([["cola", "chips"]])
    run.write(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert "counted again in 1 row," in page.inner_text(".lead")
    assert not page.locator(".note").count()
