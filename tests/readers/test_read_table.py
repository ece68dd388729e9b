import csv
import io
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dmkit
from tests.readers.views import columns, notes

WORD = st.sampled_from([None, "red", "a, b", 'say "x"', "two\nlines", "thé"])
NUMBER = st.floats(allow_nan=False, allow_infinity=False)
ARFF = """\
% A comment
@RELATION 'made up'
@attribute 'the size' numeric
@attribute grade {1, 2, 'a, b', "it's", unused}
@attribute note string
@data
"""


@pytest.mark.oracle("read-table")
@given(st.lists(st.tuples(WORD, NUMBER), max_size=8))
def test_a_file_gives_back_what_was_written(saved, rows):
    rows = [("red", 0.5), ("red", 1.5), ("blue", 2.5), *rows]
    text = io.StringIO()
    csv.writer(text).writerows([("word", "number"), *rows])
    assert dmkit.read_table(saved(text.getvalue())).frame.rows() == rows


def test_frames_and_files_agree(examples, tmp_path):
    frame = pl.read_csv(examples / "clinic.csv").head(40)
    frame.write_csv(tmp_path / "t.csv")
    frame.write_parquet(tmp_path / "t.parquet")
    frame.write_ipc(tmp_path / "t.arrow")
    frame.write_excel(tmp_path / "t.xlsx")
    objects = [frame, frame.to_pandas(), frame.to_arrow(), frame.to_dicts(), frame.to_dict()]
    assert len({dmkit.read_table(each).digest for each in [*tmp_path.iterdir(), *objects]}) == 1


@pytest.mark.parametrize("marker", ["?", "NA", "n/a", "NaN", "-", "#DIV/0!"])
def test_a_marker_among_numbers_is_missing_and_noted(saved, marker):
    table = dmkit.read_table(saved(f"x,y\n1,a\n2,a\n3,b\n{marker},b\n"))
    assert columns(table)["x"] == [1, 2, 3, None]
    assert f"Read {marker} in x as missing" in notes(table)


def test_a_word_among_numbers_is_noted(saved):
    path = saved("x,y\n1,a\n2,a\n3,b\nlost,?\n")
    assert "because 'lost' is not a number" in notes(dmkit.read_table(path))
    assert "'?' as a value of y" in notes(dmkit.read_table(path))
    assert dmkit.read_table(path, missing=["lost", "?"]).frame.row(3) == (None, None)


def test_which_columns_are_nominal(saved):
    path = saved("flag,zip,level,size,spare\n0.0,01,1,1,a\n1,02,2,2,a\n1.0,10,3,3,b\n")
    table = dmkit.read_table(path, nominal="level", ignore="spare")
    assert table.frame.rows() == [("0", "01", "1", 1), ("1", "02", "2", 2), ("1", "10", "3", 3)]
    categories = pd.DataFrame({"level": pd.Categorical([1, 2, 3]), "mixed": [1, "a", None]})
    assert dmkit.read_table(categories).frame.rows() == [("1", "1"), ("2", "a"), ("3", None)]


@pytest.mark.parametrize(
    ("delimiter", "cells"),
    [
        (";", ["1234,5", "-2", "0,25"]),
        (";", ["1.234,5", "-2", "0,25"]),
        (",", ['"1,234.5"', "(2)", ".25"]),
        ("\t", ["1\xa0234,5", "−2", "0,25"]),
        (";", ["1'234.5", "2-", "2.5E-01"]),
        (",", ['"$1,234.50"', "-$2", "$0.25"]),
        (";", ["1.234,50 €", "-2 €", "0,25 €"]),
    ],
)
def test_numbers(saved, delimiter, cells):
    text = "".join(
        f"{cell}{delimiter}{(i and 'a') or 'y'}\n" for i, cell in enumerate(["x", *cells])
    )
    assert columns(dmkit.read_table(saved(text)))["x"] == [1234.5, -2, 0.25]


def test_a_doubtful_mark_is_settled_by_another_column_or_the_user(saved):
    text = "x;y\n1.234;{}\n2;1\n3;2\n"
    assert columns(dmkit.read_table(saved(text.format("0,5"))))["x"][0] == 1234
    assert columns(dmkit.read_table(saved(text.format("0.5"))))["x"][0] == 1.234
    with pytest.raises(dmkit.DataError, match="--decimal-mark"):
        dmkit.read_table(saved(text.format("5")))
    assert columns(dmkit.read_table(saved(text.format("5")), decimal_mark=","))["x"][0] == 1234


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-31 14:30:00",
        "2024-01-31T15:30:00.000+01:00",
        "2024-01-31T14:30Z",
        "2024/1/31 14:30",
        "31.01.2024 14:30",
        "1/31/24 2:30 PM",
        "31-Jan-2024 14:30",
        "Wed, January 31st, 2024 at 2:30 p.m.",
        "20240131 14:30",
        "1706711400",
        "45322.6041666667",
    ],
)
def test_times(written):
    table = dmkit.read_table({"when": [written, None], "x": ["a", "b"]}, time="when")
    assert table.about["time"].to_list() == [datetime(2024, 1, 31, 14, 30), None]
    assert table.frame.columns == ["x"]


