import runpy
import sys

import pytest

import dmkit
from tests.readers.views import dropped, layout

OTHER_THAN_TABLES = {
    ".dat": "baskets",
    ".spmf": "sequences",
    "groceries.csv": "baskets",
    "online_retail.csv.gz": "log",
    "BreadBasket_DMS.csv": "log",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bread,milk\nbread,butter\nbeer,milk\n", "baskets"),
        ("bread,milk,jam\ntea\nbeer,nuts\n", "baskets"),
        ("1 2 3\n1 2 4\n", "baskets"),
        ("1 2\n", "baskets"),
        ("colour\nred\nred\nblue\n", "table"),
        ("g,y\na,1\na,1\nb,0\nb,1\n", "table"),
        ("smoker,ill\nyes,no\nno,no\nno,yes\n", "table"),
        ("name,age,town\nAl,30,Ely\nBo,41\nCy,52,Rye\n", "table"),
        ("order,product,price,town,paid\n1,p,2,Ely,yes\n2,q,3,Rye,no\n", "table"),
        ("101,102,103\n1,0,0\n1,1,0\n", "one-hot"),
        ("order,product\n1,p\n2,q\n", "log"),
        ("1 -1 2 3 -1 -2\n", "sequences"),
    ],
)
def test_recognition(saved, text, expected):
    assert layout(saved(text)) == expected


@pytest.mark.parametrize("text", ["a,b\nc,d\ne,f\n", "5.1,3.5,iris\n4.9,3.0,iris\n", "age,sex\n"])
def test_a_file_that_could_be_either_names_the_flag(saved, text):
    with pytest.raises(dmkit.DataError, match="--layout table or --layout baskets"):
        dmkit.mine.itemsets(saved(text), min_count=1)
    assert len(dmkit.mine.itemsets(saved(text), min_count=1, layout="baskets"))


def test_the_task_settles_what_the_file_leaves_open(saved):
    path = saved("a,y\n1,1\n1,1\n0,0\n0,1\n")
    assert dmkit.read_table(path).frame.columns == dmkit.read_baskets(path).items.texts.to_list()


def test_every_public_file_is_recognised(public):
    for path in (public / "data").iterdir():
        expected = OTHER_THAN_TABLES.get(path.name) or OTHER_THAN_TABLES.get(path.suffix, "table")
        assert path.suffix == ".md" or layout(path) == expected, path.name


def test_online_retail(public):
    log = dmkit.read_log(public / "data/online_retail.csv.gz")
    assert (len(log), len(log.items), dropped(log)[0]) == (20_728, 3_941, 10_624)
    assert len(dmkit.mine.itemsets(log, min_support=0.01)) == 1_840
    assert len(dmkit.mine.rules(log, min_support=0.01, min_confidence=0.5)) == 775


def test_arff_and_csv_of_one_table_agree(public):
    first, second = (dmkit.read_table(public / f"data/credit-g.{end}") for end in ("arff", "csv"))
    assert first.digest == second.digest


def test_the_example_data_is_what_its_script_makes(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["make_data.py", str(tmp_path)])
    runpy.run_path(str(examples / "make_data.py"), run_name="__main__")
    made = sorted(tmp_path.glob("*.csv"))
    layouts = [layout(tmp_path / f"{name}.csv") for name in ("baskets", "clinic", "shop")]
    assert layouts == ["baskets", "table", "log"]
    assert all(path.read_bytes() == (examples / path.name).read_bytes() for path in made)
