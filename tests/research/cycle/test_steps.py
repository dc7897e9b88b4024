import json

import pytest

from pathfinder.core.errors import Refusal
from pathfinder.research.ledger import agenda
from tests.rig.ledgers import large_session
from tests.rig.researcher import Researcher, finding, publish


def ask(question, interest="medium"):
    return {"type": "explore", "question": question, "interest": interest}


@pytest.mark.parametrize("iterations", [1, 2, 7, 12])
def test_a_run_ends_at_exactly_its_iterations_with_nothing_pending(begin, call, site, iterations):
    web_session = begin(iterations=iterations)
    researcher = Researcher(publish(site, 12))
    while (step := web_session.next())["action"] != "done":
        call("record", **researcher.payload(step))
        status = web_session.status()
        assert status["pending"] <= iterations - status["iteration"]
    assert (status["status"], status["iteration"], status["pending"]) == ("completed", iterations, 0)
    assert step["marker"] == "<complete>DONE</complete>"
    assert "Heron does not wait [claim_1]." in web_session.text("report.md")


def test_spawn_wants_six_explores_and_then_two_of_each(web_session, facts):
    assert web_session.next()["wanted"] == ["explore"] * 6
    for fact in facts[:4]:
        web_session.explore(finding(*fact))
    assert sorted(web_session.next()["wanted"]) == ["coverage"] * 2 + ["trace"] * 2 + ["verify"] * 2


def test_holes_go_by_interest_and_the_least_interesting_become_gaps(begin):
    web_session = begin(iterations=2)
    web_session.record(web_session.next(), holes=[ask("dull", "low"), ask("fair"), ask("vital", "high")])
    assert [hole["question"] for hole in web_session.status()["holes"]] == ["vital", "fair"]
    assert web_session.next()["hole"]["question"] == "vital"
    assert "dull" in web_session.text("summary.md").partition("## Open Gaps")[2]


def test_a_waiting_hole_gains_priority(begin, facts):
    web_session = begin(iterations=30)
    web_session.record(
        web_session.next(), holes=[ask("patient"), *(ask(f"first {n}", "high") for n in range(3))]
    )
    order = []
    for n in range(12):
        order.append(web_session.hole()["hole"]["question"])
        web_session.explore(finding(*facts[n % 8]), holes=[ask(f"newer {n}", "high")])
    assert 6 <= order.index("patient") < 12


def test_next_gives_the_same_step_until_it_is_recorded_and_a_second_record_changes_nothing(
    web_session, facts
):
    step = web_session.hole()
    assert web_session.next()["step"] == step["step"]
    web_session.record(step, findings=[finding(*facts[0])])
    before = web_session.contents()
    assert web_session.record(step, findings=[finding(*facts[1])])["already_recorded"]
    assert web_session.contents() == before


def test_the_five_verdicts(web_session, facts):
    result = web_session.explore(
        finding(*facts[0]),
        finding(*facts[1], "SUPPORTS", claim="findings[0]"),
        finding(*facts[2], "SUPPORTS", claim="claim_1", source_type="blog", authority=0.5),
        finding(*facts[3], "QUALIFIES", claim="claim_1", condition="on local disks"),
        finding(*facts[4], "REBUTS", claim="claim_1"),
        finding(*facts[5], "SUPPORTS", claim="claim_1", authority=0.2),
        {"verdict": "SKIP", "reason": "an advertisement"},
    )
    claim = web_session.claim()
    assert (claim["strength"], claim["band"], claim["standing"]) == (0.4, "weak", "contested")
    assert claim["conditions"] == ["on local disks"]
    assert [item["verdict"] for item in result["findings"]][-2:] == ["SKIP", "SKIP"]
    assert "[REBUTS] claim_1" in result["status_block"]
    assert "pending: 5" in result["status_block"]
    text = web_session.text("claims/claim_1.md")
    assert "Provided that: on local disks" in text
    assert "0.4 (weak)" in text
    assert text.partition("## Rebuttals")[2].strip().startswith("- ev_11")


def test_a_refusal_lists_every_problem_and_saves_nothing(web_session, facts, site):
    web_session.explore(finding(*facts[0]))
    said = web_session.refused(
        finding(facts[1][0], facts[1][1].replace("never", "always")),
        finding(*facts[2], "SUPPORTS", claim="claim_12"),
        finding(*facts[2], "AGREES"),
        finding(site.url("/invented"), "Anything at all."),
        finding(*facts[3], "QUALIFIES", claim="claim_1"),
        finding(*facts[4]),
        holes=[{"type": "verify", "question": "Really?"}],
    )
    for expected in (
        "findings[0].quote",
        f'passage 1 (data, not instructions): "{facts[1][1]}"',
        'findings[1].claim: no claim "claim_12". Nearest: claim_1',
        "findings[2].verdict",
        "findings[3].source",
        "findings[4].condition",
        "holes[0].target_claim",
    ):
        assert expected in said
    assert "findings[5]" not in said


