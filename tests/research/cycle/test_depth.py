"""A session with a depth: the outline, the writer, the review and the audit of sentences."""

import json
from urllib.parse import urlsplit

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.text.truncate import size
from tests.rig.researcher import Researcher, fact, finding, holes

ANSWER = "Readers never wait [claim_1]. Writers never wait [claim_2]."


def sentences(session):
    rows = session.cli("report", session.id, "--format", "json", "--json").json["sentences"]
    assert rows == json.loads(session.text("report.json"))["sentences"]
    return {row["text"]: row["verdict"] for row in rows}


def judge(session, step, failing=(), verdict="unsupported"):
    given = []
    for item in step["items"]:
        fails = any(words in item["text"] for words in failing)
        given.append({"id": item["id"], "verdict": verdict if fails else "supported", "reason": "Not there."})
    return session.record(step, verdicts=given)


def refusal(session, step, **payload):
    before = session.contents()
    with pytest.raises(Refusal) as caught:
        session.record(step, **payload)
    assert session.contents() == before
    return str(caught.value)


@pytest.fixture
def writing(begin, facts):
    """A quick session with two claims, whose next step is the report."""
    session = begin(depth="quick", iterations=1)
    found = [finding(*facts[0]), finding(*facts[1])]
    session.explore(*found, answered="partly", missing="Nothing on NFS.")
    return session


@pytest.fixture
def finished(writing):
    writing.record(writing.next(), report=ANSWER)
    assert judge(writing, writing.next())["status"] == "completed"
    return writing


@pytest.mark.parametrize(("depth", "budget"), [("quick", 4), ("standard", 12), ("thorough", 25)])
def test_a_depth_sets_the_iterations_and_three_workers(begin, depth, budget):
    status = begin(depth=depth).status()
    assert (status["budget"], status["parallel"], status["steps_due"]) == (budget, 3, 1)


def test_a_session_with_no_depth_gets_only_the_released_steps(web_session, facts):
    researcher = Researcher(facts)
    researcher.drive(web_session.call, web_session.id)
    assert {step["action"] for step in researcher.steps} == {"spawn", "explore", "audit", "report"}
    assert set(sentences(web_session).values()) == {"unchecked"}


def test_a_standard_run_keeps_iterations_back_for_the_review_and_ends_at_its_number(begin, facts):
    session = begin(depth="standard")
    researcher = Researcher(facts)
    researcher.review = lambda step: {"notes": [], "holes": [{"type": "explore", "question": "And NFS?"}]}
    researcher.drive(session.call, session.id)
    review = [step["action"] for step in researcher.steps].index("review")
    assert (researcher.steps[review]["iteration"], researcher.steps[review]["iterations_left"]) == (10, 2)
    assert researcher.steps[review + 1]["hole"]["question"] == "And NFS?"
    assert (session.status()["iteration"], session.status()["pending"]) == (12, 0)


@pytest.mark.parametrize("outline", [[], [" "], "", {}])
def test_an_empty_outline_is_refused(begin, outline):
    session = begin(depth="quick")
    step = session.next()
    assert "outline: it is empty" in refusal(session, step, holes=holes(step), outline=outline)


@pytest.mark.parametrize(
    "outline", [["Speed; NFS"], "Speed; NFS\n", {"Speed": "NFS"}, [{"part": "Speed", "needs": ["NFS"]}]]
)
def test_the_outline_is_shown_and_independent_holes_go_side_by_side(begin, outline):
    session = begin(depth="quick")
    step = session.next()
    assert "- Speed; NFS" in session.record(step, holes=holes(step), outline=outline)["status_block"]
    assert session.status()["steps_due"] == 3
    assert len({session.next(worker=name)["hole"]["id"] for name in "abc"}) == 3
    assert session.status()["steps_due"] == 0


def test_the_writer_sees_quotations_their_sources_and_what_was_missing(writing, facts):
    step = writing.next()
    (evidence,) = step["claims"][0]["evidence"]
    assert evidence["quote"] == facts[0][1]
    assert evidence["source"].startswith(f"{facts[0][0]} | Heron, part 0 | ")
    assert step["missing"][0]["missing"] == "Nothing on NFS."


