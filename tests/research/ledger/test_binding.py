import re

import pytest

from tests.rig.researcher import Researcher, finding


def finished(begin, facts, **options):
    session = begin(iterations=1, **options)
    researcher = Researcher(facts)
    researcher.explore = lambda step: {"findings": [finding(*facts[0]), finding(*facts[1])]}
    researcher.report = lambda step: {"report": "Readers never wait [claim_1]. Nor do writers [claim_2]."}
    researcher.drive(session.call, session.id)
    return session


def resume(session, holds=True):
    session.call("start", resume=session.id)
    researcher = Researcher([])
    researcher.audit = lambda step: {
        "audits": [{"evidence": item["evidence"], "holds": holds, "reason": "No."} for item in step["items"]]
    }
    researcher.drive(session.call, session.id)
    return researcher.steps


def standing_in_search(cli):
    return {hit["id"]: hit["standing"] for hit in cli("search", "Heron", "--json").json["results"]}


def verdicts(session):
    return [row["verdict"] for row in session.cli("report", session.id, "--json").json["sentences"]]


@pytest.mark.parametrize("options", [{}, {"depth": "quick"}])
@pytest.mark.parametrize("holds", [True, False])
def test_an_edited_claim_has_no_weight_until_it_is_audited_again(begin, facts, cli, options, holds):
    session = finished(begin, facts, **options)
    session.edit("claims/claim_1.md", "never wait", "always wait")
    cli("steer", "--deny", "example.org")  # a save must not make the edit good
    assert standing_in_search(cli) == {"claim_1": "unverified", "claim_2": "supported"}
    result = cli("check")
    assert result.code == 1
    assert "claim_1.md: its statement was edited" in result.out
    assert f"pathfinder run --resume {session.id}" in result.out
    assert [item["claim"] for item in resume(session, holds)[0]["items"]] == ["claim_1"]
    assert session.claim()["standing"] == ("supported" if holds else "unverified")
    assert cli("check").code == 0


def test_an_edit_does_not_restore_evidence_that_failed(begin, facts):
    session = finished(begin, facts)
    session.edit("claims/claim_1.md", "never wait", "always wait")
    resume(session, holds=False)
    session.edit("claims/claim_1.md", "always wait", "always do wait")
    assert session.claim()["standing"] == "unverified"


def test_an_edit_is_seen_in_links_that_have_no_seal(begin, facts):
    session = begin()
    name = session.explore(finding(*facts[0]))["findings"][0]["evidence"]
    path = session.folder / f"evidence/{name}.md"
    path.write_text(re.sub(r', "wording": "\w+"', "", path.read_text()))
    assert session.claim()["standing"] == "supported"
    session.edit("claims/claim_1.md", "never wait", "always wait")
    assert session.claim()["standing"] == "unverified"


def test_a_correction_unsettles_the_sentences_that_rest_on_it(begin, facts, cli):
    session = finished(begin, facts, depth="quick")
    result = cli("steer", "--correct", "claim_1", "Readers wait on NFS.", "--json").json
    assert result["resume"] and result["claims"][0]["standing"] == "unverified"
    assert verdicts(session) == ["unchecked", "supported"]
    assert '"Readers never wait [claim_1]." is unchecked' in cli("check").out
    steps = resume(session, holds=False)
    assert [step["action"] for step in steps][:3] == ["audit", "report", "verify"]
    assert "The user corrected claim_1" in steps[1]["notes"][0]
    result = cli("check")
    assert result.code == 0
    assert '"Readers never wait [claim_1]." is marked unsupported' in result.out


def test_a_bad_correction_changes_nothing(begin, facts, cli, call):
    session = finished(begin, facts)
    result = cli("steer", "--correct", "claim_9", "Readers wait.", "--correct", "claim_1", " ")
    assert result.code == 1
    assert 'no claim "claim_9"' in result.err and "1 to 2,000 characters" in result.err
    call("research_steer", session=session.id, correct=[{"claim": "claim_2", "statement": "Writers wait."}])
    assert session.claim("claim_2")["statement"] == "Writers wait."
    assert session.claim()["standing"] == "supported"


def test_search_and_check_follow_a_strike_and_a_refresh(begin, facts, cli, site):
    finished(begin, facts, depth="quick")
    assert set(standing_in_search(cli).values()) == {"supported"}
    cli("steer", "--strike", facts[0][0])
    site.article("/page-1", "All of that has been withdrawn.")
    cli("refresh")
    assert standing_in_search(cli) == {"claim_1": "unverified", "claim_2": "source changed"}
    result = cli("check")
    assert result.code == 1
    assert result.out.count("is unchecked") == 2
    assert "no longer has the quotation that claim_2 rests on" in result.out


def test_a_sentence_that_stands_twice_gets_its_own_heading(begin, project, cli):
    notes = project / "notes.md"
    notes.write_text(
        "## Version 1.2\n\nBackups are on by default.\n\n## Version 2.0\n\nBackups are on by default.\n"
    )
    session = begin(sources=["notes.md"])
    reply = session.explore(
        finding("notes.md", "Backups are on by default.", statement="Version 2.0 has backups on."),
        finding("notes.md", "Backups are on", statement="They are on.", passage=2),
    )
    notes.write_text(notes.read_text() + "\nMore.\n")
    cli("refresh")
    for entered in reply["findings"]:
        assert '"heading": "Version 2.0"' in session.text(f"evidence/{entered['evidence']}.md")
