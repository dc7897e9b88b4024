"""Running git in a folder.

GitPython's object model fails on index version 4, SHA-256 repositories and an unborn HEAD, so only its
command runner is used.
"""

import os
from pathlib import Path

from pathfinder.core.errors import Refusal
from pathfinder.core.project import GIT_LOCATIONS


class GitError(Refusal):
    """git is missing, failed or took too long."""


def run(folder: Path, *arguments: str, timeout: float = 120) -> str:
    """git's output, untrimmed. File names that aren't UTF-8 survive as surrogate escapes."""
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # or the import itself fails without git
    from git import Git, GitCommandNotFound

    unset = [word for name in GIT_LOCATIONS if name in os.environ for word in ("-u", name)]
    # core.fsmonitor names a program, and a copied repository brings its own configuration.
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments]
    try:
        status, output, errors = Git().execute(
            ["env", *unset, *command] if unset else command,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            kill_after_timeout=timeout,
            env={"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"},
        )
    except GitCommandNotFound:
        raise GitError("git is not installed. Install it and try again.") from None
    if status:
        raise GitError(f"git {arguments[0]} failed in {folder}: {errors.strip()}")
    return os.fsdecode(output)


def attempt(folder: Path, *arguments: str, timeout: float = 120) -> str | None:
    try:
        return run(folder, *arguments, timeout=timeout)
    except GitError:
        return None


def head(folder: Path) -> str | None:
    """The current commit; None without a repository or a commit."""
    return (attempt(folder, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip() or None
