"""A writer cites a passage by its number, and code makes the finding."""

import pytest

from pathfinder.core.errors import Refusal
from tests.rig.researcher import finding

NOTES = """# Heron

Readers never wait for the disk.

Writers take turns of 5 ms.

The log grows without end.
"""


@pytest.fixture
def writing(begin, project):
    (project / "docs").mkdir()
    (project / "docs" / "my notes.md").write_text(NOTES)
    (project / "docs" / "other.md").write_text("Backups take an hour.")
    session = begin(depth="quick", iterations=1, sources=["docs"])
    session.explore(finding("docs/my notes.md", "Readers never wait for the disk.", authority=0.8))
    return session


def test_a_cited_passage_is_audited_and_printed_like_any_claim(writing):
    answer = (
        "Writers take turns [passage 2 of my notes.md]. Turns are short and the log grows "
        "[claim_1; passages 2-3 of `docs/my notes.md`]. Backups are slow [passage 1 of other.md]."
    )
    writing.record(writing.next(), report=answer)
    step = writing.next()
    first, second, third = step["items"]
    assert first["text"] == "Writers take turns [claim_2]."
    assert first["evidence"]["claim_2"][0]["quote"] == "Writers take turns of 5 ms."
    assert second["text"].endswith("[claim_1, claim_2, claim_3].")
    assert third["text"].endswith("[claim_4].")
    writing.record(step, verdicts=[{"id": item["id"], "verdict": "supported"} for item in step["items"]])
    assert "“The log grows without end.” — line 7" in writing.text("report.md")
    assert "authority: 0.8" in writing.text("evidence/ev_4.md")
    assert "authority: 0.3" in writing.text("evidence/ev_5.md")


def test_a_mend_may_cite_a_passage(writing):
    writing.record(writing.next(), report="Writers take turns [claim_1].")
    step = writing.next()
    writing.record(step, verdicts=[{"id": "s1", "verdict": "unsupported", "reason": "It is about readers."}])
    writing.record(writing.next(), edits=[{"old": "[claim_1]", "new": "[passage 2 of my notes.md]"}])
    assert writing.next()["items"][0]["evidence"]["claim_2"][0]["quote"] == "Writers take turns of 5 ms."


def test_every_bad_citation_is_named_and_nothing_is_saved(writing):
    step = writing.next()
    answer = (
        "A [passage 9 of other.md]. B [passages 1-900000000 of other.md]. C [passages 3-2 of other.md]. "
        "D [passage 1 of ../secret.md]. E [passage 2 of my notes.md]."
    )
    with pytest.raises(Refusal) as caught:
        writing.record(step, report=answer)
    errors = str(caught.value)
    assert "has no passage 9" in errors
    assert errors.count("cite 1 to 4 passages") == 2
    assert "nor a file among the named sources" in errors
    assert [claim["id"] for claim in writing.next()["claims"]] == ["claim_1"]


def test_a_session_with_no_depth_takes_such_words_for_text(begin, project):
    (project / "notes.md").write_text(NOTES)
    session = begin(iterations=1, sources=["notes.md"])
    session.explore(finding("notes.md", "Readers never wait for the disk."))
    session.finish(until="report")
    session.record(session.next(), report="Readers never wait [claim_1] [passage 9 of notes.md].")
    assert "[passage 9 of notes.md]" in session.text("report.md")


@pytest.mark.parametrize(
    ("citation", "becomes"),
    [
        ("[claim_1, passage 1 of other.md]", "[claim_1, claim_2]"),
        ("[passage 1 of other.md, claim_1]", "[claim_2, claim_1]"),
        ("[passages 2 and 3 of my notes.md]", "[claim_2, claim_3]"),
        ("[passage 1 of docs/[id].md]", "[claim_2]"),
        ("`[passage 1 of other.md]` [claim_1]", "`[passage 1 of other.md]` [claim_1]"),
    ],
)
def test_a_citation_is_read_as_writers_type_it(writing, project, citation, becomes):
    (project / "docs" / "[id].md").write_text("Pages have ids.")
    writing.record(writing.next(), report=f"It is so {citation}.")
    assert writing.next()["items"][0]["text"] == f"It is so {becomes}."


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        ("It is so [passage 2 of my notes.md; 1 of other.md].", "write each citation as in"),
        ("It is so [passage 2].", "write each citation as in"),
        ("Backups are slow [passage 1 of other.md]. Writers wait [claim_2].", "there is no claim_2"),
    ],
)
def test_a_citation_that_would_be_lost_or_misread_is_refused(writing, answer, problem):
    with pytest.raises(Refusal, match=problem):
        writing.record(writing.next(), report=answer)


def test_an_edit_that_writes_only_the_inside_of_a_citation_is_refused(writing):
    writing.record(writing.next(), report="Writers take turns [claim_1].")
    writing.record(writing.next(), verdicts=[{"id": "s1", "verdict": "unsupported", "reason": "No."}])
    with pytest.raises(Refusal, match="give the whole citation"):
        writing.record(writing.next(), edits=[{"old": "claim_1", "new": "passage 2 of my notes.md"}])


def test_the_same_words_under_two_headings_are_two_claims_and_two_quotations(writing, project):
    (project / "docs" / "t.md").write_text("# T\n\n## Linux 6\n\nIt is on.\n\n## Windows\n\nIt is on.\n")
    answer = "On Windows it is on [passage 2 of t.md]. On Linux it is on [passage 1 of t.md]."
    reply = writing.record(writing.next(), report=answer)
    step = writing.next()
    assert reply["flags"] == []
    assert step["items"][1]["evidence"]["claim_3"][0]["under"].endswith("Linux 6")
    writing.record(step, verdicts=[{"id": item["id"], "verdict": "supported"} for item in step["items"]])
    assert "ᵃ “It is on.” — line 9\n    - ᵇ “It is on.” — line 5" in writing.text("report.md")
    assert writing.cli("check", writing.id).code == 0


def test_a_passage_with_a_cited_number_is_printed_though_the_auditor_picked_another(writing):
    writing.record(writing.next(), report="Turns take 5 ms and the log grows [passages 2-3 of my notes.md].")
    writing.record(
        writing.next(), verdicts=[{"id": "s1", "verdict": "supported", "words": ["The log grows"]}]
    )
    assert "Writers take turns of 5 ms." in writing.text("report.md")
