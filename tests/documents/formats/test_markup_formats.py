"""Formats that people type are quoted without their markup, and keep their line numbers."""

import json

import pytest

from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes
from tests.documents.samples import file

MARKDOWN = """# Locks

See [the
manual](https://example.org) for **all** of `it`.

These are not supported:

- NFS
- SMB

| Type | Bytes |
|---|---|
| `int \\| None` | 8 |
"""
RST = """Locks
=====
See `the manual
<https://example.org>`_ for **all** of ``it``.

These are not supported:

- NFS
- SMB

.. list-table::
   :header-rows: 1

   * - Type
     - Bytes
   * - ``int | None``
     - 8

.. SECRET
"""
LATEX = r"""\section{Locks}
% SECRET
See the \emph{manual}\cite{lee}
for \textbf{all} of \texttt{it}.

These are not supported:
\begin{itemize}
\item NFS
\item SMB
\end{itemize}
\begin{tabular}{ll}
Type & Bytes \\ \hline
int | None & 8 \\
\end{tabular}
"""


@pytest.mark.parametrize(
    ("name", "text", "raw", "row_line"),
    [
        ("a.md", MARKDOWN, "for **all** of `it`", 13),
        (
            "a.mdx",
            MARKDOWN + "\nimport SECRET from 'x'\n\n<Chart a={{b: 1}} />{/* SECRET */}",
            "**all** of",
            13,
        ),
        ("a.rst", RST, "for **all** of ``it``", 16),
        ("a.tex", LATEX, r"for \textbf{all} of", 13),
    ],
    ids=["md", "mdx", "rst", "tex"],
)
def test_prose_lists_and_tables(name, text, raw, row_line):
    document = file(name, text)
    assert "SECRET" not in document.text
    assert quotes.find(document, "See the manual for all of it.").line == 3
    assert quotes.find(document, "all of it").line == 4
    assert "all of" in quotes.find(document, raw).text
    item = quotes.find(document, "SMB")
    assert (item.line, item.heading) == (9, "Locks › These are not supported:")
    row = quotes.find(document, "int | None | 8")
    assert (row.line, row.columns) == (row_line, ("Type", "Bytes"))


def test_rst_roles_spans_and_includes():
    document = file(
        "a.rst",
        ":pep:`703` changes :func:`~os.fork`.\n\n.. include:: /etc/hostname\n\n"
        "+---+---+---+\n| a | b | c |\n+===+===+===+\n| wide  | 1 |\n+-------+---+\n",
    )
    assert document.text == "PEP 703 changes fork().\n\n| a | b | c |\n| wide | wide | 1 |"
    assert document.unread == ("Included files are not followed: /etc/hostname.",)


def test_latex_spans_names_and_includes():
    document = file(
        "a.tex",
        r"\newcommand{\model}{Heron}\model{} won. \input{rest}"
        r"\begin{tabular}{lll}\multirow{2}{*}{A} & \multicolumn{2}{c}{7} \\ & 1 & 2\end{tabular}",
    )
    assert document.text == "Heron won.\n\n| A | 7 | 7 |\n| A | 1 | 2 |"
    assert document.unread == ("Included files are not followed: rest.",)


def test_subtitles_give_the_time_and_the_speaker():
    cues = "00:01.000 --> 00:03.000\n<v Ann>It is <i>late</i>.\n\n01:05.000 --> 01:07.000\nWe go."
    document = file("a.vtt", f"WEBVTT\n\nNOTE SECRET\n\n{cues}")
    assert document.text == "Ann: It is late.\nWe go."
    assert quotes.find(document, "We go").place == "00:01:05"


def test_a_notebook_gives_its_saved_output():
    outputs = [{"text": ["412 nests\n"]}, {"data": {"image/png": "AAAA"}}]
    cells = [{"cell_type": "code", "source": "count()", "outputs": outputs}]
    document = file("a.ipynb", json.dumps({"cells": cells}))
    assert quotes.find(document, "412 nests").place == "cell 1, output"
    assert document.unread == ("The pictures that these cells drew were not read: 1.",)


def test_a_units_negative_power_may_be_typed_flat_but_not_a_numbers():
    document = file("a.md", "Use 5 kg ha<sup>-1</sup> at 10<sup>-3</sup> bar for n<sup>-1</sup> days.")
    assert quotes.find(document, "5 kg ha-1")
    assert not quotes.find(document, "at 10-3 bar")
    assert not quotes.find(document, "for n-1 days")


def test_rtf_notes_and_text_boxes_follow_the_body():
    document = file(
        "memo.rtf",
        r"{\rtf1\ansi Nests rose{\super\chftn{\footnote\pard\plain{\super\chftn} Counted in May.}}"
        r" by a third.{\shp{\*\shpinst{\shptxt Keep off the bank.\par}}}{\deleted{\footnote SECRET}}"
        r" Few failed.{\super\chftn{\*\footnote\ftnalt\plain Most were flooded.}}\par}",
    )
    assert document.text.split("\n\n") == [
        "Nests rose [1] by a third. Few failed. [2]",
        "[1]  Counted in May.",
        "Keep off the bank.",
        "[2] Most were flooded.",
    ]
    assert quotes.find(document, "Nests rose by a third.")
    assert not document.unread


