"""A session with a depth ends, and loses nothing, whatever it is sent and whenever the user steps in."""

import json

import pytest

from pathfinder.research.answer import citations
from pathfinder.research.cycle.pages import MAX_BYTES
from pathfinder.text.truncate import size
from tests.rig.researcher import finding, holes


def verdicts(session):
    session.call("research_report", format="json")
    return [row["verdict"] for row in json.loads(session.text("report.json"))["sentences"]]


def judge(session, *given):
    step = session.next()
    pairs = zip(step["items"], given, strict=True)
    return session.record(step, verdicts=[{"id": item["id"], "verdict": verdict} for item, verdict in pairs])


def all_pages(session):
    pages = [session.next()]
    while "more" in pages[-1]:
        pages.append(session.next(page=len(pages) + 1))
    assert max(map(size, pages)) <= MAX_BYTES
    return pages


def joined(pages, field):
    return [item for page in pages for item in page.get(field, ())]


@pytest.fixture
def writing(begin, facts):
    session = begin(depth="quick", iterations=1)
    session.explore(finding(*facts[0]), finding(*facts[1]))
    return session


@pytest.fixture
def finished(writing):
    writing.record(writing.next(), report="Readers never wait [claim_1]. That is documented.")
    assert judge(writing, "supported", "supported")["status"] == "completed"
    return writing


def test_the_same_words_beside_different_citations_get_a_verdict_each(writing):
    answer = "Readers go on [claim_1]. That is documented.\n\nWriters go on [claim_2]. That is documented."
    writing.record(writing.next(), report=answer)
    judge(writing, "supported", "supported", "supported", "unsupported")
    assert verdicts(writing) == ["supported", "supported", "supported", "unsupported"]
    assert writing.next()["action"] == "report"


def test_a_follow_up_that_repeats_a_sentence_leaves_its_verdict_alone(finished):
    finished.call("research_ask", question="Do writers wait?")
    finished.record(finished.next(), report="Writers never wait [claim_2]. That is documented.")
    judge(finished, "supported", "supported")
    assert verdicts(finished) == ["supported", "supported"]


def test_a_sentence_that_rests_on_nothing_is_not_audited_again_for_a_citation_beside_it(writing):
    writing.record(writing.next(), report="Writers never wait [claim_1]. Read on.")
    judge(writing, "unsupported", "no_claim")
    writing.record(writing.next(), edits=[{"old": "claim_1", "new": "claim_2"}])
    assert judge(writing, "supported")["status"] == "completed"


@pytest.mark.parametrize("change", [{"add": ["And NFS?"]}, {"extend": 1}, None])
def test_a_research_that_is_extended_during_a_follow_up_goes_on_after_it(finished, change):
    finished.call("research_ask", question="Do writers wait?")
    if change:
        finished.call("research_steer", **change)
    else:
        finished.call("start", resume=finished.id, iterations=1)
    finished.record(finished.next(), report="No [claim_2].")
    assert judge(finished, "supported")["status"] == "paused"
    finished.explore()
    assert "what changed" in finished.next()["do"]


def test_a_long_outline_reaches_the_writer_and_the_reviewer_whole_in_bounded_replies(begin):
    session = begin(depth="standard", iterations=1)
    outline = [f"{n} {'가' * 490}" for n in range(30)]
    step = session.next()
    assert size(session.record(step, holes=holes(step), outline=outline)) <= MAX_BYTES
    status = session.call("research_status", brief=True)
    assert size(status) <= MAX_BYTES
    assert len(status["outline"]) + status["outline_not_shown"] == 30
    session.explore()
    assert joined(all_pages(session), "outline") == outline
    session.record(session.next(), report="Nothing was found.")
    assert joined(all_pages(session), "outline") == outline


def test_what_every_worker_missed_reaches_the_writer(begin):
    session = begin(depth="quick", iterations=6)
    missing = [f"{n} {'없' * 490}" for n in range(6)]
    for words in missing:
        session.explore(answered="no", missing=words)
    assert [entry["missing"] for entry in joined(all_pages(session), "missing")] == missing


def test_a_long_follow_up_question_is_divided_over_pages(finished):
    question = "왜" * 7900
    finished.call("research_ask", question=question)
    assert "".join(page.get("follow_up", "") for page in all_pages(finished)) == question


def test_the_writer_is_told_how_many_failed_sentences_are_not_shown(writing):
    writing.record(
        writing.next(), report="\n\n".join(f"Readers wait {n} times [claim_1]." for n in range(60))
    )
    while (step := writing.next())["action"] == "verify":
        given = [
            {"id": item["id"], "verdict": "unsupported", "reason": "No. " * 240} for item in step["items"]
        ]
        writing.record(step, verdicts=given)
    pages = all_pages(writing)
    left_out = 60 - len(joined(pages, "failed"))
    assert left_out > 0
    assert "".join(page.get("failed_not_shown", "") for page in pages).startswith(f"{left_out}.")


def test_the_auditor_sees_all_of_a_long_korean_sentence(writing):
    sentence = f"{'가' * 1150} 난다 [claim_1]."
    writing.record(writing.next(), report=sentence)
    assert [item["text"] for item in writing.next()["items"]] == [sentence]


def test_a_cell_whose_end_the_auditor_never_saw_does_not_pass(writing):
    cell = f"Readers never wait, {'and so on, ' * 500}and they fly [claim_1]"
    writing.record(writing.next(), report=f"| Finding |\n|---|\n| {cell} |")
    assert "fly" not in writing.next()["items"][1]["text"]
    judge(writing, "no_claim", "supported")
    assert "too long" in writing.next()["failed"][0]["reason"]


def test_the_whole_answer_is_not_searched_again_for_each_doubtful_number(writing, monkeypatch):
    answer = "\n\n".join(f"Readers never wait [claim_1]. Some {7000 + n} do." for n in range(40))
    searched = []
    find = citations.current_claims
    monkeypatch.setattr(citations, "current_claims", lambda *given: searched.append(given[1]) or find(*given))
    assert len(writing.record(writing.next(), report=answer, draft=True)["flags"]) == 40
    assert searched.count(answer) == 1
