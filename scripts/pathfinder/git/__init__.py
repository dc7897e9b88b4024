"""git, through GitPython as a plain command runner."""

from pathfinder.git.commands import GitError, attempt, head, run

__all__ = ["GitError", "attempt", "head", "run"]
