"""`format-1-audited/` holds what release 1.1 added to format 1. It never changes, and must always open."""

import shutil
from pathlib import Path

import pytest

from pathfinder.hooks import warn
from pathfinder.research.reading import user_sources
from pathfinder.sessions.catalog import Session


@pytest.fixture
def sessions(project, cli):
    shutil.copytree(Path(__file__).parent / "format-1-audited", project, dirs_exist_ok=True)
    return {row["kind"]: row["id"] for row in cli("list", "--json").json["sessions"]}


def test_the_answer_and_its_follow_up_keep_their_verdicts(sessions, cli, project):
    report = cli("report", sessions["web"], "--json").json
    assert [(row["text"], row["verdict"]) for row in report["sentences"]] == [
        ("Heron does not wait [claim_1].", "supported")
    ]
    written = (project / report["path"]).read_text()
    assert "Nothing covers NFS." in written
    assert "Shared mode allows 4 writers." in written
    assert "⚠" not in written
    result = cli("check", sessions["web"], "--json").json
    assert (result["problems"], result["warnings"], result["sessions"][0]["found"]) == ([], [], 2)


def test_search_finds_each_kind(sessions, cli):
    hits = cli("search", "allows pnpm", "--json").json["results"]
    assert {(hit["kind"], hit["standing"]) for hit in hits} == {
        ("follow_up", "audited"),
        ("statement", "contradicted"),
        ("lesson", "active"),
    }


def test_the_documents_verdicts_hold_once_the_check_is_this_machines_own(sessions, cli, project):
    assert cli("check", sessions["verify"], "--json").json["documents"][0]["problems"] == []
    user_sources.mark_as_named(Session(project, sessions["verify"]), ["notes"])
    result = cli("verify", "draft.md", "--sources", "notes", "--no-model", "--json").json
    assert result["session"] == sessions["verify"]
    assert [row["verdict"] for row in result["statements"]] == ["supported", "contradicted"]


def test_the_rule_is_recalled(sessions):
    command = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    answer = warn.handle({"hook_event_name": "PreToolUse", "session_id": "later", **command})
    assert "Use pnpm, not npm" in str(answer)
