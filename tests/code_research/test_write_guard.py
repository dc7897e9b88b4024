"""The write guard, through the launcher as the host runs it."""

import json
import os
import subprocess

import pytest

from pathfinder.core import conversation
from tests.code_research.sample import FILES, TASK, write
from tests.rig.host import LAUNCHER

WORKER = "pathfinder:research-codebase-worker"


def guard(path, agent=WORKER, *, tool="Write", content="text", env=None, **fields):
    event = {
        "session_id": "talk",
        "tool_name": tool,
        "tool_input": {"file_path": str(path), "content": content},
    }
    event |= ({"agent_type": agent, "agent_id": "a1"} if agent else {}) | fields
    done = subprocess.run(
        [LAUNCHER, "hook", "write_guard"],
        input=json.dumps(event),
        capture_output=True,
        text=True,
        env=env,
        check=True,
    )
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {"permissionDecision": None}


def decision(*arguments, **options):
    return guard(*arguments, **options)["permissionDecision"]


def test_a_worker_writes_its_own_document_and_nothing_else(begin, shop):
    folder = begin(task=TASK, team_mode="team").folder
    (folder / "research.md").symlink_to(shop / "shop/cart.py")
    for path in (
        "shop/cart.py",
        "research.md",
        "../research.md",
        folder / "session.md",
        folder / "research.md",
    ):
        assert decision(shop / path) == "deny"
    assert decision(folder / "research-risks.md", "pathfinder:research-reviewer") == "deny"
    assert decision(folder / "research-risks.md", tool="NotebookEdit") == "deny"
    assert (
        decision(folder / "research-risks.md")
        == decision(folder / "research-risks.md", tool="Edit")
        == "allow"
    )
    assert decision(folder / "research-patterns.md") == "deny"


def test_a_worker_s_prompt_says_which_document_is_its_own(begin, tmp_path):
    research = begin(task=TASK, team_mode="team")
    prompt = {"message": {"content": research.started["workers"][1]["agent"]["prompt"]}}
    write(tmp_path, {"talk/subagents/agent-a1.jsonl": json.dumps(prompt) + "\n"})
    transcript = str(tmp_path / "talk.jsonl")
    assert decision(research.folder / "research-risks.md", transcript_path=transcript) == "deny"
    assert decision(research.folder / "research-patterns.md", transcript_path=transcript) == "allow"


def test_a_secret_is_taken_out_before_it_is_written(research):
    written = guard(research.path, content=FILES["shop/settings.py"])["updatedInput"]
    assert written["content"].endswith('API_KEY = "[REDACTED]"\n')


def test_the_conversation_edits_unasked_only_an_open_research_of_its_user(finished):
    assert decision(finished.path, None) is None
    conversation.grant("talk", "codebase", "")
    assert decision(finished.path, None) == "allow"
    finished.approve()
    assert (decision(finished.path, None), decision(finished.path)) == (None, "deny")


@pytest.mark.parametrize(("agent", "starts"), [(None, False), ("Explore", False), (WORKER, True)])
def test_python_starts_only_when_the_guard_can_apply(project, tmp_path, agent, starts):
    write(tmp_path, {"python": f"#!/bin/sh\ntouch '{tmp_path}/started'\n"})
    (tmp_path / "python").chmod(0o755)
    env = os.environ | {"PATHFINDER_PYTHON": str(tmp_path / "python")}
    guard(project / "app.py", agent, content='{"agent_type":"pathfinder:x"} "a/research.md"', env=env)
    assert (tmp_path / "started").exists() == starts
