import os
import subprocess
import sys

import pytest

from pathfinder import git
from pathfinder.core import bundle


@pytest.fixture
def repository(project):
    git.run(project, "init")
    git.run(project, "commit", "--allow-empty", "-m", "First")
    return project


def test_a_git_hooks_variables_do_not_lead_to_its_repository(repository, tmp_path, monkeypatch):
    other = tmp_path / "other"
    other.mkdir()
    git.run(other, "init")
    commit = git.head(repository)
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert git.head(other) is None
    assert git.head(repository) == commit
    assert [worktree.head for worktree in git.list_worktrees(repository)] == [commit]


def test_a_failure_names_the_command(repository):
    with pytest.raises(git.GitError, match="git show failed"):
        git.run(repository, "show", "absent")


def test_a_worktree_may_have_a_line_break_in_its_path(repository, tmp_path):
    linked = tmp_path / "two\nlines"
    git.run(repository, "worktree", "add", "--detach", str(linked))
    listed = [(worktree.path, worktree.branch, worktree.main) for worktree in git.list_worktrees(linked)]
    assert listed == [(str(repository), "main", True), (str(linked), None, False)]


def test_there_are_no_worktrees_outside_a_repository_or_without_git(repository, tmp_path, monkeypatch):
    assert git.list_worktrees(tmp_path / "absent") == []
    monkeypatch.setenv("PATH", str(tmp_path))
    assert git.list_worktrees(repository) == []
    with pytest.raises(git.GitError, match="not installed"):
        git.run(repository, "status")


def test_running_git_does_not_import_gitpython(repository):
    script = "import sys; from pathfinder import git; assert git.head('.'); assert 'git' not in sys.modules"
    environment = {**os.environ, "PYTHONPATH": os.path.dirname(bundle.PACKAGE)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
