import time

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import steps
from tests.rig.researcher import finding, holes

LEAD = {"type": "coverage", "question": "What of replicas?", "interest": "high"}


def test_added_and_raised_holes_come_next_and_dropped_ones_never(web_session, cli):
    step = web_session.hole()
    assert cli("steer", "--add", "And on NFS?", "--drop", "hole_2").code == 0
    web_session.record(step, findings=[])
    assert web_session.next()["hole"]["question"] == "And on NFS?"
    web_session.explore()
    cli("steer", "--raise", "hole_6")
    assert web_session.next()["hole"]["id"] == "hole_6"
    assert [hole["id"] for hole in web_session.status()["holes"]] == ["hole_6", "hole_3", "hole_4", "hole_5"]


def test_a_steer_with_a_fault_changes_nothing(web_session, cli):
    before = web_session.contents()
    result = cli("steer", "--add", "Fine?", "--drop", "hole_99", "--strike", "ev_4")
    assert result.code == 1
    assert "hole_99" in result.err
    assert "ev_4" in result.err
    assert web_session.contents() == before


def test_striking_a_source_recomputes_everything_and_can_be_undone(begin, cli, facts):
    web_session = begin(iterations=1)
    web_session.explore(finding(*facts[0]), finding(*facts[1], "SUPPORTS", claim="claim_1"))
    web_session.finish()
    moved = cli("steer", "--strike", facts[1][0], "--json").json["claims"]
    assert "1 claim, 2 pieces of evidence" in cli("status").out
    assert moved == [{"id": "claim_1", "was": 0.6, "strength": 0.3, "standing": "supported"}]
    assert "0.3 (weak)" in web_session.text("claims/claim_1.md")
    assert "source was struck" in web_session.text("report.md")
    with pytest.raises(Refusal, match="struck"):
        web_session.read(source=facts[1][0])
    cli("steer", "--strike", "127.0.0.1")
    assert web_session.claim()["standing"] == "unverified"
    cli("steer", "--restore", "127.0.0.1", "--restore", facts[1][0])
    assert web_session.claim()["strength"] == 0.6
    assert web_session.status()["status"] == "completed"


@pytest.mark.parametrize(
    ("reopen", "total"),
    [
        (lambda web_session: web_session.cli("steer", "--extend", "2"), 4),
        (lambda web_session: web_session.call("start", resume=web_session.id, iterations=3), 5),
        (lambda web_session: web_session.cli("steer", "--add", "One more?"), 3),
    ],
)
def test_a_finished_session_can_go_on(begin, reopen, total):
    web_session = begin(iterations=2)
    web_session.finish()
    reopen(web_session)
    assert web_session.next()["action"] in ("spawn", "explore")
    web_session.finish()
    assert (web_session.status()["iteration"], web_session.status()["status"]) == (total, "completed")


def test_local_documents_can_be_added(web_session, cli, project):
    (project / "memo.txt").write_text("Our memo says that Heron is quick.")
    cli("steer", "--sources", "memo.txt")
    assert web_session.read(find="memo")["passages"][0]["source"] == "memo.txt"