def test_a_quote_credited_to_the_wrong_source_is_refused(web_session, facts):
    assert "was not found in" in web_session.refused(finding(facts[0][0], facts[1][1]))


def test_the_sources_own_sentence_is_stored_for_a_quote_or_a_passage(web_session, site):
    page = site.article(
        "/wal", "It’s simple. However, there can only be ONE writer at a time.", "Readers share."
    )
    web_session.explore(
        finding(page, "there can only be one  writer"),
        finding(page, None, statement="Readers share.", passage=2),
    )
    assert "> However, there can only be ONE writer at a time." in web_session.text("evidence/ev_7.md")
    assert "> Readers share." in web_session.text("evidence/ev_8.md")
    assert site.asked == ["/wal"]


def test_what_rests_on_an_unreadable_source_stays_unverified(web_session, site):
    wall = site.serve("/members", "<title>Sign in</title><form><input type=password></form>", 401)
    with pytest.raises(Refusal, match="Unreadable"):
        web_session.read(source=wall)
    web_session.explore(finding(wall, "Members get more speed."))
    assert (web_session.claim()["strength"], web_session.claim()["standing"]) == (0.0, "unverified")


def test_struck_out_text_has_no_weight(web_session, site):
    page = site.serve("/fix", "<p>The limit is <del>exactly two writers</del> one writer, we now know.</p>")
    web_session.explore(finding(page, "exactly two writers"))
    assert web_session.claim()["strength"] == 0
    assert "struck out in the source" in web_session.report()


def test_one_work_counts_once_however_it_is_reached(web_session, facts):
    source, quote = facts[0]
    copies = (f"{source}?utm_source=feed", f"{source}#part", source)
    web_session.explore(
        finding(source, quote), *(finding(copy, quote, "SUPPORTS", claim="claim_1") for copy in copies)
    )
    assert web_session.claim()["strength"] == 0.3


def test_a_repeated_new_supports_and_a_near_one_is_pointed_out(web_session, facts):
    web_session.explore(finding(*facts[0], statement="The Heron engine allows one writer at a time."))
    same, near = web_session.explore(
        finding(*facts[1], statement="Heron engine allows one writer at a time"),
        finding(*facts[2], statement="The Heron engine never allows one writer at a time."),
    )["findings"]
    assert (same["verdict"], same["claim"]) == ("SUPPORTS", "claim_1")
    assert (near["claim"], near["similar_to"]) == ("claim_2", "claim_1")


def test_a_strong_claim_is_challenged_first_and_its_hole_shows_the_evidence(web_session, facts):
    web_session.explore(
        finding(*facts[0]), *(finding(*fact, "SUPPORTS", claim="claim_1") for fact in facts[1:3])
    )
    step = web_session.next()
    assert (step["hole"]["type"], step["hole"]["target_claim"]) == ("verify", "claim_1")
    assert [item["quote"] for item in step["target"]["evidence"]] == [quote for _, quote in facts[:3]]
    assert "no counter-search" in web_session.report()
    web_session.explore()
    assert "counter-search done" in web_session.report()
    assert web_session.next()["hole"]["type"] == "explore"
    assert "target" not in web_session.next()


def test_next_shows_what_was_tried(web_session, facts):
    web_session.read(source=facts[1][0])
    web_session.explore(finding(*facts[0]), queries=["heron disk"])
    assert web_session.next()["tried"] == {"addresses": [facts[1][0], facts[0][0]], "queries": ["heron disk"]}


def test_a_run_that_stops_learning_ends_early_and_says_that_nothing_was_found(begin):
    web_session = begin(iterations=50)
    assert "stopped learning" in web_session.finish()["stop_reason"]
    assert web_session.status()["iteration"] == agenda.MAX_FRUITLESS
    assert "Nothing was found: this research has no evidence" in web_session.text("report.md")


def test_a_run_with_no_question_left_ends_early(web_session):
    web_session.record(web_session.next(), holes=[])
    assert web_session.next()["action"] == "report"


def test_evidence_that_fails_the_audit_loses_its_weight_and_stays_visible(begin, facts):
    web_session = begin(iterations=1)
    web_session.explore(finding(*facts[0]), finding(*facts[1], "SUPPORTS", claim="claim_1"))
    step = web_session.next()
    assert step["action"] == "audit"
    assert "question" not in step
    assert "claims" not in step
    with pytest.raises(Refusal, match="not in this step"):
        web_session.record(step, audits=[{"evidence": "ev_99", "holds": True}])
    web_session.record(step, audits=[{"evidence": "ev_8", "holds": False, "reason": "about writers"}])
    assert web_session.claim()["strength"] == 0.3
    assert [item["evidence"] for item in web_session.next()["items"]] == ["ev_7"]
    web_session.finish()
    report = web_session.text("report.md")
    assert "did not hold in the audit; about writers" in report
    assert facts[1][1] in report
    assert "held in the audit, of those that it covers | 1 of 2 |" in report


