"""Workbooks and CSV files keep their values, headers and places."""

import datetime
import io

import openpyxl
import pytest

from pathfinder.documents.errors import Unreadable
from pathfinder.documents.formats.sheets.numbers import format_value
from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes
from tests.documents.samples import file


def saved(book):
    data = io.BytesIO()
    book.save(data)
    return read_bytes(data.getvalue(), "a.xlsx")


def test_a_workbook_reads_as_it_is_shown_and_names_what_is_not():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Sites"
    for row in (
        ["Survey"],
        [],
        ["Site", "Share", "Nests"],
        ["North", 0.31, 1412],
        [None, 0.5, "=1+1"],
        ["SECRET", 1],
    ):
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    sheet["B4"].number_format = "0%"
    sheet["C4"].number_format = "#,##0"
    sheet.row_dimensions[6].hidden = True
    book.create_sheet("Old").append(["SECRET"])
    book["Old"].sheet_state = "hidden"
    document = saved(book)
    assert (
        document.text
        == "Sites\n\nSurvey\n\n| Site | Share | Nests |\n| North | 31% | 1,412 |\n| North | 0.5 | |"
    )
    match = quotes.find(document, "North | 31% | 1412")
    assert (match.place, match.columns) == ("sheet Sites, row 4", ("Site", "Share", "Nests"))
    assert [note.split(" are ")[0] for note in document.unread] == [
        "Hidden sheets",
        "Hidden rows of sheet Sites",
        "In sheet Sites, formulas with no saved value",
    ]


def test_a_cell_in_the_far_corner_costs_no_grid():
    book = openpyxl.Workbook()
    book.active["A1"] = "Near"
    book.active["XFD100000"] = "Far"
    assert quotes.find(saved(book), "Far").place == "sheet Sheet, row 100000"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0.0%", "12.5%"),
        (2.5, "0", "3"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (-5, "0;[Red]0", "-5"),
        (1500000, '0.0,,"M"', "1.5M"),
        (12, "#,##0\\ [$€-407]", "12 €"),
        (501, "00000", "00501"),
        (12345, "0.00E+00", "1.23E+04"),
        (45356, "dd/mm/yy", "2024-03-05"),
        (datetime.datetime(2024, 3, 1), "mmm-yy", "2024-03"),
        (1.5, "[h]:mm:ss", "36:00:00"),
    ],
)
def test_a_value_is_shown_by_its_format(value, code, shown):
    assert format_value(value, code) == shown


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("preamble", ["", "Heron survey\n\n", "sep=,\n", "Exported,2024-03-05\n"])
def test_csv_reads_the_same_with_any_separator_and_under_a_title(separator, preamble):
    text = f'{preamble}site,nests,note\nNorth,412,\n\n"South\nbank",90,wet\n'.replace(",", separator)
    match = quotes.find(file("a.csv", text), "South bank | 90")
    assert (match.sentence, match.columns) == ("| South bank | 90 | wet |", ("site", "nests", "note"))
    assert match.line == 4 + preamble.count("\n")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("site,mass\nname,kg\nNorth,4\nSouth,9\n", ("site / name", "mass / kg")),
        ("site,mass\nWest,n/a\nNorth,4\nSouth,9\n", ("site", "mass")),
        ("a,b\n1,2\n\nsite,mass\nSouth,9\n", ("site", "mass")),
        ("North,4\nSouth,9\n", ()),
    ],
)
def test_the_header_is_told_from_the_data(text, columns):
    assert quotes.find(file("a.csv", text), "South | 9").columns == columns


def test_a_quotation_mark_that_is_never_closed_is_named():
    with pytest.raises(Unreadable, match="line 2 is never closed"):
        file("a.csv", 'site,nests\n"North,412\nSouth,90\n')