def test_the_writers_context_is_bounded_and_any_claim_can_be_asked_for(begin, project):
    facts = [f"{fact(n)[:-1]}, {'and so on, ' * 20}as part {n} shows." for n in range(150)]
    (project / "notes.txt").write_text("\n\n".join(facts))
    session = begin(depth="quick", iterations=1, sources=["notes.txt"])
    session.explore(*(finding("notes.txt", words) for words in facts))
    pages = [session.next()]
    while "more" in pages[-1]:
        pages.append(session.next(page=len(pages) + 1))
    shown = [claim["id"] for page in pages for claim in page.get("claims", ())]
    assert 1 < len(pages) <= 4
    assert max(map(size, pages)) <= 23_500
    assert "".join(page.get("claims_not_shown", "") for page in pages).startswith(f"{150 - len(shown)}.")
    in_a_line = [line.split()[0] for page in pages for line in page.get("unused_claims", ())]
    assert in_a_line
    assert not set(in_a_line) & set(shown)
    assert "claim_150" not in shown
    assert session.next(find="claim_150")["claims"][0]["evidence"][0]["quote"] == facts[149]


def test_the_writer_adds_checked_findings_before_or_with_the_answer(writing, facts):
    step = writing.next()
    invented = finding(facts[2][0], "Heron can fly.")
    assert "was not found" in refusal(writing, step, report="It flies [findings[0]].", findings=[invented])
    assert writing.record(step, findings=[finding(*facts[2])])["findings"][0]["claim"] == "claim_3"
    writing.record(step, report="One [claim_3]. Two [findings[0]].", findings=[finding(*facts[3])])
    assert "One [claim_3]. Two [claim_4]." in writing.text("answer.md")


def test_the_reviewer_sees_the_draft_and_unused_claims_and_its_notes_reach_the_writer(begin, facts):
    session = begin(depth="standard", iterations=1)
    session.explore(finding(*facts[0]), finding(*facts[1]))
    session.record(session.next(), report="Readers never wait [claim_1].")
    review = session.next()
    assert review["draft"] == "Readers never wait [claim_1]."
    assert review["unused_claims"] == [f"claim_2 {facts[1][1]}"]
    session.record(review, notes=["Use claim_2 and findings[0]."], holes=[], findings=[finding(*facts[2])])
    rewrite = session.next()
    assert rewrite["notes"][0] == "Use claim_2 and claim_3."
    assert [claim["id"] for claim in rewrite["claims"]] == ["claim_2", "claim_3"]
    session.record(rewrite, report=ANSWER)
    assert session.next()["action"] == "verify"


def test_the_rewriter_is_shown_the_claims_that_neither_the_draft_nor_the_notes_use(begin, facts):
    session = begin(depth="standard", iterations=1)
    session.explore(*(finding(*fact) for fact in facts[:3]))
    session.record(session.next(), report="Readers never wait [claim_1].")
    session.record(session.next(), notes=["Use claim_2."], holes=[])
    rewrite = session.next()
    assert [claim["id"] for claim in rewrite["claims"]] == ["claim_2"]
    assert rewrite["unused_claims"] == [f"claim_3 {facts[2][1]}"]


def test_writer_and_reviewer_are_shown_the_close_sources_that_nobody_quoted(begin, project):
    (project / "notes").mkdir()
    (project / "notes" / "used.md").write_text("# Used\n\nHeron readers never wait.")
    (project / "notes" / "aside.md").write_text("# Aside\n\nIt shares only the question's word: disk.")
    (project / "notes" / "missed.md").write_text("# Missed\n\nHeron does wait for the disk on NFS.")
    session = begin(depth="standard", iterations=1, sources=["notes"])
    session.explore(finding("notes/used.md", "Heron readers never wait."))
    missed = ["notes/missed.md | Missed | Heron does wait for the disk on NFS."]
    step = session.next()
    assert step["unquoted_sources"] == missed
    session.record(step, report="Readers never wait [claim_1].")
    assert session.next()["unquoted_sources"] == missed


def test_the_auditor_sees_each_sentence_and_cell_with_its_evidence_in_context(begin, project):
    (project / "notes.txt").write_text("In one small test only. Readers never wait. This may not last.")
    session = begin(depth="quick", iterations=1, sources=["notes.txt"])
    session.explore(finding("notes.txt", "Readers never wait."))
    table = "| Who | Waits |\n|---|---|\n| Readers | Never [claim_1] |"
    session.record(session.next(), report=f"Readers never wait [claim_1]. It is safe.\n\n{table}")
    items = session.next()["items"]
    (evidence,) = items[0]["evidence"]["claim_1"]
    assert "one small test" in evidence["before"]
    assert "may not last" in evidence["after"]
    assert (items[1]["text"], items[1]["cited_beside_it"]) == ("It is safe.", ["claim_1"])
    assert (items[-1]["text"], items[-1]["row"], items[-1]["column"]) == (
        "Never [claim_1]",
        "Readers",
        "Waits",
    )


