import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.compat.api import migrate
from pathfinder.compat.pathfinder_v0 import broken_json
from pathfinder.research import check
from pathfinder.research.ledger import load
from pathfinder.sessions.catalog import Session
from tests.compat.samples import (
    CLAIM,
    EVIDENCE,
    HOLES,
    ID,
    PROMPT_ONLY,
    QUESTION,
    STATE,
    SUMMARY,
    contents,
    put,
)


@pytest.fixture
def imported(project):
    """Imports the sample with some files changed, and checks that the result is sound and the files kept."""

    def run(changes, base=PROMPT_ONLY, name=ID):
        session = Session(project, name)
        written = put(session.folder, base | changes)
        assert migrate(project)[0].startswith("Imported")
        assert contents(session.folder / "original") == written
        assert check.check_session(session)["problems"] == []
        return load.read_ledger(session)

    return run


def notes(ledger):
    return "\n".join(ledger.state_list("imported"))


def links(ledger):
    return [(item.id, link.claim, link.verdict) for item in ledger.evidence.values() for link in item.links]


def holes(**changes):
    return {"holes.json": json.dumps(HOLES | changes)}


def test_everything_is_carried_over_and_nothing_counts_yet(imported):
    ledger = imported({})
    assert (ledger.question, ledger.status, ledger.agenda.iteration, ledger.budget) == (
        QUESTION,
        "paused",
        1,
        50,
    )
    claim, evidence = ledger.claims["claim_1"], ledger.evidence["ev_4"]
    assert claim.statement == "Yeast works more slowly in a cold dough."
    assert claim.conditions == ("반죽이 얼지 않을 것",)
    assert claim.history[0]["was"] == "Cold slows yeast, strength 0.4 (weak)"
    assert (evidence.source, evidence.source_type) == ("https://bread.example/cold", "official_doc")
    assert (evidence.authority, evidence.summary) == (0.9, "냉장하면 발효가 느려진다.")
    assert len(evidence.quotes) == 2
    assert not evidence.checked
    assert not ledger.evidence["ev_5"].quotes
    assert links(ledger) == [
        ("ev_4", "claim_1", "NEW"),
        ("ev_5", "claim_1", "REBUTS"),
        ("ev_5", "claim_2", "NEW"),
    ]
    assert {one.score.standing for one in ledger.scored_claims().values()} == {"unverified"}
    assert [(hole.id, hole.type, hole.interest, hole.target_claim) for hole in ledger.agenda.pending] == [
        ("hole_3", "coverage", "low", ""),
        ("hole_8", "verify", "high", "claim_1"),
    ]
    assert [(hole.id, hole.question) for hole in ledger.agenda.gaps] == [("hole_9", "소금의 영향")]
    assert ledger.state_list("imported")[1:] == ["Kept in original/, but not part of the ledger: report.md"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: text.encode("cp949"),
    ],
    ids=["bom-crlf", "utf-16", "nfd", "cp949"],
)
def test_files_read_the_same_however_they_were_saved(imported, save):
    clean = imported({})
    other = imported({name: save(text) for name, text in PROMPT_ONLY.items()}, name=f"{ID}_2")
    assert (other.question, other.claims, other.evidence) == (clean.question, clean.claims, clean.evidence)
    assert other.agenda == clean.agenda


@pytest.mark.parametrize(
    "question", ['Is "rye", "spelt" or 5" tin best?', 'Is C:\\new "safe"?', 'Why {"format": 1}\n"fail"?']
)
def test_a_question_pasted_unescaped_loses_nothing(imported, question):
    ledger = imported(
        {name: PROMPT_ONLY[name].replace(QUESTION, question) for name in ("holes.json", "summary.md")}
    )
    assert ledger.question == question
    assert [hole.question for hole in ledger.agenda.pending] == ["What about wheat?", "Really?"]
    assert "holes.json: it is not valid JSON" in notes(ledger)


