"""Running git in a folder, with nothing slow to import."""

import os

from pathfinder.core.errors import Refusal
from pathfinder.core.project import GIT_LOCATIONS, StrPath

# Looking must not take the index's lock from an agent at work. core.fsmonitor names a program, and a
# copied repository brings its own configuration.
SAFE_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
TIMEOUT_SECONDS = 120


class GitError(Refusal):
    """git is missing, failed or took too long."""


def run(folder: StrPath, *arguments: str, timeout: float = TIMEOUT_SECONDS) -> str:
    """Run git in `folder` and return its output, untrimmed, or raise `GitError`.

    Bytes that aren't UTF-8 survive as surrogate escapes, so `os.fsencode` gives the exact output back.
    """
    from pathfinder.core import process

    environment = {name: value for name, value in os.environ.items() if name not in GIT_LOCATIONS}
    environment["GIT_TERMINAL_PROMPT"] = "0"
    result = process.run([*SAFE_GIT, "-C", folder, *arguments], env=environment, timeout=timeout)
    if result.start_error:
        raise GitError("git is not installed. Install it and try again.")
    if result.timed_out:
        raise GitError(f"git {arguments[0]} did not finish in {timeout:g} s in {folder}. Try again.")
    if result.code:
        raise GitError(f"git {arguments[0]} failed in {folder}: {result.error_output.strip()}")
    return os.fsdecode(result.stdout)


def attempt(folder: StrPath, *arguments: str, timeout: float = TIMEOUT_SECONDS) -> str | None:
    """Run git as `run` does, but return None when it fails."""
    try:
        return run(folder, *arguments, timeout=timeout)
    except GitError:
        return None


def head(folder: StrPath) -> str | None:
    """Return the id of the current commit, or None when there is no repository or no commit yet."""
    output = attempt(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    return output.strip() if output else None
