"""Find the commits that would be lost if a worktree or a branch were deleted."""

import os
from itertools import pairwise

from pathfinder.branches.machines.machine import LONG_TIMEOUT
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal

# A rebase or a merge that is under way keeps the changes that it set aside in no ref.
_AUTOSTASHES = "cat rebase-merge/autostash rebase-apply/autostash MERGE_AUTOSTASH 2>/dev/null || :"
_GITDIR_FILES = r"""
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


def surviving_refs(without_branch: str | None = None) -> list[str]:
    """Return git's options that select every branch, tag and remote branch but `without_branch`."""
    excluded = [f"--exclude={without_branch}"] if without_branch else []
    return [*excluded, "--branches", "--tags", "--remotes"]


def unreferenced(repository: Repository, tips: list[str], without_branch: str | None = None) -> list[str]:
    """List the commits reachable from `tips` but from none of the `surviving_refs`."""
    return _log(repository, repository.common_dir, *tips, "--not", *surviving_refs(without_branch))


def of_worktree(repository: Repository, path: str) -> list[str]:
    """List the commits that only the worktree at `path`, or its submodules, refer to.

    Only git's folder is read, because it outlives a deleted worktree and a deinitialised submodule.
    """
    folder = _git_folder(repository, path)
    tips, _ = _tips_and_reflog(repository, folder)
    own = unreferenced(repository, tips) if tips else []
    return own + of_clones(repository, f"{folder}/modules")


def of_clones(repository: Repository, folder: str, name: str = "") -> list[str]:
    """List the unpushed commits of every submodule clone under `folder`.

    A worktree has its own clone of each submodule, so even the branches and tags there are lost with it.
    """
    result = repository.machine.shell(_CLONES, folder, timeout=LONG_TIMEOUT)
    if result.code:
        raise Refusal(f"Could not look through {folder}: {result.reason}. Fix that, or use --force.")
    commits = []
    for clone in sorted(os.path.dirname(objects) for objects in result.out.split("\0") if objects):
        label = (name + clone.removeprefix(folder).replace("/modules/", "/")).strip("/")
        commits += [f"{commit} (in {label})" for commit in _unpushed(repository, clone)]
    return commits


def abandoned_commits(reflog: list[str]) -> list[str]:
    """Find the commits that were made on a detached HEAD and then left by a checkout.

    Each entry of `reflog` reads `ID ACTION`, and the newest comes first.
    """
    commits = []
    for newer, older in pairwise(reflog):
        commit = _created_commit(older)
        if commit and f" checkout: moving from {commit} to " in newer:
            commits.append(commit)
    return commits


def _created_commit(entry: str) -> str | None:
    """Return the commit that a reflog entry created, or None if HEAD only moved to it."""
    commit, _, action = entry.partition(" ")
    return commit if action and not action.startswith(("checkout", "reset", "clone")) else None


def _unpushed(repository: Repository, clone: str) -> list[str]:
    """List a clone's commits that no git remote has.

    A tag is taken to have been fetched, unless the reflog shows that its commit was made in this clone.
    """
    tips, reflog = _tips_and_reflog(repository, clone)
    commits = _log(repository, clone, "--all", *tips, "--not", "--remotes", "--tags")
    tagged = repository.git(*_THIS_FOLDER, "rev-list", "--tags", "--not", "--remotes", cwd=clone).split()
    created = sorted(set(tagged).intersection(map(_created_commit, reflog)))
    if created:
        commits += _log(repository, clone, "--no-walk", *created)
    return commits


def _git_folder(repository: Repository, path: str) -> str:
    """Return the worktree's own folder under `.git/worktrees`."""
    listed = repository.machine.shell(_GITDIR_FILES, cwd=repository.common_dir).out.split("\0")
    for name, gitdir in zip(listed[::2], listed[1::2], strict=False):
        folder = f"{repository.common_dir}/{name}"
        if os.path.normpath(os.path.join(folder, gitdir, "..")) == os.path.normpath(path):
            return folder
    raise Refusal(f"git's record of {path} cannot be found. Run `git worktree repair`, or use --force.")


def _tips_and_reflog(repository: Repository, folder: str) -> tuple[list[str], list[str]]:
    """Return the commits that a git folder refers to outside branches and tags, and HEAD's reflog."""
    # Empty on a branch that has no commit yet.
    head = repository.try_git(*_THIS_FOLDER, "rev-parse", "-q", "--verify", "HEAD^{commit}", cwd=folder).out
    reflog = _log(repository, folder, "--walk-reflogs", "HEAD", log_format="%H %gs") if head else []
    refs = repository.git(
        *_THIS_FOLDER, "for-each-ref", "--format=%(objectname)", "refs/worktree", cwd=folder
    )
    autostashes = repository.machine.shell(_AUTOSTASHES, cwd=folder).out
    return [*f"{refs} {autostashes} {head}".split(), *abandoned_commits(reflog)], reflog


def _log(repository: Repository, folder: str, *revisions: str, log_format: str = "%h %s") -> list[str]:
    options = ("-z", "--no-show-signature", f"--format={log_format}")
    listed = repository.git(*_THIS_FOLDER, "log", *options, *revisions, "--", cwd=folder)
    return [entry for entry in listed.split("\0") if entry]
