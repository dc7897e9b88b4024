"""Formats that people type are quoted without their markup, and keep their line numbers."""

import json

import pytest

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
