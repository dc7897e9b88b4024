"""`format-1/` is a project as the first release wrote it. It never changes, and must always open."""

import shutil
from pathlib import Path

import pytest

from pathfinder.hooks import recall
from tests.rig.researcher import Researcher, finding


@pytest.fixture
def sessions(project, cli):
    shutil.copytree(Path(__file__).parent / "format-1", project, dirs_exist_ok=True)
    return {row["kind"]: row["id"] for row in cli("list", "--json").json["sessions"]}


def test_the_research_opens_whole_and_goes_on(sessions, cli, call):
    status = cli("status", sessions["web"], "--json").json
    assert (status["status"], status["iteration"], status["evidence"]) == ("completed", 2, 5)
    assert [(c["id"], c["strength"], c["standing"], c["conditions"]) for c in status["claims"]] == [
        ("claim_2", 0.3, "supported", []),
        ("claim_1", 0.3, "contested", ["the second waits"]),
    ]
    report = cli("report", sessions["web"], "--json").json
    assert report["answer"].endswith("[claim_3].") and all(
        row["passed"] == row["total"] for row in report["checks"]
    )
    call("start", resume=sessions["web"], iterations=1, sources=["notes"])
    researcher = Researcher([])
    researcher.explore = lambda step: {
        "findings": [finding("notes/0.txt", "one writer", statement="One writes.")]
    }
    researcher.drive(call, sessions["web"])
    assert researcher.steps[0]["hole"]["question"] == "What about NFS?"
    assert len(cli("status", sessions["web"], "--json").json["claims"]) == 3


def test_the_stored_pages_and_code_findings_still_check(sessions, cli, project):
    result = cli("check", "--json").json
    assert result["ok"] and result["sessions"][0]["found"] == 5
    assert [row["state"] for row in result["findings"]] == ["holds"] * 7
    (project / "shop" / "cart.py").write_text("def total(items):\n    return 0\n")
    assert cli("check", sessions["code"], "--json").json["findings"][0]["state"] == "changed"


def test_the_observations_group_and_the_lesson_is_recalled(sessions, cli):
    assert cli("distill", "--json").json["clusters"][0]["observations"] == ["toolu_1", "toolu_2"]
    failure = {"tool_name": "Bash", "tool_input": {"command": "python build.py"}}
    failure["error"] = "Exit code 1\nModuleNotFoundError: No module named 'yaml'"
    answer = recall.handle({"hook_event_name": "PostToolUseFailure", "session_id": "later", **failure})
    assert "memory/gotchas/001-" in answer["hookSpecificOutput"]["additionalContext"]
