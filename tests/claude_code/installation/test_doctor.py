import json
import re
import sys
import tomllib

import pytest

from pathfinder.claude_code.installation import libraries
from pathfinder.memory.capture import status
from pathfinder.sessions import catalog
from tests.rig.host import ROOT


def findings(cli, name):
    return [(c["status"], c["detail"]) for c in cli("doctor", "--json").json["checks"] if c["name"] == name]


def test_a_missing_host_is_a_problem_and_the_other_checks_still_run(cli):
    result = cli("doctor", "--json")
    found = {check["name"]: check["status"] for check in result.json["checks"]}
    assert (result.code, result.json["ok"]) == (1, False)
    assert (found["host"], found["plugin"]) == ("problem", "warning")
    assert {found[name] for name in ("python", "libraries", "git", "settings", "sessions", "memory")} == {
        "ok"
    }
    assert re.search(r"^problem +host +Claude Code was not found", cli("doctor").out, re.MULTILINE)


def test_git_and_multiplexers_are_optional(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert [findings(cli, name)[0][0] for name in ("git", "multiplexers")] == ["warning", "warning"]


@pytest.mark.parametrize(
    ("settings", "check", "words"),
    [
        ({"permissions": {"deny": ["Bash", "WebSearch"]}}, "search", "WebSearch is denied in"),
        ({"permissions": {"ask": ["WebSearch"]}}, "search", "nobody to ask"),
        ({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}, "search", "Bedrock"),
        ({"env": {"CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION": 5}}, "search", "at 5 searches"),
        ({"disableAllHooks": True}, "hooks", "Turned off in"),
    ],
)
def test_claude_codes_settings_that_hinder_research_are_named(cli, home, settings, check, words):
    assert [status for status, _ in findings(cli, check)] == ["ok"]
    (home / ".claude").mkdir()
    (home / ".claude" / "settings.json").write_text(json.dumps(settings))
    [(status, detail)] = findings(cli, check)
    assert status == "warning"
    assert words in detail


def test_damaged_files_are_named_and_left_as_they_are(cli, call, project):
    settings = project / ".pathfinder" / "settings.json"
    state = catalog.create(project, "code", "a task").folder / "session.md"
    session = catalog.find(project, call("start", question="Is the sky blue?", new=True)["session"])
    claim = session.folder / "claims" / "claim_1.md"
    damaged = (settings, state, claim, project / "memory" / "gotchas" / "001-a-lesson.md")
    for path in damaged:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("---\n: [")

    checks = cli("doctor", "--json").json["checks"]

    said = " ".join(check["detail"] for check in checks if check["status"] == "problem")
    for path in damaged:
        assert path.name in said
        assert path.read_text() == "---\n: ["


def test_older_research_is_pointed_out_and_not_called_damaged(cli, project):
    older = project / ".research" / "sessions" / "research_20260201_143022_qubits"
    older.mkdir(parents=True)
    (older / "holes.json").write_text(
        '{"question": "Why do qubits decohere?", "pending": [], "explored": []}'
    )
    assert [verdict for verdict, _ in findings(cli, "sessions")] == ["warning", "ok"]
    assert not (older / "session.md").exists()
    cli("list")
    assert findings(cli, "sessions") == [("ok", f"1 in {project}")]


def test_a_failed_capture_is_shown(cli, project):
    status.note_capture(project, added=2, skipped=0)
    status.note_drop(project, "the disk is full")
    fine, warning = findings(cli, "memory")
    assert "last capture 20" in fine[1]
    assert warning[0] == "warning"
    assert "the disk is full" in warning[1]


def test_a_library_that_does_not_load_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter_go", None)
    [(verdict, detail)] = findings(cli, "libraries")
    assert verdict == "problem"
    assert "tree_sitter_go" in detail


def test_a_library_that_is_absent_is_named(monkeypatch):
    monkeypatch.setattr(libraries, "required_distributions", lambda: ["click", "left-out"])
    assert libraries.find_broken() == ["left-out (not installed)"]


def test_every_dependency_is_checked_and_pinned():
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    wanted = {
        plain(d) for d in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    }
    checked = set(libraries.required_distributions())
    assert wanted - checked == {"gitpython"}  # the check of git itself runs through it

    def pins(name):
        return set(re.findall(r"^[\w.-]+==\S+", (ROOT / name).read_text(), re.MULTILINE))

    assert wanted <= set(map(plain, pins("requirements.txt")))
    assert pins("requirements.txt") <= pins("requirements-dev.txt")