@pytest.mark.parametrize("broken", [None, "", "[1, 2]", b"\0\1\2\3", '{"question": "호밀 sour'])
def test_the_summary_stands_in_for_an_unreadable_agenda(imported, broken):
    ledger = imported({"holes.json": broken})
    assert (ledger.question, ledger.agenda.iteration) == (QUESTION, 1)
    assert [(hole.id, hole.interest) for hole in ledger.agenda.pending] == [
        ("hole_3", "low"),
        ("hole_8", "high"),
    ]
    assert "holes.json" in notes(ledger)


def test_explored_holes_may_be_ids_or_results_and_ids_may_clash(imported):
    explored = ["hole_1", {"id": "hole_2", "result": "claims 1-2"}, "hole_3", 6]
    pending = [*HOLES["pending"], {"id": "hole_8", "question": "Again?", "interest": "HIGH"}, "Unnumbered?"]
    ledger = imported(holes(explored=explored, pending=pending, next_id=2, iteration="4"))
    assert [hole.id for hole in ledger.agenda.explored] == ["hole_1", "hole_2", "hole_3", "hole_6"]
    assert ledger.agenda.explored[1].extra == {"result": "claims 1-2"}
    assert ledger.agenda.explored[2].question == "What about wheat?"
    assert [(hole.id, hole.question) for hole in ledger.agenda.pending] == [
        ("hole_8", "Really?"),
        ("hole_9", "Again?"),
        ("hole_10", "Unnumbered?"),
    ]


def test_the_budget_has_room_for_every_pending_hole(imported):
    assert imported(holes(iteration=61)).budget == 63


def test_a_finished_session_gets_its_reports(imported):
    ledger = imported(holes(status="COMPLETE", pending=[]))
    assert ledger.status == "completed"
    assert "Rye bread keeps" in (ledger.session.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "changes",
    [
        {"## ": "### "},
        {
            "## Source": "## 출처",
            "## Summary": "## 요약",
            "## Quotes": "## 인용",
            "## Related Claims": "## 관련 주장",
        },
        {"## Summary\n": "**Summary:** ", "## Quotes": "**Key Quotes**", "- Authority:": "* **Authority**:"},
        {"https://bread.example/cold": "[Handbook](https://bread.example/cold).", "0.9": "9/10 (high)"},
        {"- URL: ": "", "official_doc": "Official documentation", "0.9": "0,9"},
        {"> Below": '> "Below', "stops.\n\n> Acids": 'stops."\n> "Acids', "days.": 'days." — p. 4'},
        {"> Below five": "> Below\n> five", "- claim_1: NEW": "1. **Claim 1** (new)"},
        {"- claim_1: NEW": "| claim_1 | NEW |"},
        {"> ": "- "},
        {"> Below five": ">\u00a0Below\u00a0five"},
        {"> Below": "\x1b[32m> Below", "stops.": "stops.\x1b[0m\0"},
        {"> Acids go on forming for days.": '- "Acids go on forming for days."\n(from the second chapter)'},
    ],
)
def test_drift_from_the_template_reads_the_same(imported, changes):
    text = EVIDENCE
    for old, new in changes.items():
        text = text.replace(old, new)
    clean = imported({}).evidence
    assert (
        imported({"evidence/ev_4.md": None, "evidence/EV-04_cold.md": text}, name=f"{ID}_2").evidence == clean
    )


def test_a_link_on_either_side_is_kept(imported):
    ledger = imported(
        {
            "evidence/ev_4.md": EVIDENCE.replace("claim_1: NEW", "claim_2: SUPPORTS, QUALIFIES (not new)"),
            "evidence/ev_5.md": PROMPT_ONLY["evidence/ev_5.md"].partition("## Related")[0],
        }
    )
    assert sorted(links(ledger)) == [
        ("ev_4", "claim_1", "SUPPORTS"),
        ("ev_4", "claim_2", "QUALIFIES"),
        ("ev_4", "claim_2", "SUPPORTS"),
        ("ev_5", "claim_1", "REBUTS"),
        ("ev_5", "claim_2", "SUPPORTS"),
    ]