def test_a_doubtful_date_is_never_guessed():
    data = {"date": ["01/02/2024", "03/04/2024"], "x": ["a", "b"]}
    with pytest.raises(dmkit.DataError, match="--time-format day-first"):
        dmkit.read_table(data, time="date")
    assert "day-first" in notes(dmkit.read_table(data))
    for time_format, month in [("day-first", 2), ("month-first", 1), ("%d/%m/%Y", 2)]:
        assert dmkit.read_table(data, time_format=time_format).about["time"][0].month == month
    with pytest.raises(dmkit.DataError, match=r"'a' in column 'x' is not a time"):
        dmkit.read_table(data, time="x")


def test_headers(saved):
    table = dmkit.read_table(saved("a,a,,a_2,a\n1,2,3,4,5\n"))
    assert table.frame.columns == ["a", "a_3", "column3", "a_2", "a_4"]
    assert "repeats a name" in notes(table)
    assert columns(dmkit.read_table(saved("a,b\nc,d\n"), header=False))["column2"] == ["b", "d"]
    for row_names in ',x,y\n"r1",a,b\n"r2",a,c\n', 'x,y\n"r1",a,b\n"r2",a,c\n':
        table = dmkit.read_table(saved(row_names))
        assert (table.frame.columns, table.about["key"].to_list()) == (["x", "y"], ["r1", "r2"])


def test_lines_of_the_wrong_length(saved):
    rows = "x,y\n" + "1,a\n" * 300
    with pytest.raises(dmkit.DataError, match=r"Line 302 .* has 3 values for 2 columns"):
        dmkit.read_table(saved(rows + "2,a,b\n"))
    with pytest.raises(dmkit.DataError, match=r"line 302 .* never closed"):
        dmkit.read_table(saved(rows + '2,"a\n3,b\n'))
    assert "lack their last values" in notes(dmkit.read_table(saved(rows + "2")))
    inches = dmkit.read_table(saved(rows + '2,12" pan\n3,b\n4,9" pan\n'))
    assert columns(inches)["y"][-3:] == ['12" pan', "b", '9" pan']


@pytest.mark.parametrize(
    "data",
    [
        "0, 1, 'x\\'y'\n2.5,'a, b',? % why\n\n% skipped\n?,\"it's\",'?'\n7\t2\tz\n",
        "{2 'x\\'y'}\n{0 2.5, 1 'a, b'}\n{0 ?,1 \"it's\",2 '?'}\n{0 7,1 2,2 z}\n",
    ],
)
def test_arff_dense_and_sparse(saved, data):
    assert columns(dmkit.read_table(saved(ARFF + data))) == {
        "the size": [0, 2.5, None, 7],
        "grade": ["1", "a, b", "it's", "2"],
        "note": ["x'y", None, "?", "z"],
    }


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("1,2\n", "Line 7 has 2 values for 3"),
        ("1,9,x\n", "'9' is not a declared value of 'grade'"),
        ("one,1,x\n", "'one' is not a number"),
        ("{3 1}\n", "index below 3"),
        ("1,1,x,{2}\n", "weight"),
        ("", "no rows"),
    ],
)
def test_bad_arff_names_the_line(saved, data, cause):
    with pytest.raises(dmkit.DataError, match=cause):
        dmkit.read_table(saved(ARFF + data))


@pytest.mark.parametrize("shape", ["{}", "{}.25", "{},5", "1.{:03}", " {}e-2"])
@pytest.mark.parametrize("late", ["", "NA", "-9", "007", "soon", "x", "1.234", "1 234", "inf"])
@pytest.mark.parametrize(
    "settings", [{}, {"missing": "-9", "decimal_mark": ","}, {"where": "x>5"}, {"nominal": "x"}]
)
def test_measurements_read_as_values_that_repeat_do(saved, monkeypatch, shape, late, settings):
    lines = [f"{shape.format(n)}\t{'pq'[n % 2]}\t2.{n % 3}00" for n in range(250)]
    last = "x\ty\tz" if late == "x" else f"{late}\tp\t2"
    path = saved("\n".join(["x\ty\tz", *lines, last]))

    def outcome():
        try:
            table = dmkit.read_table(path, **settings)
        except dmkit.DataError as error:
            return str(error)
        return table.frame.schema, columns(table), notes(table)

    direct = outcome()
    monkeypatch.setattr("dmkit.readers.values._SAMPLE", 10**6)
    assert direct == outcome()


def test_a_column_of_a_wide_table_reads_as_it_does_alone(saved):
    kinds = [["1.5", "2", "NA", "3"], ["b", "a", "", "a"], ["007", "1", "2", "3"], ["$3", "4"] * 2]
    cells = {f"c{place}": kinds[place % 4] * 50 for place in range(200)}
    frame = pl.DataFrame(cells)
    wide = dmkit.read_table(saved(frame.write_csv())).frame
    for name in ("c1", "c82", "c163", "c196"):
        alone = dmkit.read_table(frame.select(name)).frame[name]
        assert wide[name].equals(alone, check_dtypes=True)


def test_infinity_is_missing_beside_numbers_in_any_form():
    table = dmkit.read_table(pl.DataFrame({"price": ["$1", "$2.50", "inf", "1,000.25"]}))
    assert table.frame["price"].to_list() == [1, 2.5, None, 1000.25]
