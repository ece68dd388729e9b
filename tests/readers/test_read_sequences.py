import polars as pl
import pytest

import dmkit


@pytest.fixture
def read(tmp_path):
    def from_text(text, **settings):
        (tmp_path / "data.txt").write_text(text)
        return dmkit.read_sequences(tmp_path / "data.txt", **settings)

    return from_text


def test_every_form_gives_the_same_data(read):
    lists = dmkit.read_sequences([[[2, 1, 1], 3], ["3"]])
    assert lists.frame.rows() == [([["1", "2"], ["3"]], [0, 1]), ([["3"]], [0])]
    frame = pl.DataFrame({"events": [[[1, 2], [3]], [[3]]]})
    assert dmkit.read_sequences(frame).digest == lists.digest
    assert read("# a comment\n2 1 -1 3 -1 -2\n\n3 -1 -2").digest == lists.digest


def test_a_plain_line_has_an_event_in_each_cell(read):
    data = read("home,cart,home\n\nsearch,cart\n")
    assert data.frame["events"].to_list() == [
        [["home"], ["cart"], ["home"]],
        [["search"], ["cart"]],
    ]


def test_spmf_times_and_labels(read):
    data = read("@CONVERTED_FROM_TEXT\n@ITEM=1=green tea\n<5> 2 -1 <0> 1 -1 <5> 3 -1 -2\n")
    assert data.frame.rows() == [([["1"], ["2", "3"]], [0, 5])]
    assert data.items.frame["label"].to_list() == ["green tea", None, None]


def test_an_empty_sequence_counts():
    run = dmkit.mine.sequences([["p", "q"], []], min_count=1)
    assert run.to_polars()["support"].to_list() == [0.5] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 -1 -2\n" * 2000 + "1 -1 2", "Line 2,001 .* -2"),
        ("<0> 1 -1 -2\n1 -1 -2", "Line 2 .* without a time"),
    ],
    ids=["cut short", "untimed"],
)
def test_a_faulty_line_is_named(read, text, cause):
    with pytest.raises(dmkit.DataError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "rows", [[], [[]], ["abc"], [{"a", "b"}], [[[["a"]]]], [{0.5: "a"}], [{"a": 1}], [[None]]]
)
def test_what_is_no_sequence_is_refused(rows):
    with pytest.raises(dmkit.DataError):
        dmkit.read_sequences(rows)
