import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.core.errors import DataError
from derive.data import bundled, delimited, reading, written
from derive.data.reading import read_table

X, Y = [1.5, -2.0, 30.25], [10.0, 20.0, 45.0]
CLEAN = "x,y\n1.5,10\n-2,20\n30.25,45\n"


@pytest.fixture(params=["small", "large", "large and irregular"])
def read(request, tmp_path, monkeypatch):
    """Reads text as a file, by each of the paths that files of different sizes take."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "_LARGE", 0)
    if request.param != "small":
        monkeypatch.setattr(written, "_MANY_CELLS", 0)

    def read(content, wanted=("x", "y"), **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, wanted, **options)

    return read


SAME_TABLE = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": "Größe\nx;y\n1,5;10 €\n-2;20 €\n30,25;45 €\n".encode("cp1252"),
    "decimal commas": "x;y\n1,5;10\n-2;20\n30,25;45\n",
    "quoted decimal commas": 'x,y\n"1,5",10\n-2,20\n"30,25",45\n',
    "aligned": "    x    y\n  1.5   10\n   -2\t20\n30.25   45\n",
    "row names from R": '"x" "y"\n"1" 1.5 10\n"2" -2 20\n"3" 30.25 45\n',
    "title that names the columns": "y against x\n\n" + CLEAN,
    "export details": "Exported,today\nRows,3\n\n" + CLEAN,
    "padded header": " X , Y \n1.5, 10\n-2, 20\n30.25, 45\n",
    "empty rows": "x,y\n\n1.5,10\n,\n-2,20\n  \n30.25,45\n,\n\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "index column": ",x,y\n0,1.5,10\n1,-2,20\n2,30.25,45\n",
    "symbols": "x,y\n$1.50,10%\n($2.00),20%\n$30.25,45 %\n",
    "unicode minus": CLEAN.replace("-", "−"),
    "footnotes": CLEAN + "\nSource: a survey, 2020\n* provisional\n",
    "footnote alone": CLEAN + "Source: a survey,\n",
    "total": "name,x,y\na,1.5,10\nb,-2,20\nc,30.25,45\nTotal,29.75,75\n",
    "total and mean": "name,x,y\na,1.5,10\nb,-2,20\nc,30.25,45\nTotal,,75\nMean,9.917,25\n",
    "total on top": "name,x,y\nTotal,29.75,75\na,1.5,10\nb,-2,20\nc,30.25,45\n",
    "summaries": "n,x,y\na,1.5,10\nb,-2,20\nc,30.25,45\nAverage,9.9,25\nMedian,1.5,20\nSD,18,18\n",
    "markdown": "| x | y |\n|---|---|\n| 1.5 | 10 |\n| -2 | 20 |\n| 30.25 | 45 |\n",
    "subtotal": "n,x,y\na,1.5,10\nb,-2,20\nSubtotal,-0.5,30\nc,30.25,45\nTotal,29.75,75\n",
    "note over two lines": 'x,y,note\n1.5,10,"one,\ntwo"\n-2,20,\n30.25,45,\n',
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_as_people_save_it_is_the_clean_table(read, content):
    table = read(content)
    assert table.numbers("x").tolist() == X
    assert table.numbers("y").tolist() == Y


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ('x,y\n"$229,500",1\n"$1,000",2\n', [229500, 1000]),
        ('x,y\n"1,234",1.5\n"2,000",2\n', [1234, 2000]),
        ('x,y\n"1,234",1\n"1,234,567.5",2\n', [1234, 1234567.5]),
        ("x;y\n1.234;1,5\n2.000;2\n", [1234, 2000]),
        ("x;y\n1.234;0.5\n2.000;2\n", [1.234, 2]),
        ("x;y\n1\u202f234,5;1\n2\xa0000;2\n", [1234.5, 2000]),
        ("x,y\n1.234,1\n2.000,2\n", [1.234, 2]),
        ("x,y\n1.5E+03,1\n.5,2\n", [1500, 0.5]),
        ("x,y\nNA,1\n,2\n#N/A,3\n.,4\n7,5\n", [np.nan] * 4 + [7]),
    ],
)
def test_numbers_are_read_by_what_the_table_shows(read, content, values):
    np.testing.assert_array_equal(read(content).numbers("x"), values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('x,y\n"1,234",1\n"2,000",2\n', "'1,234' in line 2.*ambiguous"),
        ("x;y\n1.234;1\n2.000;2\n", "ambiguous"),
        ("x\ty\n1.234\t1\n2.000\t2\n", "ambiguous"),
        ("x;y\n1.5;1\n2,5;2\n", "'2,5' in line 3"),
        ("x,y\n1,1\nfive,2\n3,3\n", "'five' in line 3"),
        ("x,y\n1,1\n-,2\n3,3\n", "'-' in line 3"),
        ("x,y\n1,1\n10²,2\n3,3\n", "line 3"),
        ("x,y\n1,1\n1e999,2\n", "infinite in line 3"),
        ("x,y\ncm,kg\n1,2\n3,4\n", "'cm' in line 2"),
        ("x,y\n5%,1\n0.07,2\n", "one unit"),
        ("x,y\n5 kg,1\n7 kg,2\n", "unit"),
        ("x,y\n2020-01-05,1\n2020-02-05,2\n", "date"),
        ("x,y\nsand,1\nclay,2\nSand,3\n", "'Sand' in line 4.*'sand' in line 2"),
        ("x,y\n1,1\n2\n3,3\n4,4\n", "Line 3 .* 1 cell,"),
        ("x,y\n1,1\n1,234,2\n3,3\n4,4\n", "Line 3 .* 3 cells"),
        ("x,y\n1,1\n2,2\n3,3\n4\n", "Line 5"),
        ('x,y,z\n1,1,"a\n2,2,b\n3,3,c\n', "line 2.*quote"),
        ("x,y,x\n1,2,3\n4,5,6\n", "2 columns called x"),
        ("n,x,y\na,1,5\nb,2,6\nc,3,7\nd,5,9\nSumme,11,27\n", "line 6.*totals"),
        ("n,x,y\na,1,5\nb,2,6\nc,3,7\nTotal,60,80\n", "line 5.*totals"),
        ("1,2\n3,4\n5,6\n", "no row of column names"),
        ("x,y\n", "no rows"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_for_sure_is_named(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content).column("x")


def test_the_decimal_mark_can_be_given(read):
    content = "x;y\n1.234;1\n2.000;2\n"
    assert read(content, decimal=",").numbers("x").tolist() == [1234, 2000]
    assert read(content, decimal=".").numbers("x").tolist() == [1.234, 2]


def test_a_level_called_total_or_average_is_data(read):
    table = read("x,y\npartial,3\ntotal,9\npartial,5\naverage,2\ntotal,4\n")
    assert len(table) == 5
    assert table.column("x").levels == ("average", "partial", "total")


@pytest.mark.parametrize("label", ["Total Recall", "all", "Max", "N"])
def test_a_last_row_with_a_likely_label_but_its_own_numbers_is_data(read, label):
    assert len(read(f"n,x,y\na,1,5\nb,2,6\nc,3,7\n{label},3,4\n")) == 4


def test_a_few_recurring_labels_that_start_with_digits_are_levels(read):
    assert read("x,y\n2WD,1\n4WD,2\n2WD,5\n4WD,3\n").column("x").levels == ("2WD", "4WD")


def test_an_empty_line_in_a_lone_column_is_a_missing_value(read):
    np.testing.assert_array_equal(read("x\n1\n\n3\n\n", ["x"]).numbers("x"), [1, np.nan, 3])


def test_a_column_that_is_not_used_may_hold_anything(read):
    assert read("x,y,z\n1,2,a\n3,4,7\n").numbers("y").tolist() == [2, 4]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=3))
def test_floats_survive_being_written(values):
    text = "x,y\n" + "".join(f"{value!r},0\n" for value in values)
    table = delimited.read_delimited(text.encode(), "file", ["x"], None)
    assert table.numbers("x").tolist() == values


def workbook(path, sheets):
    """The least of an .xlsx file that a reader needs."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = "http://schemas.openxmlformats.org/package/2006/relationships"

    def cell(value, place):
        if isinstance(value, str) and value.startswith("#"):
            return f'<c r="{place}" t="e"><v>{value}</v></c>'
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    def row(values, r):
        cells = (cell(value, f"{'BCD'[c]}{r}") for c, value in enumerate(values))
        return f'<row r="{r}">{"".join(cells)}</row>'

    def relations(kind, targets):
        each = (
            f'<Relationship Id="r{k}" Type="{links}/{kind}" Target="{t}"/>'
            for k, t in enumerate(targets)
        )
        return f'<Relationships xmlns="{package}">{"".join(each)}</Relationships>'

    listed = "".join(
        f'<sheet name="{n}" sheetId="{k + 1}" r:id="r{k}"/>' for k, n in enumerate(sheets)
    )
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("_rels/.rels", relations("officeDocument", ["xl/workbook.xml"]))
        file.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>{listed}</sheets></workbook>',
        )
        file.writestr(
            "xl/_rels/workbook.xml.rels", relations("worksheet", [f"{n}.xml" for n in sheets])
        )
        for name, rows in sheets.items():
            body = "".join(row(values, r) for r, values in enumerate(rows, 3))
            file.writestr(
                f"xl/{name}.xml",
                f'<worksheet xmlns="{main}"><sheetData>{body}</sheetData></worksheet>',
            )
    return path


