"""Find and mend the worktrees that lost their link to the repository when the project's folder moved."""

import os

from pathfinder.branches.worktrees.repository import Repository, read_repository

# Prints each folder whose `.git` file points to nothing, but to a name that this repository knows.
_UNLINKED = r"""
common=$1; shift
for path; do
    [ -f "$path/.git" ] && IFS= read -r link < "$path/.git" && cd "$path" || continue
    [ -d "${link#gitdir: }" ] || [ ! -d "$common/worktrees/${link##*/}" ] || printf '%s\0' "$path"
done
"""


def find_unlinked(repository: Repository) -> dict[str, str]:
    """Map the path at which git lists each unlinked worktree to the path where it is.

    A worktree that is not where git lists it is sought in the project's present folder for worktrees.
    """
    linked = repository.worktrees[1:]
    if not linked:
        return {}
    places = {}
    for worktree in linked:
        beside_project = f"{repository.worktrees_folder}/{os.path.basename(worktree.path)}"
        places[worktree.path] = beside_project if worktree.missing else worktree.path
    unlinked = repository.machine.shell(_UNLINKED, repository.common_dir, *places.values()).out.split("\0")
    return {listed: place for listed, place in places.items() if place in unlinked}


def relink(repository: Repository) -> Repository:
    """Link the unlinked worktrees to the repository again, and return it as it then is."""
    unlinked = find_unlinked(repository)
    if not unlinked:
        return repository
    # git reports some mended links as errors, so the outcome is read instead of its exit code.
    repository.try_git("worktree", "repair", *unlinked.values())
    return read_repository(repository.machine, repository.start_folder)
