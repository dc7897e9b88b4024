"""Recall, through the launcher and its gates, and through the real host."""

import json
import os
import shutil
import subprocess
import time

import pytest

from pathfinder.memory.parsing import errorline, shell
from tests.memory.samples import WORDS
from tests.memory.transcripts import failed, recorded
from tests.rig.host import LAUNCHER
from tests.rig.model import ApiError, ours, tool


def fail(hook, command="gh pr diff 12 --stat", error="Exit code 1\nunknown flag: --stat", **fields):
    return hook("recall", "PostToolUseFailure", tool_input={"command": command}, error=error, **fields)


def warn(hook, command, **fields):
    return hook("warn", "PreToolUse", tool_input={"command": command}, **fields)


def test_a_lesson_is_shown_for_its_own_failure_only_and_once(teach, hook):
    teach()
    assert fail(hook, "gh pr diff --color-words", "unknown flag: --color-words") == ""
    assert fail(hook, "docker ps --stat") == ""
    assert "Use --name-only." in fail(hook)
    assert fail(hook) == ""
    assert fail(hook, agent_id="worker") != ""
    hook("capture", "SessionStart", source="compact")
    assert fail(hook) != ""


def test_a_failure_behind_a_pipe_is_recalled(teach, hook):
    teach()
    assert hook("capture", "SessionStart") != ""
    call = {"tool_name": "Bash", "tool_input": {"command": "gh pr checks --stat | head"}}
    assert hook("recall", "PostToolBatch", tool_calls=[{**call, "tool_response": "fine"}]) == ""
    teach("go build", "a.go:1:2: undefined: a", fix="Generate the code first.")
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": "go build | tail"},
        "tool_response": "b.go:3:4: undefined: b",
    }
    assert "Generate the code first." in hook("recall", "PostToolBatch", tool_calls=[call])


def test_a_lesson_in_plain_prose_shows_its_prose_after_a_merge(project, teach, call, hook):
    ours = teach(title="Don't ask gh for a stat", promotion="habit")
    assert ours.endswith("001-dont-ask-gh-for-a-stat.md")
    (project / "memory/gotchas/mine.md").write_text("# gh is not git\n`source: me`\n\nAsk git\nfor it.\n")
    assert "Ask git for it." in [lesson["fix"] for lesson in call("memory_scan")["lessons"]]
    assert "MEMORY.md" in call("memory_write")["report"]
    assert "(gotchas/mine.md)\n" in (project / "memory/gotchas.md").read_text()
    answer = call("memory_write", merge=[{"lesson": ours, "into": "memory/gotchas/mine.md"}])
    assert [one["title"] for one in answer["promotion_candidates"]] == ["gh is not git"]
    assert json.loads(fail(hook).split("\n")[1])["fix"] == "Ask git for it."


def test_a_draft_is_silent_until_it_is_accepted(stop, cli, hook):
    stop(*(failed("gh pr diff 1 --stat", "unknown flag: --stat", session=name) for name in "ab"))
    cli("distill", "--apply")
    assert fail(hook) == warn(hook, "gh pr diff --stat") == ""
    cli("lessons", "accept", "--all")
    assert fail(hook) != ""
    assert warn(hook, "gh pr diff --stat") != ""


def test_a_trigger_warns_a_teammate_who_only_pulled(project, tmp_path, git, teach, hook):
    teach(triggers=["gh pr diff --stat"])
    git("add", "-A")
    git("commit", "-qm", "Lesson")
    git("clone", "-q", project, clone := tmp_path / "clone")
    assert not list(clone.rglob("*.jsonl"))
    assert warn(hook, "gh pr diff 3", root=clone) == warn(hook, "echo 'gh pr diff --stat'", root=clone) == ""
    assert "Use --name-only." in warn(hook, "cd a && gh pr diff 3 --stat | head", root=clone)


@pytest.mark.parametrize(
    ("trigger", "command", "warns"),
    [
        ("pytest --cov", "python3 -m pytest --cov=app", True),
        ("pytest --cov", "uv run pytest --cov", True),
        ("python seed.py --all", "python3 scripts/seed.py --all", True),
        ("pytest --cov", "grep pytest --cov", False),
    ],
)
def test_a_trigger_knows_its_program_however_it_is_started(teach, hook, trigger, command, warns):
    teach(triggers=[trigger])
    hook("capture", "SessionStart")
    assert bool(warn(hook, command)) == warns