def test_a_workbook_gives_the_sheet_with_the_columns(tmp_path):
    rows = [["Results"], [], ["X", "y"], [1.234, 10], [2, "20"], [3.5, "#DIV/0!"]]
    path = workbook(tmp_path / "book.xlsx", {"Notes": [["Read me"], ["first"]], "Data": rows})
    table = read_table(path, ["x", "y"])
    assert table.numbers("x").tolist() == [1.234, 2, 3.5]
    with pytest.raises(DataError, match="'#DIV/0!' in row 8"):
        table.numbers("y")


def test_two_sheets_that_both_fit_need_a_choice(tmp_path):
    sheets = {"A": [["x", "y"], [1, 2]], "B": [["x", "y"], [3, 4]]}
    path = workbook(tmp_path / "book.xlsx", sheets)
    with pytest.raises(DataError, match="sheets A, B"):
        read_table(path, ["x"])
    assert read_table(path, ["x"], sheet="B").numbers("x").tolist() == [3]


def test_a_broken_workbook_gets_a_message(read):
    with pytest.raises(DataError, match="cannot be opened as a workbook"):
        read(b"PK\x03\x04 and no more")


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_frames_and_mappings_agree(kind):
    table = read_table(kind({"x": [1, None, 3], "g": ["b", "A", None], "ok": [True, False, True]}))
    np.testing.assert_array_equal(table.numbers("x"), [1, np.nan, 3])
    assert table.column("g").levels == ("A", "b")
    np.testing.assert_array_equal(table.column("g").values, [1, 0, np.nan])
    assert table.numbers("ok").tolist() == [1, 0, 1]


