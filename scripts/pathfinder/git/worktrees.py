"""The worktrees of a repository."""

import os
from typing import NamedTuple

from pathfinder.core.project import GIT_LOCATIONS, StrPath
from pathfinder.git.commands import TIMEOUT_SECONDS


class Worktree(NamedTuple):
    """One checkout of a repository. `branch` is None when HEAD is detached."""

    path: str
    head: str
    branch: str | None
    main: bool
    bare: bool
    locked: bool
    missing: bool


def parse_worktrees(porcelain: str) -> list[Worktree]:
    """Read the output of `git worktree list --porcelain -z`. The main checkout comes first."""
    worktrees: list[Worktree] = []
    for record in porcelain.split("\0\0"):
        if not record:
            continue
        fields = {}
        for line in record.split("\0"):
            key, _, value = line.partition(" ")
            fields[key] = value
        worktrees.append(
            Worktree(
                path=fields["worktree"],
                head=fields.get("HEAD", ""),
                branch=fields.get("branch", "").removeprefix("refs/heads/") or None,
                main=not worktrees,
                bare="bare" in fields,
                locked="locked" in fields,
                missing="prunable" in fields,
            )
        )
    return worktrees


def list_worktrees(folder: StrPath) -> list[Worktree]:
    """List the worktrees of the repository that holds `folder`. Outside a repository the list is empty.

    GitPython asks git, and knows its version. Its object model is not used, because that fails on index
    version 4, SHA-256 repositories and an unborn HEAD. It is slow to import, so keep this off hot paths.
    """
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # or the import itself fails without git
    from git import CommandError, Git

    repository = Git()
    try:
        has_nul_option = repository.version_info >= (2, 36)
        # GitPython can add variables but not remove them.
        command = ["env"]
        for name in GIT_LOCATIONS:
            command += ["-u", name]
        command += ["git", "-C", os.fspath(folder), "worktree", "list", "--porcelain"]
        if has_nul_option:
            command.append("-z")
        output = repository.execute(
            command,
            with_extended_output=False,
            as_process=False,
            stdout_as_string=False,
            kill_after_timeout=TIMEOUT_SECONDS,
        )
    except CommandError:
        return []
    porcelain = os.fsdecode(output)
    if not has_nul_option:
        porcelain = porcelain.replace("\n", "\0")
    return parse_worktrees(porcelain)
