"""git, through GitPython as a plain command runner."""

from pathfinder.git.commands import GitError, attempt, files, head, run

__all__ = ["GitError", "attempt", "files", "head", "run"]
