"""A document's title, authors, date and status, from its own first lines."""

import pytest

from pathfinder.documents.reader import read_bytes
from tests.documents.samples import page, pdf

PROSE = "The wardens counted the nests twice a season, and wrote down each one that they saw."
TITLE = "Counting nests"
RFC = f"""
Network Working Group                                        A. Kim, Ed.
Request for Comments: 9999                                 Marsh Society
Category: Informational                                     J-P. de Vries
                                                              March 2021

                             {TITLE}

Status of this Memo
"""
ADA = ("Ada Kim",)
BOTH = ("Ada Kim", "Bo Li")


def described(name, text):
    snapshot = read_bytes(text if isinstance(text, bytes) else text.encode(), name)
    title = snapshot.title if snapshot.has_title else ""
    return title, snapshot.authors, snapshot.published, snapshot.status


CASES = [
    ("a.rst", f"Note: 12\nTitle: {TITLE}\nStatus: Superseded\nCreated: 13-Mar-2021\n\n\nAbstract\n========",
     (TITLE, (), "2021-03-13", "Superseded")),
    ("a.txt", "Title: Counting\n  nests\nAuthor: Ada Kim <a@example.org>,\n  Bo Li <b@example.org>\n"
     "Status: Final\nSuperseded-By: 13", (TITLE, BOTH, "", "Superseded by 13")),
    ("rfc9999.txt", RFC, (TITLE, ("A. Kim", "J-P. de Vries"), "2021-03", "")),
    ("a.md", f"---\ntitle: >\n  {TITLE}\nauthors:\n  - Ada Kim\n  - name: Bo Li\n"
     "date: 2021-03-13\ndraft: true\n---",
     (TITLE, BOTH, "2021-03-13", "Draft")),
    ("a.md", "---\ntitle: Nests: a count\ndate: 03-04-2021\n---", ("Nests: a count", (), "2021", "")),
    ("a.md", f'+++\ntitle = "{TITLE}"\ndate = 2021-03-13\n+++', (TITLE, (), "2021-03-13", "")),
    ("a.md", f"[![badge](b.svg)](c)\n\n# {TITLE}\n\n*By Ada Kim and Bo Li, March 13, 2021*",
     (TITLE, BOTH, "2021-03-13", "")),
    ("a.md", f"# {TITLE}\n\nDate: 2021-03-13\n\n## Status\n\nSuperseded by [ADR 7](7.md)\n\n## Context",
     (TITLE, (), "2021-03-13", "Superseded by ADR 7")),
    ("a.md", f"# {TITLE}\n\n- **Author:** Ada Kim\n- **Status:** draft", (TITLE, ADA, "", "Draft")),
    ("a.md", f"# {TITLE}\n\n> This paper has been retracted.", (TITLE, (), "", "Retracted")),
    ("a.rst", f"==============\n{TITLE}\n==============\n\n:Author: Ada Kim\n:Date: 13 March 2021",
     (TITLE, ADA, "2021-03-13", "")),
    ("2620.txt", f"{TITLE}\nby Ada Kim\n13 March 2021", (TITLE, ADA, "2021-03-13", "")),
    ("2021-03-13-nests.md", f"# {TITLE}", (TITLE, (), "2021-03-13", "")),
    # Unknown beats wrong.
    ("a.rst", "Abstract\n========", ("", (), "", "")),
    ("a.md", f"{PROSE}\n\n## Boats\n\nDate: 2021-03-13\n\nStatus: retracted", ("", (), "", "")),
    ("a.md", f"# {TITLE}\n\nBy default, nests are counted", (TITLE, (), "", "")),
    ("a.md", f"# {TITLE}\n\nStatus: 200 OK\nAuthor: <your name>", (TITLE, (), "", "")),
    ("a.md", f"# {TITLE}\n\nThe paper by Kim has been retracted.", (TITLE, (), "", "")),
]  # fmt: skip


@pytest.mark.parametrize(("name", "head", "expected"), CASES)
def test_a_text_is_described_by_its_head_however_it_is_saved(name, head, expected):
    text = f"{head}\n\n{PROSE}\n"
    assert described(name, text) == expected
    assert described(name, text.replace("\n", "\r\n").encode("utf-8-sig")) == expected


def test_a_page_is_dated_by_its_byline_and_not_by_the_sites_header():
    snapshot = page(
        f"<p>May 1, 2026<h1>{TITLE}</h1><dl><dt>Status:<dd>Draft<dt>Created:<dd>13-Mar-2021</dl><p>{PROSE}"
    )
    assert (snapshot.published, snapshot.status) == ("2021-03-13", "Draft")
    assert page(f"<p>May 1, 2026<h1>{TITLE}</h1><p>{PROSE}").published == ""


@pytest.mark.parametrize(
    "top", [f"<h1>RETRACTED ARTICLE: {TITLE}</h1>", f"<p>This article has been retracted.<h1>{TITLE}</h1>"]
)
def test_a_publishers_mark_of_retraction_is_seen(top):
    assert described("a.html", f"{top}<p>{PROSE}")[3] == "Retracted"


def test_a_pdf_is_dated_by_its_stamp_and_not_by_its_creation():
    info = "/CreationDate (D:20260102) /Title (Microsoft Word - nests)"
    assert described("a.pdf", pdf([(PROSE, 700)], info=info))[::2] == ("", "")
    stamped = pdf(
        [("arXiv:2403.00001v1 [q-bio.PE] 4 Mar 2024", 750, 20), (TITLE, 700, 16), (PROSE, 650)], info=info
    )
    assert described("a.pdf", stamped)[::2] == (TITLE, "2024-03-04")


def test_quote_gives_the_authors_and_the_date(cli, project):
    (project / "a.txt").write_text(f"Title: {TITLE}\nAuthor: Ada Kim\nCreated: 13-Mar-2021\n\n{PROSE}")
    result = cli("quote", "a.txt", "--json", stdin=PROSE).json
    assert (result["title"], result["authors"], result["published"]) == (TITLE, ["Ada Kim"], "2021-03-13")


@pytest.mark.parametrize(
    ("top", "stated", "title"),
    [
        (("Counting nests from boats", 700, 16), "A template for reports", "Counting nests from boats"),
        ((TITLE, 700), "(anonymous)", TITLE),
        (("PART I - DEFINITIONS", 700, 16), "", ""),
    ],
)
def test_a_pdfs_title_is_the_one_on_its_first_page(top, stated, title):
    assert described("a.pdf", pdf([top, (PROSE, 650)], info=f"/Title ({stated})"))[0] == title
