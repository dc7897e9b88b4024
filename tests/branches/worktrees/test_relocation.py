"""A workspace keeps its session when the project's folder is renamed or moved."""

import re
import shlex
import shutil

import pytest

from tests.branches.probes import git, opened, rows


@pytest.mark.parametrize("with_worktrees", [False, True])
@pytest.mark.parametrize("follows_advice", [False, True])
def test_each_branch_is_listed_once_and_stays_alive(
    cli, repo, sockets, monkeypatch, with_worktrees, follows_advice
):
    session, path = opened(cli, "a")
    shared, _ = opened(cli, "main", "--no-worktree")
    monkeypatch.chdir(moved := repo.rename(repo.with_name("new name")))
    if with_worktrees:
        path = path.parent.rename(repo.with_name("new name.worktrees")) / "a"

    listed = cli("branch", "list", "--json").json
    states = [(row["branch"], row["session"], row["state"]) for row in listed["branches"]]
    assert states == [("main", shared, "alive"), ("a", session, "alive")]
    (advice,) = listed["problems"]
    assert "remove" not in advice
    if follows_advice:
        git(moved, *shlex.split(re.search("`git (.*)`", advice)[1]))
    assert opened(cli, "a") == (session, path)
    result = cli("branch", "list", "--json")
    assert (len(result.json["branches"]), rows(result)["a"]["changes"], result.json["problems"]) == (2, 0, [])
    assert cli("branch", "remove", "a").code == 0
    assert sockets.sessions("tmux") == [shared]


def test_a_moved_worktree_keeps_its_session_and_its_old_place_gets_another(cli, repo, tmp_path):
    session, path = opened(cli, "feat/a")
    git(repo, "worktree", "move", path, tmp_path / "elsewhere")
    assert opened(cli, "feat/a") == (session, tmp_path / "elsewhere")
    assert opened(cli, "feat-a")[0] != session
    assert rows(cli("branch", "list", "--json"))["feat/a"]["session"] == session


def test_a_copy_of_the_project_does_not_take_the_originals_session(cli, repo, sockets, tmp_path, monkeypatch):
    session, _ = opened(cli, "main", "--no-worktree")
    monkeypatch.chdir(shutil.copytree(repo, tmp_path / "copy"))
    assert [row["state"] for row in cli("branch", "list", "--json").json["branches"]] == ["gone"]
    assert cli("branch", "remove", "main").code == 0
    assert sockets.sessions("tmux") == [session]