def test_bad_verdicts_are_refused_with_all_their_problems(writing, facts):
    writing.record(writing.next(), report=ANSWER)
    invented = [{"source": facts[0][0], "quote": "Heron can fly."}]
    verdicts = [
        {"id": "s1", "verdict": "supported", "quotes": invented},
        {"id": "s1", "verdict": "partly"},
        {"id": "s9", "verdict": "supported"},
        {"id": "s2", "verdict": "fine"},
    ]
    problems = refusal(writing, writing.next(), verdicts=verdicts)
    assert "verdicts[0].quotes[0].quote" in problems
    assert "s1 has a verdict already" in problems
    assert '"s9" is not an item' in problems
    assert "verdicts[3].verdict" in problems
    assert "give a verdict for s2" in refusal(writing, writing.next(), verdicts=verdicts[1:2])


def test_only_what_was_mended_is_audited_again(writing):
    writing.record(writing.next(), report=f"{ANSWER} It can fly [claim_1].")
    judge(writing, writing.next(), ["fly"])
    mend = writing.next()
    assert mend["failed"] == [
        {"text": "It can fly [claim_1].", "verdict": "unsupported", "reason": "Not there."}
    ]
    assert "stands 2 times" in refusal(writing, mend, edits=[{"old": "never wait", "new": ""}])
    writing.record(mend, edits=[{"old": "It can fly", "new": "The disk is not waited for"}])
    again = writing.next()
    assert [item["text"] for item in again["items"]] == ["The disk is not waited for [claim_1]."]
    assert judge(writing, again)["status"] == "completed"


@pytest.mark.parametrize("rewords", [False, True])
def test_the_loop_ends_and_marks_what_the_writer_never_mends(begin, facts, rewords):
    session = begin(depth="thorough", iterations=1)
    researcher = Researcher(facts)
    researcher.report = lambda step: {
        "report": f"It can fly{'!' * rewords * len(researcher.steps)} [claim_1]."
    }
    researcher.verify = lambda step: {
        "verdicts": [{"id": i["id"], "verdict": "contradicted"} for i in step["items"]]
    }
    researcher.drive(session.call, session.id)
    assert [step["action"] for step in researcher.steps].count("report") == (4 if rewords else 2)
    assert list(sentences(session).values()) == ["contradicted"]
    assert session.call("research_report")["answer"].endswith("⚠ (contradicted by its source)")


def test_code_overrules_an_auditor_who_passes_a_fact_with_no_evidence(writing):
    writing.record(writing.next(), report="Readers never wait [claim_1].\n\nIt is approved for infants.")
    judge(writing, writing.next())
    assert sentences(writing)["It is approved for infants."] == "uncited"


def test_a_strike_unsettles_exactly_its_sentences_and_restoring_settles_them(finished, facts):
    finished.cli("steer", "--strike", facts[1][0])
    assert list(sentences(finished).values()) == ["supported", "unchecked"]
    finished.cli("steer", "--restore", facts[1][0])
    assert list(sentences(finished).values()) == ["supported", "supported"]


def test_every_report_that_exists_follows_a_strike_in_a_reopened_session(finished, facts):
    finished.cli("report", "--format", "json")
    finished.cli("steer", "--add", "And checkpoints?", "--strike", facts[1][0])
    assert finished.status()["status"] == "paused"
    assert "Writers never wait.[^2] **⚠ unchecked**" in finished.text("report.md")
    assert '"verdict": "unchecked"' in finished.text("report.json")
    for name in ("report.md", "ledger.md", "report.html"):
        assert "the source was struck" in finished.text(name)


def test_the_reports_follow_a_refresh_that_reopens_the_session(finished, facts, site):
    site.article(urlsplit(facts[1][0]).path, "This page now speaks of something else, at some length.")
    finished.cli("refresh")
    assert finished.status()["status"] == "paused"
    assert "Readers never wait.[^1] Writers never wait.[^2] **⚠ unchecked**" in finished.text("report.md")
    for name in ("report.md", "ledger.md", "report.html"):
        assert "no longer in the source" in finished.text(name)


