"""A session with a depth ends, and loses nothing, whatever it is sent and whenever the user steps in."""

import json

import pytest

from tests.rig.researcher import finding


def verdicts(session):
    session.call("research_report", format="json")
    return [row["verdict"] for row in json.loads(session.text("report.json"))["sentences"]]


def judge(session, *given):
    step = session.next()
    pairs = zip(step["items"], given, strict=True)
    return session.record(step, verdicts=[{"id": item["id"], "verdict": verdict} for item, verdict in pairs])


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
