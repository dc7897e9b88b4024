"""`search`, `check` and the overview cover checked documents, follow-up questions and rules."""

import shutil

import pytest

from tests.research.document_check import sample
from tests.rig.researcher import Researcher, publish


@pytest.fixture
def checked(project, site, call):
    """The folder of a finished check of "my report.md"."""
    session = call("verify_start", document=sample.write_report(project, site).name)["session"]
    sample.judge_all(call, session)
    return project / ".research" / "sessions" / session


def hits(cli, text, kind):
    return [hit for hit in cli("search", text, "--json").json["results"] if hit["kind"] == kind]


def test_search_gives_a_checked_statement_with_its_verdict(checked, cli, site):
    hit = hits(cli, "90 minutes", "statement")[0]
    assert (hit["standing"], hit["source"]) == ("contradicted", site.url("/wading"))


def test_check_says_what_a_checked_document_needs(checked, cli, project, site):
    def warning():
        result = cli("check", "--json")
        assert result.code == 0
        (line,) = result.json["warnings"]
        assert line.endswith("pathfinder verify 'my report.md'")
        return line

    assert "my report.md has 2 failed statements, 1 failed source." in warning()
    document = project / "my report.md"
    original = document.read_text()
    for old, new in (("90 minutes", "40 minutes"), ("/gone", "/found")):
        document.write_text(original.replace(old, new))
        assert "has changed since it was checked" in warning()
    document.unlink()
    assert "is gone" in warning()
    shutil.rmtree(checked / "live")
    assert "was checked on another machine" in warning()


@pytest.mark.parametrize("name", ["verdicts.json", "report.json"])
@pytest.mark.parametrize(
    ("text", "complaint"), [("[]", "is damaged"), ("<<<<<<< a\n=======\n>>>>>>> b\n", "pathfinder merge")]
)
def test_check_fails_on_a_damaged_check_and_search_goes_on(checked, cli, name, text, complaint):
    (checked / name).write_text(text)
    result = cli("check", checked.name)
    assert result.code == 1
    assert complaint in result.out
    assert cli("search", "herons").code == 0


def test_search_and_check_follow_the_evidence_of_a_follow_up(call, cli, site):
    session = call("start", question="Does Heron wait?", iterations=1)["session"]
    researcher = Researcher(publish(site))
    researcher.drive(call, session)
    call("research_ask", question="And on Sundays?")
    researcher.report = lambda step: {"report": "Its readers never wait [claim_1]."}
    researcher.drive(call, session)
    (hit,) = hits(cli, "Sundays", "follow_up")
    assert (hit["text"], hit["standing"]) == ("And on Sundays? Its readers never wait [claim_1].", "audited")
    assert "Sundays" not in cli("check").out
    assert f'pathfinder ask "your question" --session {session}' in cli().out

    cli("steer", "--strike", "127.0.0.1")
    assert hits(cli, "Sundays", "follow_up")[0]["standing"] == "1 sentence in doubt"
    assert 'in the answer to "And on Sundays?", "Its readers never wait' in cli("check").out


def test_a_rule_is_counted_and_found_as_one(cli):
    assert "pathfinder remember" in cli().out
    cli("remember", "Use pnpm, not npm")
    assert "1 rule in force" in cli().out
    assert [hit["rule"] for hit in hits(cli, "pnpm", "lesson")] == [True]
    assert cli("search", "pnpm").out.startswith("Use pnpm, not npm\nrule ")
    assert "There are no quotations" in cli("check").out
    assert cli("check").code == 0