def test_revised_claims_keep_their_history_and_their_ids(begin, facts):
    web_session = begin(iterations=4)
    web_session.explore(finding(*facts[0]), finding(*facts[1]), finding(*facts[2], "REBUTS", claim="claim_1"))
    web_session.explore(
        revisions=[
            {"change": "merge", "claim": "claim_2", "into": "claim_1", "statement": "Nobody waits."},
            {
                "change": "answer",
                "claim": "claim_2",
                "evidence": "ev_9",
                "condition": "except at checkpoints",
            },
        ]
    )
    assert web_session.status()["claims"] == [
        {
            "id": "claim_1",
            "statement": "Nobody waits.",
            "strength": 0.6,
            "band": "uncertain",
            "standing": "supported",
            "conditions": ["except at checkpoints"],
            "evidence": 3,
        }
    ]
    assert facts[0][1] in web_session.report().partition("Formerly (reword)")[2]
    parts = [
        {"statement": "Readers don't wait.", "evidence": ["ev_7"]},
        {"statement": "Writers don't wait.", "evidence": ["ev_8"]},
    ]
    assert "exactly the evidence" in web_session.refused(
        revisions=[{"change": "split", "claim": "claim_1", "parts": parts}]
    )
    parts[1]["evidence"].append("ev_9")
    web_session.explore(revisions=[{"change": "split", "claim": "claim_1", "parts": parts}])
    assert "split into claim_3, claim_4" in web_session.refused(
        finding(*facts[3], "SUPPORTS", claim="claim_2")
    )
    web_session.record(web_session.finish(until="report"), report="Nobody waits [claim_2].")
    assert "Nobody waits [claim_3] [claim_4]." in web_session.text("report.md")
    assert "Replaced by claim_1" in web_session.text("claims/claim_2.md")


def test_the_answer_comes_with_the_sources_that_bear_on_its_citations(begin, call, cli, facts):
    web_session = begin(iterations=1)
    bearing = [finding(*facts[n], side, claim="findings[0]") for n, side in ((1, "REBUTS"), (2, "SUPPORTS"))]
    web_session.explore(finding(*facts[0]), *bearing, finding(*facts[3]), holes=[LEAD])
    web_session.record(
        web_session.finish(until="report"), report="It is disputed [claim_1], twice over [claim_1]."
    )
    cli("steer", "--strike", facts[2][0])
    assert LEAD["question"] in call("research_report")["open_gaps"]
    listed = call("research_report")["cited_sources"]
    assert all(source.pop("title") for source in listed)
    assert listed == [
        {"address": facts[0][0], "supports": ["claim_1"]},
        {"address": facts[1][0], "rebuts": ["claim_1"]},
    ]


def test_the_status_block_tells_findings_on_one_claim_apart(web_session, facts):
    limit = finding(*facts[1], "QUALIFIES", claim="findings[0]", condition="only on local disks")
    block = web_session.explore(finding(*facts[0]), limit)["status_block"]
    assert (
        f"[QUALIFIES] claim_1 ({web_session.read(source=facts[1][0])['title']}) only on local disks" in block
    )


def test_rewording_voids_the_audit(begin, facts):
    web_session = begin(iterations=1)
    web_session.explore(finding(*facts[0]))
    reword = {"change": "reword", "claim": "claim_1", "statement": "Nothing ever waits."}
    web_session.record(web_session.next(), audits=[{"evidence": "ev_7", "holds": True}], revisions=[reword])
    assert web_session.next()["items"][0]["statement"] == "Nothing ever waits."


def test_workers_hold_different_holes_and_a_dead_ones_returns(begin, monkeypatch):
    web_session = begin(iterations=3, parallel=4)
    spawn = web_session.next(worker="a")
    assert web_session.next(worker="b")["action"] == "wait"
    web_session.record(spawn, holes=holes(spawn))
    held = {name: web_session.next(worker=name) for name in "abcd"}
    assert [step.get("hole", {}).get("id") for step in held.values()] == ["hole_1", "hole_2", "hole_3", None]
    web_session.record(held["a"], findings=[])
    later = time.time() + steps.LEASE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    taken = web_session.next(worker="d")
    assert taken["hole"]["id"] == "hole_2"
    with pytest.raises(Refusal, match="not an open step"):
        web_session.record(held["b"], findings=[])
    web_session.record(held["c"], findings=[])
    web_session.record(taken, findings=[])
    assert web_session.next()["action"] == "report"


def test_two_workers_who_find_the_same_claim_do_not_double_it(begin, facts):
    web_session = begin(parallel=2)
    first, second = web_session.hole(worker="a"), web_session.hole(worker="b")
    web_session.record(
        first, findings=[finding(*facts[0], statement="Heron readers never wait for the disk.")]
    )
    web_session.record(
        second,
        findings=[
            finding(*facts[0], statement="In the Heron engine, readers never wait for the disk."),
            finding(*facts[0], statement="Heron readers wait for the disk."),
        ],
    )
    assert [claim["statement"] for claim in web_session.status()["claims"]] == [
        "Heron readers never wait for the disk.",
        "Heron readers wait for the disk.",
    ]