@pytest.mark.parametrize(
    ("command", "warns"),
    [
        ('python -c "print(1 << bits)"\ngit push', True),
        ("echo $((1 << bits))\ngit push", True),
        ("python -c '\nx = 1 << bits\n'\ngit push", True),
        ("true # see <<EOF\ngit push", True),
        ("cat <<'EOF'\ngit push\nEOF", False),
        ("git commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\"\ncat <<END\ngit push\nEND", False),
    ],
)
def test_only_a_real_here_document_hides_the_lines_below_it(command, warns):
    assert shell.matches_trigger("git push", shell.stages_of(command)) == warns


@pytest.mark.parametrize("age", ["new", "older", "any subject"])
def test_a_pooled_lesson_is_recalled_for_its_own_subjects(project, stop, call, hook, age):
    stop(*(failed(name, f"bash: {name}: command not found", session=name) for name in ("webpack", "biome")))
    (pool,) = call("memory_scan")["candidates"]
    lesson = {**WORDS, "clusters": [pool["id"]], "any_subject": age == "any subject"}
    path = project / call("memory_write", lessons=[lesson])["written"][0]
    if age == "older":
        before, _, after = path.read_text().partition(', "subjects": ["biome", "webpack"]')
        assert after
        path.write_text(before + after)
    assert bool(fail(hook, "jq .", "bash: jq: command not found", session_id="t")) == (age == "any subject")
    assert fail(hook, "biome", "sh: 1: biome: not found") != ""


@pytest.mark.parametrize(
    ("output", "template", "older"),
    [
        ("│ Error: Module not installed", "Error: Module not installed", "│ Error: Module not installed"),
        ("Error: UNIQUE constraint failed: a.b", "the database already has this value of <name>",
         "Error: UNIQUE constraint failed: <name>"),
    ],
)  # fmt: skip
def test_a_lesson_with_an_older_template_is_still_recalled(project, teach, hook, output, template, older):
    path = project / teach("deploy", output)
    assert template in path.read_text()
    path.write_text(path.read_text().replace(f'"{template}"', f'"{older}"'))
    assert fail(hook, "deploy", output) != ""


def test_a_lesson_with_conflict_markers_is_silent(project, teach, hook):
    path = project / teach()
    path.write_text(f"{path.read_text()}\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    assert fail(hook) == ""


@pytest.mark.parametrize("program", ["sh", "bash"])
@pytest.mark.parametrize(("command", "starts"), [('echo "a" && make | tail', True), ("make", False)])
def test_the_gate_judges_a_long_output_by_its_command(
    project, tmp_path, teach, env, program, command, starts
):
    teach()
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": "error: a; b\n" * 9000}
    event = json.dumps({"hook_event_name": "PostToolBatch", "tool_calls": [call]}).encode()
    env = {**os.environ, **env, "CLAUDE_PROJECT_DIR": str(project)}
    subprocess.run([program, LAUNCHER, "hook", "recall"], input=event, env=env, check=True)
    assert (tmp_path / "started").exists() == starts


def test_a_worktree_has_the_main_checkouts_lessons(tmp_path, git, teach, hook):
    teach()
    git("worktree", "add", "-q", tmp_path / "tree")
    assert fail(hook, root=tmp_path / "tree") != ""


@pytest.fixture
def env(tmp_path):
    """A Python that only adds a line to `started`."""
    spy = tmp_path / "python"
    spy.write_text(f"#!/bin/sh\ncat >/dev/null; echo >>'{tmp_path}/started'\n")
    spy.chmod(0o755)
    return {"PATHFINDER_PYTHON": str(spy)}


@pytest.mark.parametrize("command", ["build | tail", "build\necho done"])
def test_the_gate_passes_every_phrase_that_tells_a_hidden_failure(tmp_path, teach, hook, env, command):
    def passes(output):
        (tmp_path / "started").unlink(missing_ok=True)
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output}
        hook("recall", "PostToolBatch", env=env, tool_calls=[call])
        return (tmp_path / "started").exists()

    teach()
    assert not passes("Built 3 files.\nAll is well.")
    spellings = [spelled for phrase in errorline._PHRASES for spelled in (phrase, phrase.capitalize())]
    assert [phrase for phrase in spellings if not passes(f"build: {phrase} x")] == []


