"""`branch list` says what each branch's agent is doing."""

import json
import os
import shlex
import signal
import subprocess
import threading
import time
from datetime import datetime
from pathlib import Path

from tests.branches.probes import opened, rows, until, written
from tests.rig.host import CLAUDE, ROOT
from tests.rig.model import tool

HOOKS = json.loads((ROOT / "hooks" / "hooks.json").read_bytes())["hooks"]


def agents(cli):
    return {name: row["agent"] for name, row in rows(cli("branch", "list", "--json")).items()}


def fire(folder, name, root=ROOT, **fields):
    """Runs an event's hooks as the host does. This process stands for the agent."""
    env = {**os.environ, "CLAUDE_PLUGIN_ROOT": str(root), "PATHFINDER_AGENTS": str(folder)}
    event = json.dumps({"hook_event_name": name, **fields})
    for group in HOOKS[name]:
        for hook in group["hooks"]:
            if "PATHFINDER_AGENTS" in hook["command"]:
                subprocess.run(["sh", "-c", hook["command"]], input=event, env=env, text=True, check=True)


def records_folder(cli, *options):
    _, path = opened(cli, "a", *options, "--run", 'echo "$PATHFINDER_AGENTS" > folder')
    return written(path / "folder")


def test_real_agents_are_told_apart_as_they_work_wait_and_crash(cli, repo, host, sockets):
    need_consent = tool("Bash", command="sleep 600 && touch made")
    question = {"question": "Which one?", "header": "Choice", "multiSelect": False}
    question["options"] = [{"label": label, "description": label} for label in ("This", "That")]
    test_is_over = threading.Event()

    def answer(request):
        if not request.tools:
            return "A title"
        if "Think hard" in request.text:
            test_is_over.wait(120)
        if "Ask me" in request.text:
            return "Done." if request.results else tool("AskUserQuestion", questions=[question])
        return need_consent

    def press(branch, *keys):
        sockets.tmux("send-keys", "-t", f"={sessions[branch]}:", *keys)

    def wait_for_screen(branch, text):
        until(lambda: text in "".join(sockets.tmux("capture-pane", "-p", "-t", f"={sessions[branch]}:")), 90)

    prompts = {"thinks": "Think hard", "runs": "Run it", "crashes": "Ask me"}
    with host.model(answer) as api:
        env = host.env(api.url)
        trusted = {"hasTrustDialogAccepted": True}
        answered = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [env["ANTHROPIC_API_KEY"][-20:]]},
            "projects": {str(repo): trusted} | {f"{repo}.worktrees/{name}": trusted for name in prompts},
        }
        (host.home / ".claude").mkdir()
        (host.home / ".claude" / ".claude.json").write_text(json.dumps(answered))
        words = [f"{name}={value}" for name, value in env.items()]
        words += [str(CLAUDE), "--plugin-dir", str(ROOT), "--permission-mode", "manual", "--"]
        start = 'echo $$ > pid; exec env -i TERM=xterm PATHFINDER_AGENTS="$PATHFINDER_AGENTS" '
        sessions = {
            name: opened(cli, name, "--run", start + shlex.join([*words, prompt]))[0]
            for name, prompt in prompts.items()
        }
        try:
            wait_for_screen("crashes", "Which one?")
            wait_for_screen("runs", "Do you want to proceed?")
            expected = {"main": None, "thinks": "working", "runs": "waiting", "crashes": "waiting"}
            until(lambda: agents(cli) == expected)
            assert "still running" in cli("branch", "remove", "thinks").err

            press("runs", "Enter")
            press("crashes", "Enter")
            until(lambda: agents(cli) == expected | {"runs": "working", "crashes": "idle"})

            press("runs", "Escape")
            press("thinks", "Escape")
            os.kill(int(written(repo.with_name(f"{repo.name}.worktrees") / "crashes/pid")), signal.SIGKILL)
            until(lambda: agents(cli) == expected | {"thinks": "idle", "runs": "idle", "crashes": "exited"})
            assert {row["state"] for row in cli("branch", "list", "--json").json["branches"][1:]} == {"alive"}
        finally:
            test_is_over.set()


