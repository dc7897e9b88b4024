"""Add and remove git worktrees, and the folder that holds them."""

import os

from pathfinder.branches.machines.machine import LONG_TIMEOUT
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal
from pathfinder.core.project import git_top

# git-crypt seeks its keys in each worktree's own git folder, which is two below the shared one.
_SHARE_KEYS = 'ln -s ../../git-crypt "$(git rev-parse --git-dir)/git-crypt"'
# Beside a submodule or a nested clone, the folder is in another checkout, which would list it as untracked.
_HIDE_FROM_GIT = """
[ ! -L "$1" ] && cd "$1" && [ ! -e .gitignore ] && [ ! -L .gitignore ] || exit 0
[ "$(git rev-parse --is-inside-work-tree)" != true ] || echo '*' > .gitignore
"""
_REMOVE_IF_UNUSED = """
[ ! -L "$1" ] || exit 0
[ "$(ls -A "$1")" != .gitignore ] || [ "$(cat "$1/.gitignore")" != '*' ] || rm "$1/.gitignore"
rmdir "$1"
"""


def make_worktrees_folder(repository: Repository) -> str:
    """Make the folder for worktrees if it is missing, and return its path with links resolved."""
    machine, folder = repository.machine, repository.worktrees_folder
    real = machine.make_folder(folder)
    if real.code:
        raise Refusal(
            f"Cannot make {folder}{machine.on_remote}: {real.reason}. "
            "Make it yourself, as a folder or a link to one, or use --no-worktree."
        )
    if machine.remote or git_top(folder):
        machine.shell(_HIDE_FROM_GIT, folder)
    return real.out


def add_worktree(repository: Repository, path: str, branch: str) -> None:
    """Check a branch out in a new worktree. If git-crypt is unlocked here, it is unlocked there too."""
    if not repository.machine.exists(f"{repository.common_dir}/git-crypt/keys"):
        repository.git("worktree", "add", "--quiet", "--", path, branch, timeout=LONG_TIMEOUT)
        return
    repository.git("worktree", "add", "--quiet", "--no-checkout", "--", path, branch)
    repository.machine.shell(_SHARE_KEYS, cwd=path)
    repository.git(
        "checkout", "--quiet", "--force", "--no-recurse-submodules", cwd=path, timeout=LONG_TIMEOUT
    )


def remove_worktree(repository: Repository, path: str) -> None:
    """Remove a worktree whatever is in it, and the folder for worktrees if that leaves it unused."""
    try:
        # `prune` is never used: it would also drop worktrees on unmounted disks.
        repository.git("worktree", "remove", "--force", "--force", "--", path, timeout=LONG_TIMEOUT)
    finally:
        if (parent := os.path.dirname(path)).endswith(".worktrees"):
            repository.machine.shell(_REMOVE_IF_UNUSED, parent)
