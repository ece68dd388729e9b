"""Each way of saving a file gives the clean file's result, for each layout."""

import bz2
import gzip
import io
import lzma
import unicodedata
import zipfile

import pytest
import xlsxwriter

import dmkit
from dmkit.readers import arff, decoding, delimited, filters, header
from tests.readers.views import layout, notes

CLEAN = {
    "baskets": "thé,pain frais,crème\nthé\ncrème,thé\npain frais,crème\n",
    "one-hot": "thé,pain frais,crème\n1,0,1\n0,0,1\n1,1,0\n",
    "log": "invoice,item,qty\n1,thé,2\n1,pain frais,1\n2,thé,1\n2,crème,-1\n",
    "table": "town,size,café\nNîmes,1.5,yes\nLe Mans,2,no\nNîmes,3.25,no\n",
}
READERS = {"baskets": "baskets", "one-hot": "baskets", "log": "log", "table": "table"}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.csv", text)
    return file.getvalue()


def workbook(*texts):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_numbers": True}) as book:
        for text in texts:
            sheet = book.add_worksheet()
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    return file.getvalue()


FORMS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "sep=": lambda text: "sep=;\n" + text.replace(",", ";"),
    "quotes": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "stray spaces": each_line(lambda line: f" {line.replace(',', ' , ')} "),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "empty rows": lambda text: text + ",,\n,,\n",
    "empty columns": each_line(lambda line: f",{line},,"),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": zipped,
    "workbook": workbook,
    "workbook with a cover": lambda text: workbook("Made up", text, ""),
}
HEADED_FORMS = {
    "title": lambda text: "Sales report\n\n" + text,
    "padded title": lambda text: "Sales report,,\n,,\n" + text,
    "title in a workbook": lambda text: workbook("\nSales report\n\n" + text),
    "units": lambda text: text.replace("\n", "\n-,-,-\n", 1),
    "repeated header": lambda text: text + text.splitlines()[0],
}
CASES = [(kind, name) for kind in CLEAN for name in FORMS]
CASES += [(kind, name) for kind in ("one-hot", "log", "table") for name in HEADED_FORMS]


@pytest.mark.parametrize(("kind", "form"), CASES)
def test_a_form_gives_the_clean_result(saved, kind, form):
    read = getattr(dmkit, f"read_{READERS[kind]}")
    path = saved((FORMS | HEADED_FORMS)[form](CLEAN[kind]), "changed")
    assert layout(path) == kind
    assert read(path).digest == read(saved(CLEAN[kind])).digest


def test_a_line_of_totals_is_dropped(saved):
    table = dmkit.read_table(saved(CLEAN["table"] + "Total,6.75,\n"))
    assert len(table) == 3 and "totals" in notes(table)


def test_several_sheets_need_a_name(saved):
    path = saved(workbook(CLEAN["log"], CLEAN["table"]))
    with pytest.raises(dmkit.DataError, match=r"Sheet1, Sheet2.*--sheet"):
        dmkit.read_table(path)
    assert len(dmkit.read_table(path, sheet="sheet2")) == len(dmkit.read_table(path, sheet=2)) == 3


def test_another_encoding_can_be_named(saved):
    path = saved("чай,хлеб\nчай\n".encode("cp1251"))
    assert dmkit.read_baskets(path, encoding="cp1251").items.texts.to_list() == ["хлеб", "чай"]
    for encoding in "utf-8", "klingon", "hex":
        with pytest.raises(dmkit.DmkitError, match=encoding):
            dmkit.read_baskets(path, encoding=encoding)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b",,\n \n", "empty"),
        (gzip.compress(b"p,q\n" * 100, mtime=0)[:-12], "cut short"),
        (b"\x1f\x8b\x08" + bytes(7) + b"\xff" * 20, "damaged"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"PAR1\x15 broken", "damaged"),
        (b"\xd0\xcf\x11\xe0 broken", "no workbook"),
        (b'[{"a": 1}]', "JSON"),
        (bytes(range(256)), "not text"),
    ],
)
def test_what_is_no_data_is_refused(saved, content, cause):
    with pytest.raises(dmkit.DataError, match=cause):
        dmkit.read_table(saved(content))


@pytest.mark.parametrize(
    ("module", "limit", "content", "cause"),
    [
        (
            decoding,
            "MAX_UNPACKED_BYTES",
            gzip.compress(b"p,q\n" * 9, mtime=0),
            "unpacks to more than 2 ",
        ),
        (decoding, "MAX_UNPACKED_BYTES", workbook("a,b\n1,2"), "unpacks to more than 2 "),
        (delimited, "MAX_LINE_BYTES", "a\nlonger\n", "line of more than 2 "),
        (header, "MAX_COLUMNS", "a,b,c\n1,2,3\n", "at most 2 "),
        (arff, "MAX_CELLS", "@attribute a real\n@data\n{}\n{}\n{}\n", "more than 2 values"),
        (filters, "MAX_FILTER_LENGTH", "a,b\n1,2\n", "at most 2 characters"),
    ],
    ids=["gzip", "workbook", "line", "columns", "cells", "filter"],
)
def test_limits(saved, monkeypatch, module, limit, content, cause):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(dmkit.DmkitError, match=cause):
        dmkit.read_table(saved(content), where="a>0")


def test_error_cells_of_a_workbook_are_counted(saved):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write_formula(0, 0, "=NA()", None, "#N/A")
        sheet = book.add_worksheet()
        for number, row in enumerate([("g", "x"), ("a", 1.5), ("b", 2.5), ("a", 3.5), ("b", 4.5)]):
            sheet.write_row(number, 0, row)
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")
    table = dmkit.read_table(saved(file.getvalue()))
    assert table.frame["x"].to_list() == [1.5, None, 3.5, 4.5]
    assert "1 cell with an error" in notes(table)


def test_a_setting_for_another_kind_of_file_is_noted(saved):
    assert "sheet does not apply" in notes(dmkit.read_table(saved(CLEAN["table"]), sheet="2"))


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSS\"", "2024-03-05T14:07:00.000"),
        (r"'yyyy-MM-dd\'T\'HH:mm:ss'", "2024-03-05T14:07:00"),
        ('"d/M/yy h:mm a"', "5/3/24 2:07 PM"),
        ("\"EEE d MMMM yyyy 'at' HH:mm\"", "Tue 5 March 2024 at 14:07"),
        ('"yyyy-MM-dd HH:mm Z"', "2024-03-05 15:07 +0100"),
        ('"yyyy-MM-dd HH:mmXXX"', "2024-03-05 15:07+01:00"),
        ("", "2024-03-05T14:07:00"),
    ],
)
def test_an_arff_date_follows_its_java_pattern(pattern, text):
    _, (column,) = arff.parse(f'@attribute when date {pattern}\n@data\n"{text}"\n')
    assert str(column[0]) == "2024-03-05 14:07:00"
