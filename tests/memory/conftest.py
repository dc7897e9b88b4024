import json
import os
import subprocess

import pytest

from pathfinder.hooks import capture
from tests.memory.transcripts import failed
from tests.rig.host import LAUNCHER


@pytest.fixture
def stop(project, tmp_path):
    """Appends lines to a transcript and fires the capture hook on it."""

    def fire(*lines, name="one", event="Stop", **fields):
        path = tmp_path / f"{name}.jsonl"
        if lines:
            with path.open("ab") as file:
                file.writelines(lines)
        return capture.handle(
            {"hook_event_name": event, "session_id": name, "transcript_path": str(path), **fields}
        )

    return fire


@pytest.fixture
def git(project):
    def run(*arguments, cwd=project):
        return subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout

    run("init", "-q")
    run("commit", "-q", "--allow-empty", "-m", "Start")
    return run


@pytest.fixture
def teach(stop, call):
    """Has a command fail in two conversations, and writes the lesson for it. Returns the lesson's path."""

    def write(command="gh pr diff 7 --stat", output="unknown flag: --stat", **words):
        stop(failed(command, output, session="a"), failed(command, output, session="b"))
        candidates = call("memory_scan", all=True)["candidates"]
        cluster = next(one["id"] for one in candidates if one["examples"][0].startswith(command[:50]))
        lesson = {
            "clusters": [cluster],
            "title": "gh has no stat",
            "problem": f"`{command}` fails.",
            "fix": "Use --name-only.",
            "lesson": "Those flags are git's.",
            "tags": ["gh", "diff", "flags"],
        }
        return call("memory_write", lessons=[lesson | words])["written"][0]

    return write


@pytest.fixture
def hook(project):
    """Fires a hook as the host does, and gives what it tells the model."""

    def fire(name, event, root=project, env=None, **fields):
        done = subprocess.run(
            [LAUNCHER, "hook", name],
            input=json.dumps({"hook_event_name": event, "session_id": "s", "tool_name": "Bash", **fields}),
            env={**os.environ, "CLAUDE_PROJECT_DIR": str(root), "LANG": "C", **(env or {})},
            capture_output=True,
            encoding="utf-8",
            check=True,
        )
        assert done.stderr == ""
        answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        assert "permissionDecision" not in answer
        return answer.get("additionalContext", "")

    return fire