def test_refresh_tells_changed_from_vanished_from_unreachable(begin, cli, site, facts):
    web_session = begin(iterations=1)
    web_session.explore(
        *(finding(source, "never wait for the disk", statement=quote) for source, quote in facts[:5])
    )
    web_session.finish()
    site.article("/page-0", "A new preface.", facts[0][1])
    site.article("/page-1", facts[1][1].replace("In the", "It is false that in the"))
    del site.pages["/page-2"]
    site.serve("/page-3", "Down for a while", 503, {"Retry-After": "0"})
    site.serve("/page-4", "<title>Sign in</title>", 403)
    for _ in range(2):
        result = cli("refresh", "--json").json
        states = [claim["state"] for claim in result["claims"]]
        assert states == ["unchanged", "changed", "vanished", "unreachable", "unreachable"]
        assert [hole["type"] for hole in web_session.status()["holes"]] == ["verify", "verify"]
    assert web_session.next()["hole"]["target_claim"] == "claim_2"
    assert "no longer in the source" in web_session.report()
    assert cli("check").code == 0


def test_refresh_verifies_what_was_unreadable(web_session, cli, site):
    page = site.serve("/later", "<title>Sign in</title>", 403)
    web_session.explore(finding(page, "Members get more speed."), finding(page, "Members get a pony."))
    site.article("/later", "Members get more speed. That is all.")
    assert [claim["state"] for claim in cli("refresh", "--json").json["claims"]] == ["verified", "not_found"]
    assert [claim["standing"] for claim in web_session.status()["claims"]] == ["supported", "unverified"]


def test_an_audit_allows_one_rewording_and_the_report_none(begin, facts):
    web_session = begin(iterations=1)
    web_session.explore(finding(*facts[0]))
    failed = [{"evidence": "ev_7", "holds": False}]
    reword = [{"change": "reword", "claim": "claim_1", "statement": "Readers seldom wait."}]
    web_session.record(web_session.next(), audits=failed, revisions=reword)
    with pytest.raises(Refusal, match="only once"):
        web_session.record(web_session.next(), audits=failed, revisions=reword)
    web_session.record(web_session.next(), audits=failed)
    with pytest.raises(Refusal, match="audit is over"):
        web_session.record(web_session.next(), report="Unverified [claim_1].", revisions=reword)
    assert web_session.claim()["standing"] == "unverified"


def test_a_path_is_struck_however_it_is_spelled(begin, cli, project, monkeypatch):
    (project / "docs").mkdir()
    (project / ".git").mkdir()
    (project / "docs" / "a.md").write_text("Heron is quick.")
    web_session = begin(sources=["docs"])
    web_session.explore(finding("docs/a.md", "Heron is quick."))
    monkeypatch.chdir(project / "docs")
    for spelling in ("a.md", project / "docs" / "a.md", "ev_7"):
        assert cli("steer", "--strike", spelling, "--json").json["claims"][0]["strength"] == 0
        assert cli("steer", "--restore", spelling, "--json").json["claims"][0]["strength"] == 0.3


def test_of_two_occurrences_the_named_or_the_whole_sentence_is_kept(web_session, cli, site):
    myth, truth = "It is a myth that writers never block readers.", "Writers never block readers."
    page = site.article("/twice", myth, truth)
    web_session.explore(finding(page, truth), finding(page, truth, statement="A myth.", passage=1))
    assert f"> {truth}" in web_session.text("evidence/ev_7.md")
    assert f"> {myth}" in web_session.text("evidence/ev_8.md")
    site.article("/twice", "A new preface.", myth, truth)
    assert {claim["state"] for claim in cli("refresh", "--json").json["claims"]} == {"unchanged"}
