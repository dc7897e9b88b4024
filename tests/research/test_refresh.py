"""A quotation that was stored with its markup still stands after its format came to be rendered."""

import re
from dataclasses import replace

import pytest

from pathfinder.documents.formats import markup
from pathfinder.documents.formats.table import FORMATS
from pathfinder.research.cycle import saving
from tests.rig.researcher import finding

FILES = [
    ("a.md", "Intro.\n\nThe [heron] colony has **412** nests.\n\n[heron]: https://example.org\n"),
    ("a.rst", "Intro.\n\n.. note:: The colony has ``412`` nests [#n]_.\n\n.. [#n] By boat.\n"),
    ("a.tex", "Intro.\n\nThe colony has 412 nests % by boat\nin all.\n"),
    (
        "a.srt",
        "1\n00:00:01,000 --> 00:00:03,000\nThe colony has 412\n\n2\n00:04,000 --> 00:05,000\nnow.\n",
    ),
]


# These show no text now, so a changed one can't be read at all.
REFUSED_FILES = [
    ("sealed.eml", "Content-Type: multipart/encrypted; boundary=b\n\nThe colony has 412 nests.\n"),
    ("comment.tex", "%\n% Counted. The colony has 412 nests.\n"),
    ("comment.md", "<!--\n\nThe colony has 412 nests.\n\n-->\n"),
]
CASES = [(*each, "changed") for each in FILES] + [(*each, "unreachable") for each in REFUSED_FILES]


@pytest.mark.parametrize(("name", "text", "once_edited"), CASES, ids=[case[0] for case in CASES])
def test_raw_markup_passes_check_and_is_unchanged(name, text, once_edited, begin, cli, project, monkeypatch):
    path = project / "notes" / name
    path.parent.mkdir()
    path.write_text(text)
    with monkeypatch.context() as earlier_release:
        for key in ("markdown", "rst", "latex", "subtitles", "mail"):
            as_text = replace(FORMATS[key], name="text", module="text", markup=markup.TEXT, is_isolated=False)
            earlier_release.setitem(FORMATS, key, as_text)
        session = begin(sources=["notes"])
        session.explore(finding(f"notes/{name}", "colony has"))
    with saving.editing(session.session) as ledger:
        (evidence,) = ledger.evidence.values()
        (quote,) = evidence.quotes
        assert quote.sentence in text
        ledger.put(replace(evidence, quotes=(replace(quote, rendered=False),)))

    def state():
        return cli("refresh", session.id, "--json").json["sources"][0]["state"]

    assert cli("check", session.id, "--json").json["sessions"][0]["found"] == 1
    assert state() == "unchanged"
    assert cli("check", session.id, "--json").json["ok"]
    path.write_text(text.replace("The ", "It is false that the "))
    assert state() == once_edited


def test_a_rows_columns_reach_the_report(begin, cli, project):
    (project / "notes").mkdir()
    (project / "notes" / "a.csv").write_text("site;nests\nNorth;412\n")
    session = begin(sources=["notes"])
    session.explore(finding("notes/a.csv", "North | 412"))
    assert '"columns": ["site", "nests"]' in next(session.folder.glob("evidence/ev_*.md")).read_text(
        encoding="utf-8"
    )
    session.finish()
    assert re.search(r"site\W+nests\W*\)", session.report())