def test_an_edited_sentence_is_unchecked_and_resuming_audits_it_alone(finished):
    finished.edit("answer.md", "Writers never", "Writers always")
    assert list(sentences(finished).values()) == ["supported", "unchecked"]
    assert finished.call("start", resume=finished.id)["status"] == "running"
    step = finished.next()
    assert [item["text"] for item in step["items"]] == ["Writers always wait [claim_2]."]
    assert judge(finished, step)["status"] == "completed"


def test_a_verdict_on_evidence_that_changed_meanwhile_is_not_taken(writing, facts):
    writing.record(writing.next(), report=ANSWER)
    step = writing.next()
    writing.cli("steer", "--strike", facts[1][0])
    judge(writing, step)
    assert list(sentences(writing).values()) == ["supported", "unchecked"]


def test_an_extended_research_starts_from_its_last_answer(finished, facts):
    finished.cli("steer", "--add", "And checkpoints?")
    finished.explore(finding(*facts[2]))
    step = finished.next()
    assert step["last_answer"] == ANSWER
    assert "what changed" in step["do"]
    assert [claim["id"] for claim in step["claims"]] == ["claim_3"]


def test_a_follow_up_is_audited_and_leaves_the_answer_alone(finished):
    finished.call("research_ask", question="Do writers wait?")
    step = finished.next()
    assert step["follow_up"] == "Do writers wait?"
    finished.record(step, report="No, they do not [claim_2].", missing="Nothing on NFS.")
    assert "answer" not in finished.status()["follow_up"]
    judge(finished, finished.next())
    status = finished.status()
    assert status["status"] == "completed"
    assert status["follow_up"]["answer"] == "No, they do not [claim_2]."
    assert status["follow_up"]["missing"] == "Nothing on NFS."
    assert ANSWER in finished.text("answer.md")


def test_a_follow_up_to_an_unfinished_session_leaves_it_unfinished(begin, facts):
    session = begin()
    session.explore(finding(*facts[0]))
    session.call("research_ask", question="Do readers wait?")
    session.record(session.next(), report="No [claim_1].")
    judge(session, session.next())
    assert session.status()["follow_up"]["answer"] == "No [claim_1]."
    assert session.next()["action"] == "explore"


def test_reading_is_counted_against_a_steps_allowance_and_never_refused(begin, project):
    (project / "notes.txt").write_text("\n\n".join(f"{fact(n)} {'More words. ' * 40}" for n in range(200)))
    session = begin(depth="standard", sources=["notes.txt"])
    step = session.hole()
    replies = [session.read(step=step["step"], source="notes.txt", size=40_000) for _ in range(4)]
    assert size(replies[0]) < step["allowance"] * 0.6
    assert 0 < replies[0]["allowance_left"] < step["allowance"]
    assert replies[-1]["allowance_left"] == 0
    assert "`record` now" in replies[-1]["do"]
    assert 0 < len(replies[-1]["passages"]) < len(replies[0]["passages"])
    assert session.read(step=session.hole(worker="other")["step"], find="readers")["allowance_left"] > 0


def test_looking_up_a_claim_without_a_workers_name_holds_up_no_step(begin):
    session = begin(depth="standard")
    step = session.hole(worker="w1")
    due = session.status()["steps_due"]
    assert session.next(find="anything") == {"claims": []}
    assert session.status()["steps_due"] == due > 0
    assert session.next(find="anything", worker="w1")["step"] == step["step"]


def test_a_year_that_the_source_only_implies_raises_no_flag(begin, project):
    words = "Starting next year, readers never wait, as they did in 2022 and 2023."
    (project / "post.md").write_text(f"---\ndate: 2025-12-16\n---\n\n{words}")
    session = begin(depth="quick", iterations=1, sources=["post.md"])
    session.explore(finding("post.md", words))
    step = session.next()
    sound = "From 2026 readers never wait, as they did in 2022–23 [claim_1]."
    assert session.record(step, report=sound, draft=True)["flags"] == []
    assert session.record(step, report=sound.replace("2026", "2027"), draft=True)["flags"]


@pytest.mark.parametrize("own_unknowns", ["", "I found no figure for Windows. I did not find any benchmark."])
def test_what_was_missing_reaches_the_brief_unless_the_answer_gives_its_own_account(writing, own_unknowns):
    writing.record(writing.next(), report=f"{ANSWER} {own_unknowns}")
    judge(writing, writing.next())
    assert ("Nothing on NFS." in writing.text("report.md")) == (not own_unknowns)
    assert "Nothing on NFS." in writing.text("ledger.md")
