"""Running git, and reading what it prints."""

from pathfinder.git.commands import SAFE_GIT, GitError, attempt, head, run
from pathfinder.git.worktrees import Worktree, list_worktrees, parse_worktrees

__all__ = ["SAFE_GIT", "GitError", "Worktree", "attempt", "head", "list_worktrees", "parse_worktrees", "run"]
