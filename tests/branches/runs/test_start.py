"""The books of a detached run. A stand-in for `pathfinder run` lets each test choose the ending."""

import os
import signal
import sys
from pathlib import Path

import pytest

from pathfinder.branches.api import start_run
from pathfinder.core import bundle
from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog
from tests.branches.probes import branches, need, opened, put, rows, until, written
from tests.rig.host import ROOT

STAND_IN = f"""#!{sys.executable}
import os, sys, time
from pathlib import Path
sys.path.insert(0, {str(ROOT / "scripts")!r})
from pathfinder.sessions import catalog
if sys.argv[-1] == "fail":
    sys.exit("Not signed in.")
session = catalog.create(Path(os.environ["CLAUDE_PROJECT_DIR"]), "web", sys.argv[-1], budget=4)
with catalog.live(session):
    print(session.id, sys.argv[1:], os.environ.get("folder"), flush=True)
    while not os.path.exists("go"):
        time.sleep(0.05)
print("끝 \\x1b[2J")
"""
QUESTION = "Is 'it' \"$(touch ran)\" #(touch ran) {safe};\n한글?"


@pytest.fixture(autouse=True)
def stand_in(tmp_path, monkeypatch):
    put(tmp_path, {"stand-in": STAND_IN})
    (tmp_path / "stand-in").chmod(0o755)
    monkeypatch.setattr(bundle, "command", lambda: [str(tmp_path / "stand-in")])


def start(project, *words, branch=None, host=None, mux=None):
    return start_run(project, list(words), branch=branch, remote=host, mux=mux)


def test_a_run_in_an_older_session_gets_this_callers_words_and_environment(cli, repo, mux, monkeypatch):
    session, path = opened(cli, "a", "--mux", mux)
    monkeypatch.setenv("folder", "the caller's")
    run = start(repo, "--", QUESTION, branch="a")
    assert (run["terminal"], run["path"], [run["session"]]) == (session, str(path), catalog.ids(path))
    assert rows(cli("branch", "list", "--json"))["a"]["research"][0]["question"] == QUESTION
    assert sorted(file.name for file in Path(run["log"]).parent.iterdir()) == ["log", "pid"]
    assert cli("logs", "--json").json["state"] == "running"
    assert "still running" in cli("logs", "--no-follow", "--fetch").err

    put(path, {"go": ""})
    followed = cli("logs", "a")
    assert followed.code == 0
    assert written(Path(run["exit_file"])) == "0"
    assert followed.out == f"{run['session']} {['run', '--', QUESTION]} the caller's\n끝 [2J\n"
    assert not (path / "ran").exists()


def test_a_run_that_cannot_start_is_refused_in_its_own_words(cli, repo):
    with pytest.raises(Refusal, match="Not signed in"):
        start(repo, "--", "fail")
    assert cli("logs").code == 1
    assert cli("logs", "--list", "--json").json["runs"][0]["exit"] == 1


def test_a_run_that_cannot_start_takes_back_only_what_was_made_for_it(cli, repo, sockets):
    session, path = opened(cli, "older")
    for branch in ("older", "new"):
        with pytest.raises(Refusal, match="Not signed in"):
            start(repo, "--", "fail", branch=branch)
    assert (branches(repo), sockets.sessions("tmux")) == (["main", "older"], [session])
    assert list(path.parent.iterdir()) == [path]
    assert "left no research" in cli("logs").err


def test_fetched_research_is_not_moved_here_a_second_time(cli, repo):
    run = start(repo, "--", "Twice?", branch="a")
    put(Path(run["path"]), {"go": ""})
    assert cli("logs", "--fetch").code == 0
    put(catalog.find(repo, None).folder, {"report.json": "{}"})
    Path(run["path"], "go").unlink()
    assert cli("branch", "remove", "a").code == 0
    assert catalog.ids(repo) == [run["session"]]


def test_a_remote_result_comes_home_after_its_worktree_is_gone(cli, repo, remote):
    run = start(repo, "--", "Moved?", branch="a", host="box:clone")
    assert cli("branch", "remove", "a", "--force", "--json").json["moved_to"] == str(remote.clone)
    assert cli("logs", "--fetch", "--json").json["fetched"] == run["session"]


def test_ending_the_session_stops_the_run_and_records_it(cli, repo, mux):
    run = start(repo, "--", "Stopped?", branch="a", mux=mux)
    assert cli("branch", "remove", "a").code == 1
    assert cli("branch", "remove", "a", "--force", "--json").json["moved"] == [run["session"]]
    assert written(Path(run["exit_file"])) == str(128 + signal.SIGHUP)


def test_following_a_run_that_was_killed_outright_ends(cli, project):
    run = start(project, "--", "Outside a repository?", mux=need("tmux"))
    assert run["terminal"] == f"{project.name}/research"
    os.killpg(os.getpgid(int(written(Path(run["log"]).with_name("pid")))), signal.SIGKILL)
    result = cli("logs")
    assert result.code == 1
    assert "was killed" in result.err


def test_a_remote_result_comes_home_once_and_overwrites_nothing(cli, call, repo, remote):
    put(repo, {"only here.md": ""})
    with pytest.raises(Refusal, match=r"clone/only here\.md does not exist on box"):
        start(repo, "--sources", str(repo / "only here.md"), "--", "Why?", host="box:clone")

    run = call("branch_research", question=QUESTION, host="box:clone", sources=["README"])
    assert f"'{remote.clone}/README'" in call("branch_log")["text"]
    far = catalog.find(remote.clone, run["session"]).folder
    (far / "link").symlink_to(remote.clone / "README")
    put(remote.clone, {"go": ""})
    assert cli("logs", "--fetch", "--json").json["fetched"] == run["session"]
    home = catalog.find(repo, None)
    assert home.read().meta["question"] == QUESTION
    assert not os.path.lexists(home.folder / "link")
    assert call("branch_log", fetch=True)["fetched"] == home.id

    home.update(iteration=3)
    assert call("branch_log", fetch=True)["fetched"] == f"{home.id}_2"
    assert home.read().meta["iteration"] == 3
    remote.stop()
    assert cli("logs", "--list", "--json").json["runs"][0]["state"] == "unreachable"


def test_a_host_needs_pathfinder_but_no_clone(project, remote, tmp_path, monkeypatch):
    (project / ".git").rename(tmp_path / "aside")
    monkeypatch.setattr(bundle, "command", lambda: [str(tmp_path / "not there")])
    with pytest.raises(Refusal, match="Pathfinder is not installed on box"):
        start(project, "--", "Why?", host="box")
    (remote.sockets.home / ".local/bin/pathfinder").symlink_to(tmp_path / "stand-in")
    run = start(project, "--", "Why?", host="box")
    assert Path(run["path"]) == remote.sockets.home / ".local/share/pathfinder/projects/my-프로젝트"
    assert until(lambda: catalog.ids(Path(run["path"]))) == [run["session"]]


def test_logs_without_a_run_says_how_to_start_one(cli):
    assert "pathfinder run --detach" in cli("logs").err