def test_a_half_readable_session_names_the_rest(imported):
    ledger = imported(
        {
            "claims/claim_2.md": b"\x89PNG\0\0\xff",
            "claims/claim_7.md": "",
            "claims/claim_1 copy.md": CLAIM.replace("slowly", "quietly"),
            "evidence/ev_5.md": None,
            "evidence/ev_20.md": "## Summary\nFrom memory.\n## Related Claims\n- claim_9: NEW\n",
        }
    )
    assert ledger.claims["claim_2"].statement == "Rye keeps"
    assert list(ledger.claims) == ["claim_1", "claim_2", "claim_10"]
    assert list(ledger.evidence) == ["ev_4", "ev_20"]
    for named in (
        "claim_2.md: not imported",
        "claim_7.md: not imported",
        "ev_5, which is missing",
        "claim_9",
    ):
        assert named in notes(ledger)


def test_a_session_with_no_question_anywhere_still_opens(imported):
    ledger = imported({"holes.json": None, "summary.md": None})
    assert ledger.question == "rye"
    assert len(ledger.claims) == 2
    assert "No file has the question" in notes(ledger)


def test_a_question_in_the_summary_may_have_headings(imported):
    question = "Which flour?\n\n## Background\nWe bake daily."
    assert (
        imported({"holes.json": None, "summary.md": SUMMARY.replace(QUESTION, question)}).question == question
    )


def test_hypotheses_become_claims(imported):
    ledger = imported({"state.json": json.dumps(STATE)}, base={})
    assert (ledger.question, ledger.agenda.iteration, ledger.budget) == ("Do tides affect wells?", 7, 30)
    assert {name: claim.history[0]["was"] for name, claim in ledger.claims.items()} == {
        "claim_2": "hyp_002, confidence 0.85",
        "claim_3": "moon",
    }
    assert [(item.source, item.links[0].verdict, item.summary) for item in ledger.evidence.values()] == [
        ("survey.example", "SUPPORTS", "Levels lag by two hours."),
        ("https://wells.example/tides", "SUPPORTS", "Seen in twelve wells."),
        ("https://clay.example/notes", "REBUTS", "Not in clay."),
        ("(source not recorded)", "SUPPORTS", "hearsay"),
    ]
    assert not any(item.quotes for item in ledger.evidence.values())
    assert [hole.question for hole in ledger.agenda.pending] == ["How far inland?", "In which rock?"]


@pytest.mark.parametrize(
    ("old", "status", "reason"),
    [
        *((old, "paused", "imported") for old in ("initialized", "running", "paused")),
        ("completed", "completed", "imported"),
        ("stopped_by_user", "paused", "stopped by the user"),
        ("budget_exceeded", "paused", "budget was exceeded"),
    ],
)
def test_every_old_status_has_a_new_one(imported, old, status, reason):
    ledger = imported({"state.json": json.dumps(STATE | {"status": old})}, base={})
    assert ledger.status == status
    assert reason in ledger.state.meta["stop_reason"]


def test_a_state_file_cut_short_gives_what_came_before(imported):
    ledger = imported({"state.json": json.dumps(STATE).partition("in twelve")[0]}, base={})
    assert list(ledger.claims) == ["claim_2"]
    assert len(ledger.evidence) == 2
    assert "state.json: it is not valid JSON" in notes(ledger)


def test_both_generations_in_one_folder_are_one_session(imported):
    ledger = imported({"state.json": json.dumps(STATE)})
    assert ledger.question == QUESTION
    assert len(ledger.claims) == 4
    assert len(ledger.evidence) == 6


@given(
    st.dictionaries(
        st.text(),
        st.recursive(
            st.none() | st.booleans() | st.integers() | st.text(),
            lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
            max_leaves=8,
        ),
        min_size=1,
        max_size=3,
    )
)
def test_a_trailing_comma_changes_no_value(value):
    assert broken_json.parse(json.dumps(value)[:-1] + ",}") == (value, False)


def test_half_of_a_statement_is_dropped():
    value, _ = broken_json.parse('{"claims": ["Rye rises", "Salt kills yeast only wh')
    assert value == {"claims": ["Rye rises"]}
