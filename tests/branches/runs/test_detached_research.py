"""Detached research from end to end: a real multiplexer, the pinned host and a scripted model."""

import json
import os
import shlex
import subprocess
import threading
from pathlib import Path

from pathfinder.sessions import catalog
from tests.branches.probes import need, put, rows, until
from tests.rig.host import CLAUDE, LAUNCHER
from tests.rig.model import ours, tool
from tests.rig.researcher import WORKER_LANE, Researcher, publish

QUESTION = 'Does Heron\'s "engine" wait for $(the) 디스크?'


class HeldBack(Researcher):
    """It does nothing until released, so that whatever follows is known to happen after the caller left."""

    def __init__(self, site):
        super().__init__(publish(site))
        self.released = threading.Event()

    def __call__(self, request):
        assert self.released.wait(120)
        return super().__call__(request)


def environment(host, sockets, url):
    return {
        **host.env(url),
        **sockets.variables,
        "PATH": f"{sockets.folder}/bin:/usr/bin:/bin",
        "SHELL": "/bin/sh",
        # zellij's plugins are then compiled once for all tests.
        "XDG_CACHE_HOME": str(sockets.home / ".cache"),
    }


def detach(repo, env, *options):
    command = [LAUNCHER, "run", QUESTION, "--iterations", "1", "--json", *options]
    done = subprocess.run(
        command, cwd=repo, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=90
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def finished(cli):
    until(lambda: cli("logs", "--json").json["state"] != "running", 120)
    followed = cli("logs")
    assert followed.code == 0, followed.out
    assert "<complete>DONE</complete>" in followed.out, followed.out


def test_a_detached_run_finishes_after_its_caller_has_exited(cli, repo, host, site, sockets):
    researcher = HeldBack(site)
    with host.model([], {WORKER_LANE: researcher}) as api:
        run = detach(repo, environment(host, sockets, api.url), "--detach")
        assert (run["status"], run["terminal"], researcher.steps) == ("running", f"{repo.name}/main", [])
        assert rows(cli("branch", "list", "--json"))["main"]["research"][0]["id"] == run["session"]
        researcher.released.set()
        finished(cli)
    status = cli("status", "--json").json
    assert (status["session"], status["status"], len(status["claims"])) == (run["session"], "completed", 1)
    assert Path(run["exit_file"]).read_text() == "0\n"


def test_a_run_on_a_host_uses_that_hosts_login_and_comes_home(cli, repo, host, site, remote, sockets):
    researcher = HeldBack(site)
    with host.model([], {WORKER_LANE: researcher}) as api:
        login = {k: v for k, v in host.env(api.url).items() if k.startswith(("ANTHROPIC", "CLAUDE_CODE"))}
        login |= {"PATHFINDER_CLAUDE": str(CLAUDE), "PATHFINDER_ALLOW_HOSTS": "127.0.0.1"}
        put(
            remote.sockets.home,
            {".profile": "".join(f"export {k}={shlex.quote(v)}\n" for k, v in login.items())},
        )
        run = detach(repo, dict(os.environ), "--host", "box:clone", "--branch", "research/heron")
        assert remote.sockets.sessions("tmux") == ["clone/research-heron"]
        assert catalog.ids(repo) == []
        researcher.released.set()
        finished(cli)
    assert cli("logs", "--fetch").code == 0
    status = cli("status", "--json").json
    assert (status["session"], status["status"]) == (run["session"], "completed")
    assert status["claims"][0]["standing"] == "supported"


def test_the_command_starts_a_run_that_outlives_the_conversation(cli, repo, host, site, sockets):
    mux = need("zellij")
    researcher = HeldBack(site)
    name = "mcp__plugin_pathfinder_pathfinder__branch_research"
    script = [
        tool("ToolSearch", query=f"select:{name}"),
        ours("branch_research", question=QUESTION, branch="research/heron", iterations=1, mux=mux),
        "It is running.",
    ]
    with host.model(script, {WORKER_LANE: researcher}) as api:
        command = [
            CLAUDE,
            "-p",
            "--output-format",
            "json",
            "--plugin-dir",
            LAUNCHER.parent,
            "--",
            f"/research-branch {QUESTION}",
        ]
        done = subprocess.run(
            command,
            cwd=repo,
            env=environment(host, sockets, api.url),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=90,
        )
        assert json.loads(done.stdout)["permission_denials"] == []
        run = [request for request in api.requests if request.lane == "main"][-1].answers[0]
        assert run["state"] == "running"
        assert sockets.sessions(mux) == [run["terminal"]]
        researcher.released.set()
        finished(cli)
    removed = cli("branch", "remove", "research/heron", "--json")
    assert removed.code == 0, removed.err
    assert removed.json["moved"] == [run["session"]]
    assert cli("status", run["session"], "--json").json["status"] == "completed"
