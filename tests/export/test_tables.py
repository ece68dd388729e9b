import csv
import json
import math

import polars as pl
import pytest

import dmkit


@pytest.fixture(scope="module")
def run():
    baskets = [["=SUM(A1)", "nuts, salted"]] * 2 + [["nuts, salted"], ["z"]]
    return dmkit.mine.rules(baskets, min_count=2, min_confidence=1, measures=["conviction"])


def test_csv_keeps_text_from_a_spreadsheet(run, tmp_path):
    run.write(tmp_path / "run.csv")
    (row,) = csv.DictReader((tmp_path / "run.csv").read_text().splitlines())
    assert (row["antecedent"], row["consequent"]) == ("'=SUM(A1)", '"nuts, salted"')
    assert float(row["conviction"]) == math.inf


def test_json_stays_valid_with_an_infinite_measure(run, tmp_path):
    run.write(tmp_path / "run.json")
    (row,) = json.loads((tmp_path / "run.json").read_text(), parse_constant=pytest.fail)
    assert (row["antecedent"], row["count"], row["lift"]) == (["=SUM(A1)"], 2, 4 / 3)
    assert float(row["conviction"]) == math.inf


def test_parquet_and_pandas_are_the_frame(run, tmp_path):
    run.write(tmp_path / "run.parquet")
    assert pl.read_parquet(tmp_path / "run.parquet").equals(run.to_polars())
    assert run.to_pandas().to_dict("records") == run.to_polars().to_dicts()


@pytest.mark.parametrize("extension", ["csv", "json", "parquet", "ttl", "nt", "rdf", "jsonld"])
def test_an_empty_result_can_be_written(tmp_path, extension):
    dmkit.mine.rules([["p"], ["q"], ["r"]], min_support=0.5).write(tmp_path / f"run.{extension}")
    assert (tmp_path / f"run.{extension}").stat().st_size


@pytest.mark.parametrize(("name", "cause"), [("run.tll", r"\.ttl"), ("no/run.csv", "no folder")])
def test_a_bad_path_is_named(run, tmp_path, name, cause):
    with pytest.raises(dmkit.StoreError, match=cause):
        run.write(tmp_path / name)
