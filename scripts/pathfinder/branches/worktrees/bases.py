"""A branch's base is the local branch that it was started from, and that it will be merged into.

It is kept in git's settings for the branch, so that it follows a rename and goes when the branch does.
"""

import re

from pathfinder.branches.worktrees.repository import Repository

_SETTING = "pathfinder-base"


class Bases:
    """The local branches of a repository with their tips and bases, at one moment."""

    def __init__(self, repository: Repository) -> None:
        listed = repository.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
        self.tips: dict[str, str] = dict(re.findall(r"([^ \n]+) (\w+)\n", listed))
        settings = repository.try_git("config", "--local", "--get-regexp", rf"^branch\..*\.{_SETTING}$").out
        self.recorded: dict[str, str] = dict(re.findall(rf"branch\.(.+)\.{_SETTING} (.+)", settings))
        main = repository.main.branch
        if repository.main.bare:
            main = repository.try_git("branch", "--show-current").out[:-1]
        self._default = next((name for name in (main, "main", "master") if name in self.tips), None)

    def of_branch(self, branch: str | None) -> str | None:
        """Return the branch's recorded base if that still exists, or else the main checkout's branch."""
        recorded = self.recorded.get(branch or "")
        return recorded if recorded in self.tips else self._default


def remember(repository: Repository, branch: str, revision: str | None) -> None:
    """Record the base of a branch that was started at `revision`, or at HEAD.

    `origin/main` stands for `main`. A tag or a commit names no base.
    """
    options = ("--symbolic-full-name", "--verify", "-q", "--end-of-options", revision or "HEAD")
    ref = repository.try_git("rev-parse", *options, cwd=repository.start_folder).out
    if match := re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)\n", ref):
        set_base(repository, branch, match[1])


def set_base(repository: Repository, branch: str, base: str) -> None:
    """Record that `base` is the base of `branch`."""
    repository.git("config", "--local", f"branch.{branch}.{_SETTING}", base)