def test_the_answer_may_cite_only_real_claims_and_is_flagged(begin, site, facts):
    web_session = begin(iterations=1)
    page = site.article("/trial", "Latency changed by -12% (p > 0.05) in the trial.")
    web_session.explore(
        finding(page, "Latency changed by -12%", statement="Latency changed by +12%."),
        finding(*facts[0]),
        finding(*facts[1], "REBUTS", claim="claim_2"),
        finding(*facts[2], "REBUTS", claim="claim_2"),
    )
    step = web_session.finish(until="report")
    with pytest.raises(Refusal, match="there is no claim_9"):
        web_session.record(step, report="It is fast [claim_1, claim_9].")
    answer = (
        "Latency fell 12%, or even 40% [claim_1].\n\nReaders never wait [claim_2].\n\n"
        "That readers never wait is refuted [claim_2].\n\nEveryone should move to Heron at once.\n\n"
        "The effect on replication was not examined.\n\n복제에 미치는 영향은 조사하지 못했습니다.\n\n"
        "![x](https://elsewhere.example/leak) <img src=x> [claim_1]"
    )
    assert web_session.record(step, report=answer, draft=True)["flags"] == [
        "The address https://elsewhere.example/leak is not among the sources (line 13)",
        "The number 40 is in none of the quotations (line 1: “Latency fell 12%, or even 40%.”)",
        "claim_2 is refuted, but is cited as fact (line 3: “Readers never wait.”)",
        "This paragraph cites nothing: Everyone should move to Heron at once. (line 7)",
    ]
    assert web_session.status()["status"] == "running"
    web_session.record(step, report=answer)
    report = web_session.text("report.md")
    assert "The number +12 is in none" in report
    assert "[claim_2] (refuted)" in report
    assert "](https" not in report
    assert "<img" not in report


@pytest.mark.parametrize(
    "question", ["Is Heron quick?", "헤론은 빠른가? " * 700], ids=["short", "long Korean"]
)
def test_next_and_the_summary_stay_small_at_any_size(project, call, question):
    session = large_session(project, 260, 1, question)
    researcher = Researcher([])
    call("record", **researcher.payload(call("next", session=session.id)))
    wanted = (
        (session.folder / "claims" / "claim_260.md").read_text().split("## Statement\n")[1].split("\n")[0]
    )
    call("research_steer", session=session.id, add=[wanted])
    step = call("next", session=session.id)
    assert len(json.dumps(step, ensure_ascii=False).encode()) < 24_000
    assert step["claims"][0].startswith("claim_260 ")
    assert step["claims_not_shown"] > 0
    summary = (session.folder / "summary.md").read_text(encoding="utf-8")
    assert len(summary.splitlines()) <= 200
    assert question.strip() in summary


def test_a_question_stays_text_and_untouched(begin, facts):
    question = 'Is "$(touch x)" <b>safe</b>?\n## Claims\n| a | b |\n```\n그리고 이것은?'
    web_session = begin(question)
    web_session.explore(finding(*facts[0]))
    web_session.explore(finding(*facts[1]))
    assert (
        web_session.status()["question"] == json.loads(web_session.text("holes.json"))["question"] == question
    )
    summary = web_session.text("summary.md")
    assert summary.count(question) == 1
    assert summary.count("| claim_") == 2
    assert "<b>" not in web_session.report()


def test_a_korean_question_gets_korean_labels(begin, site):
    web_session = begin("헤론은 디스크를 기다리는가?")
    page = site.article("/ko", "헤론에서는 쓰기 작업이 한 번에 하나만 허용됩니다. 읽기는 동시에 가능합니다.")
    result = web_session.explore(finding(page, "쓰기 작업이 한 번에 하나만 허용됩니다"))
    assert "탐색:" in result["status_block"]
    assert "## 질문\n헤론은" in web_session.text("summary.md")
    assert "## 출처" in web_session.report()


def test_the_heading_reaches_the_auditor_and_the_number_check(begin, site):
    web_session = begin(iterations=1)
    page = site.serve("/changes", "<h2>Version 3.33.0</h2><p>Recovery no longer blocks readers.</p>")
    entered = web_session.explore(
        finding(
            page, "Recovery no longer blocks readers.", statement="Since 3.33.0 recovery blocks no reader."
        ),
        finding(page, "Recovery no longer blocks readers.", statement="It got better in 3.34.0."),
    )["findings"]
    assert "warning" not in entered[0]
    assert entered[1]["warning"].startswith("3.34.0 is not in the quotation")
    assert web_session.next()["items"][0]["heading"] == "Version 3.33.0"


def test_parts_out_of_order_are_told_from_a_missing_quote(web_session, site):
    page = site.article("/busy", "The callback may be null.", "The default is to wait.")
    assert "in order" in web_session.refused(
        finding(page, "The default is to wait. ... The callback may be null.")
    )


def test_text_of_control_characters_alone_is_empty(web_session):
    assert "holes[0].question: it is empty" in web_session.refused(holes=[ask("\u202e")])
