"""The commits that would be lost with a worktree's own part of the git folder, or with a branch."""

import os
from itertools import pairwise

from pathfinder.branches.machines.machine import SLOW
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal

# A rebase or a merge that is under way keeps the changes that it set aside in no ref.
_AUTOSTASHES = "cat rebase-merge/autostash rebase-apply/autostash MERGE_AUTOSTASH 2>/dev/null || :"
_POINTERS = r"""
for file in worktrees/*/gitdir; do
    [ ! -f "$file" ] || printf '%s\0%s\0' "${file%/gitdir}" "$(cat "$file")"
done
"""
_CLONES = """
[ -d "$1" ] || exit 0
find "$1" -type d -name objects -exec test -f "{}/../config" ";" -prune -print0
"""
# The checkout that a git folder names may be gone, and git would then refuse to look at the folder.
_THIS_FOLDER = ("--git-dir=.", "--work-tree=.")


def holders(without_branch: str | None = None) -> list[str]:
    """git's words for every branch, tag and remote branch, `without_branch` aside."""
    excluded = [f"--exclude={without_branch}"] if without_branch else []
    return [*excluded, "--branches", "--tags", "--remotes"]


def unreferenced(repository: Repository, tips: list[str], without_branch: str | None = None) -> list[str]:
    """The commits behind `tips` that none of the `holders` has."""
    return _log(repository, repository.common, *tips, "--not", *holders(without_branch))


def of_worktree(repository: Repository, path: str) -> list[str]:
    """Read from the git folder alone, which outlives a deleted worktree and a deinitialised submodule."""
    folder = _git_folder(repository, path)
    tips, _ = _tips_and_reflog(repository, folder)
    own = unreferenced(repository, tips) if tips else []
    return own + of_clones(repository, f"{folder}/modules")


def of_clones(repository: Repository, folder: str, name: str = "") -> list[str]:
    """A worktree has its own clone of each submodule, so even the branches and tags there go with it."""
    done = repository.machine.shell(_CLONES, folder, timeout=SLOW)
    if done.code:
        raise Refusal(f"Could not look through {folder}: {done.reason}. Fix that, or use --force.")
    found = []
    for clone in sorted(os.path.dirname(objects) for objects in done.out.split("\0") if objects):
        label = (name + clone.removeprefix(folder).replace("/modules/", "/")).strip("/")
        found += [f"{commit} (in {label})" for commit in _unpushed(repository, clone)]
    return found


def left_behind(reflog: list[str]) -> list[str]:
    """Commits made on a detached HEAD that was then switched away. Entries are `ID ACTION`, newest first."""
    return [
        commit
        for newer, older in pairwise(reflog)
        if (commit := _made(older)) and f" checkout: moving from {commit} to " in newer
    ]


def _made(entry: str) -> str | None:
    """The commit of a reflog's entry, unless HEAD only went to it."""
    commit, _, action = entry.partition(" ")
    return commit if action and not action.startswith(("checkout", "reset", "clone")) else None


def _unpushed(repository: Repository, clone: str) -> list[str]:
    """Most tags were fetched, but one on a commit that was made here exists nowhere else."""
    tips, reflog = _tips_and_reflog(repository, clone)
    found = _log(repository, clone, "--all", *tips, "--not", "--remotes", "--tags")
    tagged = repository.git(*_THIS_FOLDER, "rev-list", "--tags", "--not", "--remotes", cwd=clone).split()
    made = sorted(set(tagged).intersection(map(_made, reflog)))
    return found + (_log(repository, clone, "--no-walk", *made) if made else [])


def _git_folder(repository: Repository, path: str) -> str:
    listed = repository.machine.shell(_POINTERS, cwd=repository.common).out.split("\0")
    for name, pointer in zip(listed[::2], listed[1::2], strict=False):
        folder = f"{repository.common}/{name}"
        if os.path.normpath(os.path.join(folder, pointer, "..")) == os.path.normpath(path):
            return folder
    raise Refusal(f"git's record of {path} cannot be found. Run `git worktree repair`, or use --force.")


def _tips_and_reflog(repository: Repository, folder: str) -> tuple[list[str], list[str]]:
    """What a git folder points to apart from its branches and tags, and where its HEAD has been."""
    # Empty on a branch that has no commit yet.
    head = repository.attempt(*_THIS_FOLDER, "rev-parse", "-q", "--verify", "HEAD^{commit}", cwd=folder).out
    reflog = _log(repository, folder, "--walk-reflogs", "HEAD", shape="%H %gs") if head else []
    refs = repository.git(
        *_THIS_FOLDER, "for-each-ref", "--format=%(objectname)", "refs/worktree", cwd=folder
    )
    autostashes = repository.machine.shell(_AUTOSTASHES, cwd=folder).out
    return [*f"{refs} {autostashes} {head}".split(), *left_behind(reflog)], reflog


def _log(repository: Repository, folder: str, *revisions: str, shape: str = "%h %s") -> list[str]:
    options = ("-z", "--no-show-signature", f"--format={shape}")
    listed = repository.git(*_THIS_FOLDER, "log", *options, *revisions, "--", cwd=folder)
    return [entry for entry in listed.split("\0") if entry]