def test_a_frame_keeps_the_order_of_its_categories():
    order, values = ["low", "mid", "high"], ["high", "low", "mid"]
    for frame in (
        pd.DataFrame({"g": pd.Categorical(values, order, ordered=True)}),
        pl.DataFrame({"g": pl.Series(values, dtype=pl.Enum(order))}),
    ):
        column = read_table(frame).column("g")
        assert (column.levels, column.ranked) == (tuple(order), True)
        assert column.values.tolist() == [2, 0, 1]


def test_an_unused_column_of_a_frame_is_never_read():
    table = read_table(pd.DataFrame({"x": [1, 2], "lists": [[1], [2]]}))
    assert table.numbers("x").tolist() == [1, 2]
    with pytest.raises(DataError, match="flat"):
        table.column("lists")


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(DataError, match="x has 2 values and y has 3"):
        read_table({"x": [1, 2], "y": [1, 2, 3]})


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert read_table("-").numbers("x").tolist() == X


def test_every_bundled_table_has_a_credit_and_reads_whole():
    files = {path.stem: path for path in Path(bundled.__file__).parent.glob("*.csv")}
    assert files.keys() == bundled.CREDITS.keys()
    for name, path in files.items():
        table = read_table(name)
        assert len(table) == len(path.read_text().splitlines()) - 1
        assert all(len(table.column(column).values) == len(table) for column in table.names)


def test_a_real_file_wins_over_a_bundled_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_table("tire.csv").names == ("mileage", "depth")
    Path("tire.csv").write_text(CLEAN)
    assert read_table("tire.csv").names == ("x", "y")
    with pytest.raises(DataError, match="bundled data set tire"):
        read_table("tires")


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 10)
    with pytest.raises(DataError, match="limit"):
        read(CLEAN)


def test_marks_of_missing_values_are_matched_as_words_or_as_numbers(read):
    table = read("x;y\n1,5;Absent\n-99,0;20\n0;-99\n", missing=["absent", -99])
    np.testing.assert_array_equal(table.numbers("x"), [1.5, np.nan, 0])
    np.testing.assert_array_equal(table.numbers("y"), [np.nan, 20, np.nan])


def test_spaces_inside_names_and_labels_do_not_part_cells(read):
    table = read("weight in kg,kind of soil\n1,dry red clay\n2,fine wet sand\n3,loam\n", wanted=())
    assert table.names == ("weight in kg", "kind of soil")
