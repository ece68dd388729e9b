import inspect

import dmkit
from dmkit.report.plain import tabulated


def test_python_tells_what_the_command_line_does(cli, examples):
    told = cli("mine", "rules", examples / "shop.csv", "--no-store", "--show", 10)
    _, *lines, last = repr(dmkit.mine.rules(examples / "shop.csv")).splitlines()
    assert lines == [*told.stderr.splitlines()[:-1], *told.stdout.splitlines()]
    assert "10 of 100" in last


def test_one_of_a_thing_is_singular():
    log = {"invoice": [1, 2], "item": ["p", "q"], "quantity": [1, 0]}
    told = repr(dmkit.mine.itemsets(dmkit.read_log(log, quantity="quantity"), min_count=1))
    for words in ("1 itemset by", ": 1 basket\n", "1 line with", "1 invoice with"):
        assert words in told


def test_a_long_list_of_cuts_is_cut_short(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    run = dmkit.mine.itemsets(dmkit.read_table({"x": list(range(100))}), bins=50, min_count=1)
    assert "and 33 more" in " ".join(repr(run).split())
    assert max(map(len, repr(run).splitlines())) <= 80


def test_a_pattern_folds_between_its_items(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    _, (row,) = tabulated(["pattern"], [["citrus fruit, root vegetables => whole milk"]])
    assert row.splitlines() == ["citrus fruit, root vegetables", " => whole milk"]


def test_an_optional_step_lends_no_default_and_requires_nothing(cli):
    assert inspect.signature(dmkit.mine.rules).parameters["prune"].default is None
    assert inspect.signature(dmkit.mine.prune_rules).parameters["prune"].default == "redundant"
    assert "required" not in cli("mine", "rules", "--help").stdout


def test_help_has_sections_and_whole_sentences(cli):
    sections = cli("mine", "rules", "--help").stdout.split("\n\n")
    titles = {
        flag: next(each.split(":")[0] for each in sections if f"  {flag} " in each)
        for flag in ("--min-support", "--max-noise", "--encoding")
    }
    assert list(titles.values()) == [
        "Settings",
        "Settings of tertius",
        "Reading and preparing the data",
    ]
    assert "...\n" not in cli("--help").stdout.split("Commands:")[1] + cli("mine", "-h").stdout


def test_an_empty_pandas_frame_has_the_types_of_a_full_one():
    full, empty = (dmkit.mine.rules([["p", "q"]], min_count=n).to_pandas() for n in (1, 2))
    assert (len(full), len(empty)) == (2, 0)
    assert empty.dtypes.equals(full.dtypes)
