"""`branch merge` merges and cleans up, or changes nothing."""

import shutil

import pytest

from pathfinder.sessions import catalog
from tests.branches.probes import branches, commit, git, opened, put, rows


def state(repo, path, sockets):
    checkouts = [
        (git(at, "status", "--porcelain", "--ignored"), git(at, "diff", "HEAD")) for at in (repo, path)
    ]
    merging = (repo / ".git/MERGE_HEAD").exists()
    return git(repo, "show-ref"), git(repo, "worktree", "list"), checkouts, merging, sockets.sessions("tmux")


def test_it_merges_saves_the_research_and_removes_the_rest(cli, repo, sockets):
    _, path = opened(cli, "feat/a")
    commit(path, {"work": "Done"})
    commit(repo, {"other": ""})
    session = catalog.create(path, "web", "Made here")
    merged = cli("branch", "merge", "feat/a")
    assert merged.out.startswith("Merged 1 commit of feat/a into main.\n")
    assert ((repo / "work").read_text(), catalog.ids(repo)) == ("Done", [session.id])
    assert git(repo, "log", "-1", "--format=%s") == "Merge branch 'feat/a' into main"
    assert (branches(repo), sockets.sessions("tmux"), path.parent.exists()) == (["main"], [], False)


def test_the_base_need_not_be_checked_out_and_a_stacked_branch_gets_the_next_one(cli, repo):
    git(repo, "branch", "develop")
    _, path = opened(cli, "a", "--base", "develop")
    commit(path, {"work": ""})
    opened(cli, "b", "--base", "a")
    assert cli("branch", "merge", "a", "--json").json["base"] == "develop"
    assert "work" in git(repo, "ls-tree", "--name-only", "develop")
    assert not (repo / "work").exists()
    assert {name: row["base"] for name, row in rows(cli("branch", "list", "--json")).items()} == {
        "main": "main",
        "b": "develop",
    }


@pytest.mark.parametrize(
    ("obstacle", "named"),
    [
        ("conflict", "Files that conflict:\n  work\n"),
        ("conflict, with a git before 2.38", "Files that conflict:\n  work\n"),
        ("conflict in research", "`pathfinder merge`"),
        ("uncommitted", "  README\n"),
        ("untracked", "  draft\n"),
        ("ignored", "--discard-ignored"),
        ("uncommitted in the base", "  README\n"),
        ("untracked in the way", "work"),
        ("a hook", "Not today"),
        ("a program", "sleep 600"),
    ],
)
def test_an_obstacle_is_named_and_nothing_changes(cli, repo, sockets, obstacle, named):
    _, path = opened(cli, "a", "--run", "sleep 600" if obstacle == "a program" else "")
    commit(path, {"work": "Ours", ".research/notes.md": "Ours"})
    commit(repo, {"other": ""})
    if obstacle.startswith("conflict"):
        commit(repo, {".research/notes.md" if "research" in obstacle else "work": "Theirs"})
    files = {
        "uncommitted": path / "README",
        "untracked": path / "draft",
        "ignored": path / "best.ckpt",
        "uncommitted in the base": repo / "README",
        "untracked in the way": repo / "work",
    }
    if obstacle in files:
        files[obstacle].write_text("Only here")
    old_git = f'case "$*" in *merge-tree*) exit 129 ;; esac\nexec {shutil.which("git")} "$@"'
    scripts = {
        "a hook": (repo / ".git/hooks/pre-merge-commit", "echo Not today >&2; exit 1"),
        "conflict, with a git before 2.38": (sockets.folder / "bin/git", old_git),
    }
    if obstacle in scripts:
        file, script = scripts[obstacle]
        put(file.parent, {file.name: f"#!/bin/sh\n{script}\n"})
        file.chmod(0o755)
    before = state(repo, path, sockets)
    refused = cli("branch", "merge", "a")
    assert refused.code == 1
    assert named in refused.err
    assert state(repo, path, sockets) == before


def test_research_committed_on_the_branch_arrives_once_with_its_pages(cli, repo):
    _, path = opened(cli, "a")
    session = catalog.create(path, "web", "Made here", {".gitignore": "/sources/\n", "sources/page": "Text"})
    commit(path, {})
    put(session.folder, {"later.md": ""})
    refused = cli("branch", "merge", "a").err
    assert "later.md" in refused
    assert catalog.ids(repo) == []
    commit(path, {})
    assert cli("branch", "merge", "a").code == 0
    assert catalog.ids(repo) == [session.id]
    assert (catalog.find(repo, session.id).folder / "sources/page").read_text() == "Text"


def test_keep_merges_beside_a_running_program(cli, repo, sockets):
    session, path = opened(cli, "a", "--run", "sleep 600")
    commit(path, {"work": ""})
    assert cli("branch", "merge", "a", "--keep", "--json").json["commits"] == 1
    assert ((repo / "work").exists(), path.exists(), sockets.sessions("tmux")) == (True, True, [session])
    assert "already has every commit" in cli("branch", "merge", "a", "--keep").out
    assert "--into" in cli("branch", "merge", "main").err
    assert "no local branch 'nowhere'" in cli("branch", "merge", "a", "--into", "nowhere").err


def test_it_merges_on_a_remote(cli, repo, remote):
    _, path = opened(cli, "a", "--host", "box:clone")
    commit(path, {"work": ""})
    assert rows(cli("branch", "list", "--json"))["a"]["ahead"] == 1
    assert cli("branch", "merge", "a").code == 0
    assert (remote.clone / "work").exists()
    assert list(rows(cli("branch", "list", "--json"))) == ["main"]