def test_the_hooks_keep_the_state_and_since_when(cli, repo, mux):
    folder = records_folder(cli, "--mux", mux)
    assert agents(cli) == {"main": None, "a": None}
    fire(folder, "UserPromptSubmit", prompt="This one is interrupted")
    file = Path(folder, f"{os.getpid()}.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"since": 1e9}))
    began = time.time()
    fire(folder, "UserPromptSubmit", prompt="Go on")
    row = rows(cli("branch", "list", "--json"))["a"]
    assert row["agent"] == "working"
    assert began - 1 <= datetime.fromisoformat(row["agent_since"]).timestamp() <= time.time()
    assert "\tworking " in cli("branch", "list").out


def test_background_subagents_neither_hide_a_wait_nor_pass_for_idleness(cli, repo):
    folder = records_folder(cli)
    worker, server = {"id": "w", "agent_type": "worker"}, {"id": "s", "command": "npm start"}
    steps = [
        ("SessionStart", {"source": "startup"}, "idle"),
        ("Stop", {"background_tasks": [worker]}, "working"),
        ("Notification", {"notification_type": "idle_prompt"}, "working"),
        ("PermissionRequest", {"agent_id": "w", "tool_input": {}}, "waiting"),
        ("PostToolBatch", {"agent_id": "other"}, "waiting"),
        ("Stop", {"background_tasks": [worker]}, "waiting"),
        ("PostToolBatch", {"agent_id": "w"}, "working"),
        ("SessionStart", {"source": "compact"}, "working"),
        ("Stop", {"background_tasks": [server]}, "idle"),
        ("SessionEnd", {"reason": "clear"}, "idle"),
        ("SessionEnd", {"reason": "prompt_input_exit"}, "exited"),
    ]
    for name, fields, expected in steps:
        fire(folder, name, **fields)
        assert agents(cli)["a"] == expected, (name, fields)


def test_a_reused_process_id_is_no_living_agent_and_a_damaged_record_is_named(cli, repo):
    folder = records_folder(cli)
    os.makedirs(folder)
    with open(f"{folder}/1.json", "w") as file:
        print(json.dumps({"pid": os.getpid(), "state": "working", "since": 1e9, "seen": 1e9}), file=file)
        print("{oops", file=file)
    result = cli("branch", "list", "--json")
    assert rows(result)["a"]["agent"] == "exited"
    assert folder in result.json["problems"][0]


def test_the_launcher_starts_only_in_a_branchs_session_and_the_next_hook_keeps_its_event(tmp_path):
    (tmp_path / "hooks").symlink_to(ROOT / "hooks")
    (tmp_path / "pathfinder").write_text(f'#!/bin/sh\nprintf "%s\\n" "$2 $(cat)" >> {tmp_path}/calls\n')
    (tmp_path / "pathfinder").chmod(0o755)
    event = {"hook_event_name": "PostToolBatch", "text": "$HOME `id` \\ \nEVENT\n"}

    def calls():
        lines = (tmp_path / "calls").read_text().splitlines()
        (tmp_path / "calls").unlink()
        return [line.partition(" ")[::2] for line in lines]

    for name in HOOKS:
        fire("", name, tmp_path)
    assert [hook for hook, _ in calls()] == ["recall"]
    fire(tmp_path, "PostToolBatch", tmp_path, text=event["text"])
    assert calls() == [("agent", json.dumps(event)), ("recall", json.dumps(event))]
    fire(tmp_path, "UserPromptSubmit")
    fire(tmp_path, "PostToolBatch", tmp_path)
    assert [hook for hook, _ in calls()] == ["recall"]


def test_the_overview_leads_to_an_agent_that_waits(cli, repo):
    fire(records_folder(cli), "PermissionRequest", tool_input={})
    assert "Agent on a: waiting" in cli().out
    assert cli("--json").json["next"][0]["command"] == "pathfinder branch attach a"