def test_braces_in_an_rtf_picture_are_not_groups():
    assert file("a.rtf", r"{\rtf1 Before {\pict\bin3 {{\}and after.}").text == "Before and after."


def test_an_rtf_formula_is_named_and_a_stray_star_hides_nothing():
    document = file("a.rtf", r"{\rtf1{\footer Draft\par}So {\mmath{\*\moMath x}} {\b0\*\cs7 holds}.\par}")
    assert document.text == "So [formula] holds.\n\nDraft"
    assert document.unread == ("Its formulas stand as [formula].",)


def test_an_rtf_heading_places_a_quotation():
    document = file("a.rtf", r"{\rtf1\pard\outlinelevel0 Results\par\pard Nests rose.\par}")
    assert quotes.find(document, "Nests rose.").heading == "Results"


INNER_ROW = r"{\*\nesttableprops\trowd\cellx1\cellx2\nestrow}{\nonesttables\par}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.rtf",
            r"{\rtf1\trowd\cellx5\cellx9 Site\cell Nests\cell\row\trowd\cellx5\cellx9 North\cell "
            rf"May\nestcell 412\nestcell{INNER_ROW}June\nestcell 7\nestcell{INNER_ROW}\cell\row"
            r"\trowd\cellx5\cellx9 South\cell 90\cell\row}",
        ),
        (
            "a.html",
            "<table><tr><th>Site<th>Nests<tr><td>North<td><table><tr><td>May<td>412<tr><td>June<td>7</table>"
            "<tr><td>South<td>90</table>",
        ),
    ],
)
def test_a_table_inside_a_cell_stays_in_its_row(name, text):
    document = file(name, text)
    assert document.text == "| Site | Nests |\n| North | May ｜ 412 · June ｜ 7 |\n| South | 90 |"
    assert quotes.find(document, "June | 7")
    assert not quotes.find(document, "412 | June")
    assert quotes.find(document, "South | 90").columns == ("Site", "Nests")


def test_a_sentence_is_found_across_the_quoted_lines_of_a_reply():
    document = file("a.eml", "From: a@example.org\n\n> > The nests were\n> > counted twice.\n\nThanks.")
    assert quotes.find(document, "The nests were counted twice.")


def test_a_message_saved_as_utf_16_is_read():
    document = read_bytes("From: a@example.org\nSubject: Nests\n\nCafé at noon.".encode("utf-16"), "a.eml")
    assert (document.title, document.text.split("\n")[-1]) == ("Nests", "Café at noon.")


def test_emphasis_in_rst_may_open_with_a_quotation_mark():
    document = file("a.rst", 'Press **"Save"** now, and type "*" or "*".')
    assert document.text == 'Press "Save" now, and type "*" or "*".'


def test_links_that_touch_are_not_one_word():
    document = file("a.html", '<p><a href="/a">Toys of the USA</a><a href="/b">A new ride opens</a></p>')
    assert quotes.find(document, "A new ride opens")


def test_a_first_row_of_equal_numbers_is_no_title():
    assert file("a.csv", "0,0,0\n1,2,3\n").text == "| 0 | 0 | 0 |\n| 1 | 2 | 3 |"


def test_a_saved_page_is_read_with_its_style_sheets():
    document = file(
        "a.mhtml",
        'From: <Saved by Blink>\nContent-Type: multipart/related; boundary="b"\n\n'
        '--b\nContent-Type: text/html\n\n<link rel="stylesheet" href="cid:css-1"><p>Seen.<p class=x>SECRET\n'
        "--b\nContent-Type: text/css\nContent-Location: cid:css-1\n\n.x { display: none }\n--b--\n",
    )
    assert document.text == "Seen."


@pytest.mark.parametrize("first", ["Site,2023,,2024,\n,", ",2023,,2024\nSite,"])
def test_a_group_that_a_csv_names_once_heads_all_its_columns(first):
    document = file("a.csv", f"{first}Found,Lost,Found,Lost\nNorth,412,7,90,3\n")
    columns = ("Site", "2023 / Found", "2023 / Lost", "2024 / Found", "2024 / Lost")
    assert quotes.find(document, "North | 412").columns == columns


def test_an_rtf_row_that_is_defined_at_its_end_keeps_all_of_its_first_cell():
    text = r"{\rtf1 Menu\par\pard\intbl Monday\par\pard\intbl Soup\cell 4\cell\trowd\cellx1\cellx2\row}"
    assert file("a.rtf", text).text == "Menu\n\n| Monday Soup | 4 |"


def test_raw_html_in_rst_is_read_as_it_is_shown():
    text = "Intro.\n\n.. raw:: html\n\n   <table><tr><th>Site<th>Nests\n   <tr><td>North<td>412</table>\n"
    assert quotes.find(file("a.rst", text), "North | 412").columns == ("Site", "Nests")
