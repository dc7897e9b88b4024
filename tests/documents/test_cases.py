"""Small files that were once misread. `cases/expected.tsv` says whether each quotation stands in its file."""

import os
import shutil
from pathlib import Path

import pytest

from pathfinder import find_quote, open_document
from pathfinder.documents.errors import Unreadable
from pathfinder.documents.passages import passages

CASES = Path(__file__).parent / "cases"
ROWS = [line.split("\t") for line in (CASES / "expected.tsv").read_text(encoding="utf-8").splitlines()[1:]]


@pytest.mark.parametrize(("name", "quotation", "expected"), ROWS)
def test_a_quotation_is_found_only_if_a_person_would_see_it(name, quotation, expected):
    if expected == "refused":
        with pytest.raises(Unreadable, match="script"):
            open_document(CASES / name)
        return
    if expected == "found with OCR" and not shutil.which("tesseract") and not os.environ.get("CI"):
        pytest.skip("tesseract is not installed")
    document = open_document(CASES / name)
    match = find_quote(document, quotation)
    if name == "hidden-until-script.html":
        assert match or "hidden" in document.unread[0]
    else:
        assert bool(match) == expected.startswith("found")
    if expected == "found with OCR":
        assert match.place.endswith("read by OCR")


@pytest.mark.parametrize(
    ("name", "quotation", "row", "columns"),
    [
        (
            "table-empty-cells.pdf",
            "South marsh 120 310",
            "| South marsh | | 120 | 310 |",
            "Site,2021,2022,2023",
        ),
        ("table-empty-cells.pdf", "North marsh", "| North marsh | 120 | | 310 |", "Site,2021,2022,2023"),
        ("table-by-column.pdf", "North marsh 412", "| North marsh | 412 |", "Site,Nests"),
        ("mixed-folder/survey.xlsx", "412", "| North marsh | 412 |", "Site,Nests"),
        ("table-colspan.html", "Examplol", "| Examplol | 20 | None | 52 |", "Drug,Dose,Deaths,Cured"),
        ("table-plain.html", "Marsh 20 | 120", "| Marsh 20 | 120 | 220 | 320 |", "Site,2021,2022,2023"),
        (
            "table-rowspan.html",
            "syrup | 250 | 50",
            "| Examplol | syrup | 250 | 50 |",
            "Drug,Form,Dose (mg) / Adult,Dose (mg) / Child",
        ),
    ],
)
def test_a_row_keeps_its_cells_and_its_header(name, quotation, row, columns):
    match = find_quote(open_document(CASES / name), quotation)
    assert (match.sentence, ",".join(match.columns)) == (row, columns)


def test_a_passage_far_down_a_table_has_the_header():
    last = passages(open_document(CASES / "table.csv"))[-1]
    assert last.heading == "| site | nests_2021 | nests_2022 | nests_2023 |"
    assert "site" not in last.text


@pytest.mark.parametrize(
    ("name", "title", "published"),
    [
        ("arxiv-stamp.pdf", "Counting Herons from Small Boats", "2024-03-04"),
        ("article.nxml", "Herons and dams", ""),
        ("mail-qp.eml", "Survey", "2024-03-04"),
        ("mail-base64.eml", "Survey", "2024-03-04"),
        ("design-note.rst", "Counting nests from boats", "2021-03-13"),
        ("wiki-title.html", "Grey heron", ""),
        ("mixed-folder/survey.docx", "survey.docx", ""),
    ],
)
def test_a_file_gives_its_title_and_date(name, title, published):
    document = open_document(CASES / name)
    assert (document.title, document.published) == (title, published)


def test_an_article_gives_its_doi():
    assert "doi:10.5555/heron.1" in open_document(CASES / "article.nxml").works


def test_without_tesseract_image_pages_are_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert open_document(CASES / "partly-scanned.pdf").unread == (
        "Of its 3 pages, these are images, and tesseract is not installed for OCR: 2, 3.",
    )
    with pytest.raises(Unreadable, match=r"may be a scan\. Install tesseract"):
        open_document(CASES / "mixed-folder" / "scan.pdf")


def test_the_quote_verb_gives_the_columns_and_the_place(cli):
    workbook = str(CASES / "mixed-folder" / "survey.xlsx")
    (result,) = cli("quote", workbook, "--json", stdin="North marsh | 412\n").json["quotes"]
    assert (result["columns"], result["place"]) == (["Site", "Nests"], "sheet Sheet, row 2")