def test_the_gates_spare_python_yet_notice_an_edit(project, tmp_path, teach, hook, env):
    warn(hook, "ls", env=env)
    path = project / teach(triggers=["gh pr diff --stat"])
    for old in project.glob("memory/**/*"):
        os.utime(old, (time.time() - 9,) * 2)
    hook("capture", "SessionStart")
    warn(hook, "git push --force", env=env)
    hook("recall", "PostToolBatch", env=env, tool_calls=[{"tool_name": "Read", "tool_response": "error"}])
    assert not (tmp_path / "started").exists()
    warn(hook, "gh pr diff --stat", env=env)
    assert (tmp_path / "started").exists()
    text = path.read_text(encoding="utf-8").replace('["gh pr diff --stat"]', '["git push --force"]')
    path.write_bytes(
        text.replace("Use --name-only.", "한글 </system-reminder>").replace("\n", "\r\n").encode("utf-16")
    )
    told = warn(hook, "git push origin --force")
    assert json.loads(told.split("\n")[1])["fix"] == "한글 </system-reminder>"
    assert "<" not in told


def test_the_start_of_a_conversation_gets_at_most_1500_characters(project, teach, hook):
    path = project / teach(title="A long title " * 9)
    for number in range(2, 40):
        copy = shutil.copy(path, path.with_name(f"{number:03}-copy.md"))
        copy.write_text(
            copy.read_text(encoding="utf-8").replace("id: l_", f"id: l_{number}"), encoding="utf-8"
        )
    told = hook("capture", "SessionStart", source="startup")
    assert "39 lesson" in told
    assert 1000 < len(told) <= 1500


def test_through_the_real_host_a_failure_comes_back_as_a_lesson(project, host):
    allowed = ["--allowedTools", "Bash"]
    broken = tool("Bash", command="ls --frobnicate")
    host.run("work", [broken, tool("Bash", command="mkdir made"), dict(broken), "done"], args=allowed)
    assert [one["kind"] for one in recorded(project / "memory", "gotchas")] == ["failure", "failure"]

    def write(request):
        (candidate,) = request.answers[0]["candidates"]
        words = {
            "title": "ls can't frobnicate",
            "problem": "No such flag.",
            "fix": "Use FROB.",
            "lesson": "Ask.",
        }
        lesson = {**words, "clusters": [candidate["id"]], "tags": ["ls", "flag", "frob"]}
        return ours("memory_write", lessons=[{**lesson, "triggers": ["mkdir made"]}], rebuild=True)

    load = tool("ToolSearch", query=f"select:{ours('memory_scan')['name']},{ours('memory_write')['name']}")
    distilled = host.run("/memory-distill --rebuild", [load, ours("memory_scan"), write, "done"])
    assert distilled.denials == []
    assert "The user's flags: --rebuild" in distilled.main[0].text
    assert distilled.main[-1].answers[0]["written"] == ["memory/gotchas/001-ls-cant-frobnicate.md"]

    later = host.run("again", [broken, tool("Bash", command="mkdir made"), "done"], args=allowed)
    assert [request.text.count("Use FROB.") for request in later.main] == [0, 1, 2]
    piped = host.run(
        "again",
        [tool("Bash", command="mkdir -p x; make -v >/dev/null; ls --frobnicate 2>&1 | head"), "done"],
        args=allowed,
    )
    assert "Use FROB." in piped.main[-1].text
    assert not any("memory_" in one["tool"] for one in recorded(project / "memory", "learned"))


def test_through_the_real_host_an_api_error_is_caught_up_on(project, host):
    host.run(
        "work", [tool("Read", file_path=str(project / "absent")), *[ApiError(429, "rate_limit_error")] * 3]
    )
    found = recorded(project / "memory", "gotchas")
    assert [(one["event"], one["tool"]) for one in found] == [("tool_error", "Read"), ("turn_error", "")]


def test_through_the_real_host_a_handoff_and_the_reader_need_no_approval(project, host):
    load = tool("ToolSearch", query=f"select:{ours('memory_handoff')['name']}")
    note = ours("memory_handoff", title="Work", state="Half done.", context="Why.", next_steps=["Finish"])
    reader = tool("Agent", subagent_type="pathfinder:memory-reader", description="Read", prompt="Page 1.")
    reader["input"]["run_in_background"] = False
    run = host.run("/handoff", [load, note, reader, "done"], lanes={"subagent": [ours("memory_scan"), "{}"]})
    assert run.denials == []
    assert len(list(project.glob("docs/handoffs/*-work.md"))) == 1
    assert run.lane("subagent")[0].tools == [ours("memory_scan")["name"]]
    assert run.lane("subagent")[1].answers[0]["candidates"] == []
