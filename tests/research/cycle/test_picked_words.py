"""A footnote prints the few words that the auditor picked, if code finds them in the evidence."""

import re

import pytest

from tests.rig.researcher import finding

SOURCE = (
    "Release 6 changed the log. After a long debate, readers never wait for the disk, unless it is full. "
    "The authors thank their funders. Writers still take turns."
)
QUOTED = SOURCE.removeprefix("Release 6 changed the log. ")


def footnote(begin, project, answer, *picks):
    (project / "notes.md").write_text(SOURCE)
    session = begin(depth="quick", iterations=1, sources=["notes.md"])
    session.explore(finding("notes.md", QUOTED))
    session.record(session.next(), report=answer)
    step = session.next()
    verdicts = [
        {"id": item["id"], "verdict": "supported", "words": words}
        for item, words in zip(step["items"], picks, strict=True)
    ]
    assert session.record(step, verdicts=verdicts)["status"] == "completed"
    assert QUOTED in session.text("ledger.md")
    return re.search(r"\[\^1\]: “(.*)”", session.text("report.md"))[1]


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (
            ["readers never wait for the disk, unless it is full"],
            "… readers never wait for the disk, unless it is full.",
        ),
        (["After a long debate, readers never wait"], "After a long debate, readers never wait …"),
        (
            ["Writers still take turns.", "Release 6 changed the log."],
            "Release 6 changed the log. … Writers still take turns.",
        ),
        (["readers always wait"], QUOTED),
        (["ever wait for the disk"], QUOTED),
        (["Writers still take turns.", "Invented."], QUOTED),
        ([], QUOTED),
    ],
)
def test_only_words_that_stand_in_the_source_shorten_a_footnote(begin, project, words, shown):
    assert footnote(begin, project, "Readers do not wait [claim_1].", words) == shown


@pytest.mark.parametrize(
    ("second", "shown"),
    [(["Writers still take turns."], "… readers never wait … Writers still take turns."), ([], QUOTED)],
)
@pytest.mark.parametrize("citation", [" [claim_1]", ""])
def test_a_shared_footnote_shows_every_sentence_that_rests_on_it(begin, project, second, shown, citation):
    answer = f"Readers do not wait [claim_1]. Writers do{citation}."
    assert footnote(begin, project, answer, ["readers never wait"], second) == shown


def test_neighbouring_quotations_that_give_the_same_picks_are_printed_once(begin, project):
    (project / "notes.md").write_text(SOURCE)
    session = begin(depth="quick", iterations=1, sources=["notes.md"])
    second = finding("notes.md", "The authors thank their funders.", "SUPPORTS", claim="findings[0]")
    session.explore(finding("notes.md", "readers never wait for the disk"), second)
    session.record(session.next(), report="Readers do not wait [claim_1].")
    step = session.next()
    verdict = {"id": step["items"][0]["id"], "verdict": "supported", "words": ["readers never wait"]}
    session.record(step, verdicts=[verdict])
    assert session.text("report.md").count("readers never wait") == 1


def test_words_picked_from_the_next_quotation_are_printed_only_there(begin, project):
    (project / "notes.md").write_text(
        "Three rules hold:\n\n- Readers never wait\n- Writers take turns\n- Logs grow"
    )
    session = begin(depth="quick", iterations=1, sources=["notes.md"])
    session.explore(finding("notes.md", "Readers never wait"), finding("notes.md", "Writers take turns"))
    session.record(session.next(), report="Only writers wait [claim_1] [claim_2].")
    step = session.next()
    words = ["Readers never wait", "Writers take turns"]
    session.record(step, verdicts=[{"id": step["items"][0]["id"], "verdict": "supported", "words": words}])
    assert re.findall("“(.*)”", session.text("report.md")) == words


def test_a_passage_that_was_cited_along_with_the_deciding_one_is_not_printed(begin, project):
    (project / "notes.md").write_text("Readers never wait.\n\nThe authors thank their funders.")
    session = begin(depth="quick", iterations=1, sources=["notes.md"])
    session.explore()
    session.record(session.next(), report="Readers do not wait [passages 1-2 of notes.md].")
    verdict = {"id": "s1", "verdict": "supported", "words": ["Readers never wait."]}
    session.record(session.next(), verdicts=[verdict])
    assert re.findall("“(.*)”", session.text("report.md")) == ["Readers never wait."]
    assert "their funders" in session.text("ledger.md")
