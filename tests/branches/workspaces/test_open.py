"""`branch open` on real git, tmux and zellij."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.terminals.layouts import LAYOUTS
from pathfinder.core.errors import Refusal
from tests.branches.probes import (
    branches,
    commit,
    git,
    make_repository,
    need,
    opened,
    put,
    rows,
    until,
    written,
)
from tests.rig.host import LAUNCHER

AWKWARD = [
    "$(touch${IFS}ran)",
    "x#(touch${IFS}ran)",
    "a;",
    "it's\"`touch${IFS}ran`",
    "기능/로그인",
    "v1.2#S",
    "@",
    "$0",
]


def test_it_makes_all_three_and_a_second_call_changes_nothing(cli, repo, mux, sockets):
    first = cli("branch", "open", "feat/a", "--mux", mux, "--run", "pwd >> ../ran", "--json").json
    path = Path(first["path"])
    assert first["session"] == {"tmux": "my 프로젝트/feat-a", "zellij": "my 프로젝트-feat-a"}[mux]
    assert first["created"] == ["branch", "worktree", "session"]
    assert git(path, "branch", "--show-current") == "feat/a"
    assert written(path.parent / "ran") == str(path)

    second = cli("branch", "open", "feat/a", "--run", "pwd >> ../ran", "--json").json
    assert (second["session"], second["path"], second["created"]) == (first["session"], first["path"], [])
    assert sockets.sessions(mux) == [first["session"]]
    assert written(path.parent / "ran") == str(path)
    assert git(repo, "status", "--porcelain", "--ignored") == ""


def test_awkward_names_and_paths_stay_text(cli, mux, sockets, tmp_path, monkeypatch):
    monkeypatch.chdir(make_repository(tmp_path / "-p.q:#(touch ran) $(touch ran) $HOME #[x] \\'\" 한;"))
    for name in AWKWARD if mux == "tmux" else AWKWARD[1:4:2]:
        session, path = opened(cli, "--mux", mux, "--run", "printf '%s\\n' \"$PWD\" > here", "--", name)
        assert written(path / "here") == str(path)
        assert git(path, "symbolic-ref", "HEAD") == f"refs/heads/{name}"
        assert sockets.sessions(mux) == [session]
        assert rows(cli("branch", "list", "--json"))[name]["state"] == "alive"
        assert cli("branch", "remove", "--force", "--", name).code == 0
        assert sockets.sessions(mux) == []
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize(
    "name", ["-D", "--force", "a b", "a..b", "@{-1}", "HEAD", "", "a.lock", "a/", "x" * 300, "main/a"]
)
def test_any_other_name_is_refused_and_nothing_is_made(cli, repo, sockets, name):
    result = cli("branch", "open", "--", name)
    assert result.code == 1
    assert "Choose another" in result.err
    assert (branches(repo), sockets.sessions("tmux"), list(repo.parent.iterdir())) == (["main"], [], [repo])


def test_only_the_later_of_two_colliding_names_gets_a_hash(cli, repo, mux, sockets, tmp_path, monkeypatch):
    plain, path = opened(cli, "feat/a", "--mux", mux)
    hashed, other_path = opened(cli, "feat-a", "--mux", mux)
    monkeypatch.chdir(make_repository(tmp_path / "elsewhere" / repo.name))
    twin, _ = opened(cli, "feat/a", "--mux", mux)
    assert plain.endswith("feat-a")
    assert path != other_path
    assert hashed != twin
    assert all(re.fullmatch(re.escape(plain) + "-[0-9a-f]{6}", name) for name in (hashed, twin))

    assert cli("branch", "remove", "feat/a").code == 0
    assert sockets.sessions(mux) == sorted([plain, hashed])
    monkeypatch.chdir(repo)
    sockets.kill(mux, plain)
    assert cli("branch", "remove", "feat/a").code == 0
    assert sockets.sessions(mux) == [hashed]


def test_a_long_name_is_cut_to_what_zellij_can_take(cli, repo, sockets, monkeypatch):
    session, _ = opened(cli, "가" * 60, "--mux", need("zellij"))
    assert sockets.sessions("zellij") == [session]
    assert 104 < len(str(next(sockets.folder.glob(f"zellij/*/{session}"))).encode()) <= 107

    monkeypatch.setenv("ZELLIJ_SOCKET_DIR", str(sockets.folder / ("d" * 80)))
    result = cli("branch", "open", "b", "--mux", "zellij")
    assert result.code == 1
    assert "ZELLIJ_SOCKET_DIR" in result.err
    assert "b" not in branches(repo)


def test_the_session_gets_the_callers_environment_not_the_servers(cli, repo, mux, sockets, monkeypatch):
    sockets.tmux("new-session", "-d", "-s", "older", GPU="0", STALE="1")
    value = "2 '\"$HOME #{pid} ~ \\;\n한글" + "x" * 20_000
    monkeypatch.setenv("GPU", value)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    _, path = opened(
        cli, "a", "--mux", mux, "--run", 'printf "%s\\n" "$GPU|$STALE|$CLAUDE_PROJECT_DIR" >t; mv t env'
    )
    assert written(path / "env") == f"{value}||"


@pytest.mark.parametrize(
    ("layout", "corners"),
    [
        ("single", ["tlbr"]),
        ("stacked", ["tlr", "lbr"]),
        ("side-by-side", ["tlb", "tbr"]),
        ("split-right", ["tlb", "tr", "br"]),
        ("split-left", ["tl", "lb", "tbr"]),
        ("grid", ["tl", "tr", "lb", "br"]),
    ],
)
def test_each_tmux_pane_is_in_its_place_and_runs_its_command(cli, repo, sockets, home, layout, corners):
    put(home, {".tmux.conf": "set -g base-index 1\nset -g pane-base-index 1\nset -g destroy-unattached on\n"})
    runs = [word for n in range(len(corners)) for word in ("--run", f"echo $TMUX_PANE > pane{n}; exit 3")]
    session, path = opened(cli, "a", "--layout", layout, *runs)
    ids = [written(path / f"pane{n}") for n in range(len(corners))]
    edges = "#{?pane_at_top,t,}#{?pane_at_left,l,}#{?pane_at_bottom,b,}#{?pane_at_right,r,}"
    panes = sockets.tmux("list-panes", "-s", "-t", f"={session}:", "-F", "#{pane_id} " + edges)
    assert sorted(panes) == sorted(f"{pane} {corner}" for pane, corner in zip(ids, corners, strict=True))


@pytest.mark.parametrize(
    ("layout", "columns"),
    [("stacked", 0), ("side-by-side", 1), ("split-right", 1), ("split-left", 1), ("grid", 2)],
)
def test_each_zellij_pane_runs_its_command(cli, repo, sockets, layout, columns):
    panes = range(LAYOUTS[layout].panes)
    runs = [word for n in panes for word in ("--run", f"echo $ZELLIJ_PANE_ID > pane{n}")]
    session, path = opened(cli, "a", "--mux", need("zellij"), "--layout", layout, *runs)
    assert len({written(path / f"pane{n}") for n in panes}) == len(panes)
    # A busy server can be overlooked, and then nothing is printed.
    dumped = until(lambda: sockets.run("zellij", "-s", session, "action", "dump-layout"))
    assert dumped.count('split_direction="vertical"') == columns


def test_more_commands_than_panes_are_refused(cli, repo):
    result = cli("branch", "open", "a", "--run", "true", "--run", "true")
    assert result.code == 1
    assert "room for 1" in result.err
    assert branches(repo) == ["main"]


def test_where_a_branch_starts(cli, repo, tmp_path):
    origin = tmp_path / "origin"
    git(repo, "clone", "-q", ".", origin)
    git(origin, "switch", "-q", "-c", "theirs")
    commit(origin, {"theirs": ""})
    git(origin, "branch", "twice")
    git(repo, "remote", "add", "-f", "origin", origin)
    git(repo, "tag", "old")
    commit(repo, {"newer": ""})

    assert git(opened(cli, "theirs")[1], "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/theirs"
    assert (opened(cli, "mine", "--base", "origin/theirs")[1] / "theirs").exists()
    assert git(repo, "for-each-ref", "--format=%(upstream)", "refs/heads/mine") == ""
    named_like_a_tag = opened(cli, "old")[1]
    assert git(named_like_a_tag, "symbolic-ref", "HEAD") == "refs/heads/old"
    assert (named_like_a_tag / "newer").exists()
    git(origin, "branch", "deep/leaf")
    git(repo, "fetch", "-q")
    assert (opened(cli, "leaf")[1] / "newer").exists()
    assert (opened(cli, "deep")[1] / "newer").exists()
    assert "no branch, tag or commit" in cli("branch", "open", "b", "--base", "--all").err
    git(repo, "remote", "add", "-f", "fork", origin)
    assert "--base fork/twice or --base origin/twice" in cli("branch", "open", "twice").err


@pytest.mark.parametrize("fault", ["hook", "tmux"])
def test_a_failure_takes_back_only_what_it_made(cli, repo, sockets, monkeypatch, fault):
    git(repo, "branch", "older")
    broken = repo / ".git/hooks/post-checkout" if fault == "hook" else sockets.folder / "bin/tmux"
    script = "echo no luck >&2; exit 1"
    if fault == "tmux":
        script = f'case $* in *source-file*) {script};; esac; exec {shutil.which("tmux")} "$@"'
    put(broken.parent, {broken.name: f"#!/bin/sh\n{script}\n"})
    broken.chmod(0o755)
    for name in ("new", "older"):
        result = cli("branch", "open", name)
        assert result.code == 1
        assert "no luck" in result.err
    assert (branches(repo), list(repo.parent.iterdir())) == (["main", "older"], [repo])
    assert list(rows(cli("branch", "list", "--json"))) == ["main"]


def test_a_missing_multiplexer_is_named_before_anything_is_made(cli, repo, sockets, monkeypatch):
    (sockets.folder / "only").mkdir()
    for program in ("git", "cat"):
        (sockets.folder / "only" / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(sockets.folder / "only"))
    result = cli("branch", "open", "a")
    assert result.code == 1
    assert "tmux is not installed. Install it or zellij." in result.err
    assert branches(repo) == ["main"]
    assert rows(cli("branch", "list", "--json"))["main"]["state"] == "gone"


def test_no_repository_and_no_commit_are_named(cli, project):
    assert "git init" in cli("branch", "open", "a").err
    git(project, "init", "-q")
    assert "first commit" in cli("branch", "open", "a", "--mux", need("tmux")).err


def test_a_branch_that_is_checked_out_elsewhere(cli, repo, sockets, tmp_path):
    refused = cli("branch", "open", "main")
    assert refused.code == 1
    assert str(repo) in refused.err
    assert "--no-worktree" in refused.err
    assert opened(cli, "main", "--no-worktree")[1] == repo

    by_hand = tmp_path / "by hand"
    git(repo, "worktree", "add", "-q", "-b", "theirs", by_hand)
    commit(by_hand, {"README": "Theirs\n"})
    commit(repo, {"README": "Ours\n"})
    assert subprocess.run(["git", "rebase", "main"], cwd=by_hand, capture_output=True).returncode == 1
    assert f"already checked out in {by_hand}" in cli("branch", "open", "theirs").out
    assert rows(cli("branch", "list", "--json"))["theirs"]["state"] == "alive"


def test_without_a_worktree_the_checkout_is_shared_and_never_removed(cli, repo, sockets):
    session, path = opened(cli, "side", "--no-worktree")
    assert (path, git(repo, "branch", "--show-current")) == (repo, "main")
    listed = rows(cli("branch", "list", "--json"))
    assert (listed["side"]["session"], listed["side"]["state"], listed["main"]["state"]) == (
        session,
        "alive",
        "gone",
    )
    assert cli("branch", "remove", "side", "--force", "--json").json["removed"] == ["session"]
    assert (repo / "README").exists()
    assert sockets.sessions("tmux") == []


def test_a_worktree_deleted_by_hand_is_named_with_the_way_out(cli, repo):
    _, path = opened(cli, "a")
    shutil.rmtree(path)
    for verb in ("open", "attach"):
        result = cli("branch", verb, "a")
        assert result.code == 1
        assert str(path) in result.err
        assert "pathfinder branch remove a" in result.err
    assert rows(cli("branch", "list", "--json"))["a"]["missing"]
    assert cli("branch", "remove", "a").code == 0
    assert (opened(cli, "a")[1] / "README").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_worktreeinclude_copies_what_is_both_listed_and_ignored(cli, repo, encoding):
    put(repo, {".env": "KEY=1", "data/한 글.txt": "a", "data/big": "b", "draft": "c", "model.ckpt": "d"})
    (repo / ".env").chmod(0o600)
    (repo / ".worktreeinclude").write_bytes(
        ".env\r\n# note\r\ndata/*\r\n!data/big\r\ndraft\r\n".encode(encoding)
    )
    result = cli("branch", "open", "a", "--json").json
    path = Path(result["path"])
    assert result["copied"] == [".env", "data/한 글.txt"]
    assert (path / ".env").stat().st_mode & 0o777 == 0o600
    assert (path / "data/한 글.txt").read_text() == "a"
    assert not any((path / name).exists() for name in ("data/big", "draft", "model.ckpt"))


def test_a_link_on_the_branch_cannot_lead_a_copy_outside(cli, repo, tmp_path):
    (tmp_path / "outside").mkdir()
    git(repo, "switch", "-q", "-c", "linked")
    (repo / "data").symlink_to(tmp_path / "outside")
    commit(repo, {})
    git(repo, "switch", "-q", "main")
    put(repo, {"data/key": "secret", ".worktreeinclude": "data/\n"})
    opened(cli, "linked")
    assert list((tmp_path / "outside").iterdir()) == []


def test_bare_repositories_and_submodules_are_named_for_their_folder(cli, repo, tmp_path, monkeypatch):
    git(repo, "clone", "-q", "--bare", ".", tmp_path / "store.git")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", tmp_path / "store.git", "part")
    for folder, name in ((tmp_path / "store.git", "store"), (repo / "part", "part")):
        monkeypatch.chdir(folder)
        session, path = opened(cli, "a")
        assert (session, path) == (f"{name}/a", folder.parent / f"{name}.worktrees" / "a")
        assert cli("branch", "remove", "a").code == 0


def test_opens_at_the_same_moment_in_the_c_locale(repo, sockets):
    env = {**os.environ, "LC_ALL": "C"}
    names = ["가/a", "가-a", "가/a"]
    calls = [
        subprocess.Popen([LAUNCHER, "branch", "open", name], env=env, stdout=subprocess.DEVNULL)
        for name in names
    ]
    assert [call.wait(60) for call in calls] == [0, 0, 0]
    assert len(sockets.sessions("tmux")) == 2
    assert "my 프로젝트/가-a" in sockets.sessions("tmux")


def test_a_frozen_server_ends_in_a_message_not_a_hang(cli, repo, sockets):
    opened(cli, "a")
    server = int(sockets.tmux("display-message", "-p", "#{pid}")[0])
    os.kill(server, signal.SIGSTOP)
    try:
        with pytest.raises(Refusal, match="gave no answer"):
            Machine().run(["tmux", "list-sessions"], timeout=0.3)
    finally:
        os.kill(server, signal.SIGCONT)


def test_a_name_that_looks_like_a_revision_is_still_a_new_branch(cli, repo):
    head = git(repo, "rev-parse", "HEAD")
    for name in (f"v1-g{head[:8]}", head[:8], head, "ORIG_HEAD"):
        assert git(opened(cli, name)[1], "symbolic-ref", "HEAD") == f"refs/heads/{name}"


def test_a_session_in_the_main_checkout_does_not_pass_for_a_worktree(cli, repo):
    opened(cli, "side", "--no-worktree")
    assert "pathfinder branch remove side" in cli("branch", "open", "side").err
    cli("branch", "remove", "side", "--session-only")
    assert opened(cli, "side")[1].name == "side"
    assert [row["branch"] for row in cli("branch", "list", "--json").json["branches"]] == ["main", "side"]


def test_a_session_that_outlived_its_worktree_is_named_with_a_way_out(cli, repo):
    _, path = opened(cli, "a")
    git(repo, "worktree", "remove", path)
    assert "End that with `pathfinder branch remove a`" in cli("branch", "open", "a").err
    assert cli("branch", "remove", "a", "--json").json["removed"] == ["session"]
    assert opened(cli, "a")[1] == path
