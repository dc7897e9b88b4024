"""The sides of a merge, rebase or cherry-pick, as git holds them. Paths are relative to the given folder."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pathfinder.git.commands import attempt, run

# The id of each regular file's contents, by its path.
Tree = dict[str, str]
_REGULAR_FILE = "100"


class MergeTrees(NamedTuple):
    """The files under one path in the common ancestor and on each side."""

    base: Tree
    ours: Tree
    theirs: Tree


def unmerged_paths(folder: Path, path: str) -> set[str]:
    """Return the files under `path` that have a conflict which is not yet marked as resolved."""
    return {name for name, stage, _ in _index_entries(folder, path) if stage != "0"}


def trees_in_progress(folder: Path, path: str) -> MergeTrees | None:
    """Return the sides of the merge that is under way, or None if none is."""
    if theirs := _commit(folder, "MERGE_HEAD"):
        return _trees(folder, path, "HEAD", theirs)
    is_rebasing = any(
        (folder / run(folder, "rev-parse", "--git-path", name).rstrip("\n")).exists()
        for name in ("rebase-merge", "rebase-apply")
    )
    if picked := _commit(folder, "REBASE_HEAD" if is_rebasing else "CHERRY_PICK_HEAD"):
        commits = _commit(folder, f"{picked}^"), "HEAD", picked
        return MergeTrees(*(_tree(folder, commit, path) for commit in commits))
    return _trees_from_index(folder, path) if unmerged_paths(folder, path) else None


def trees_of_last_merge(folder: Path, path: str) -> MergeTrees | None:
    """Return the sides of the commit that last changed `path`, if that was a merge and nothing is newer."""
    # Without --full-history, git hides a merge that took one side whole.
    log = attempt(folder, "log", "-1", "--full-history", "--topo-order", "--format=%P", "--", _literal(path))
    parents = (log or "").split()
    if len(parents) != 2 or run(folder, "status", "--porcelain", "--", _literal(path)):
        return None
    return _trees(folder, path, *parents)


@lru_cache(maxsize=4096)
def read_file(folder: Path, path: str, content_id: str) -> bytes:
    """Return a file's contents as a checkout would write them, decrypted if a filter does that."""
    prefix = _prefix(folder)
    return os.fsencode(run(folder, "cat-file", "--filters", f"--path={prefix}{path}", content_id))


def untracked_paths(folder: Path, path: str) -> set[str]:
    """Return the files under `path` that git neither tracks nor ignores."""
    listed = run(folder, "ls-files", "--others", "--exclude-standard", "-z", "--", _literal(path))
    return set(filter(None, listed.split("\0")))


def stage(folder: Path, paths: list[str]) -> None:
    """Put these files in the index as they now are, or take them out if they are gone."""
    for start in range(0, len(paths), 200):
        run(folder, "update-index", "--add", "--remove", "--", *paths[start : start + 200])


@lru_cache(maxsize=8)
def _prefix(folder: Path) -> str:
    return run(folder, "rev-parse", "--show-prefix").rstrip("\n")


def _literal(path: str) -> str:
    return f":(literal){path}"


def _commit(folder: Path, name: str) -> str | None:
    found = attempt(folder, "rev-parse", "--verify", "--quiet", name)
    return found.strip() if found else None


def _trees(folder: Path, path: str, ours: str, theirs: str) -> MergeTrees:
    base = (attempt(folder, "merge-base", ours, theirs) or "").strip()
    return MergeTrees(*(_tree(folder, commit, path) for commit in (base, ours, theirs)))


def _tree(folder: Path, commit: str | None, path: str) -> Tree:
    tree = {}
    listed = run(folder, "ls-tree", "-r", "-z", commit, "--", path) if commit else ""
    for entry in filter(None, listed.split("\0")):
        details, _, name = entry.partition("\t")
        mode, _, content_id = details.split()
        if mode.startswith(_REGULAR_FILE):
            tree[name] = content_id
    return tree


def _index_entries(folder: Path, path: str) -> list[tuple[str, str, str]]:
    """Return the path, stage and content id of each regular file under `path` in the index."""
    entries = []
    for entry in filter(None, run(folder, "ls-files", "--stage", "-z", "--", _literal(path)).split("\0")):
        details, _, name = entry.partition("\t")
        mode, content_id, stage_number = details.split()
        if mode.startswith(_REGULAR_FILE):
            entries.append((name, stage_number, content_id))
    return entries


def _trees_from_index(folder: Path, path: str) -> MergeTrees:
    """Rebuild the sides after `stash pop` or `merge --squash`, which record no other commit.

    A file that merged cleanly is taken as their change to our version.
    """
    ours = _tree(folder, _commit(folder, "HEAD"), path)
    conflicted = unmerged_paths(folder, path)
    base = {name: content_id for name, content_id in ours.items() if name not in conflicted}
    theirs = {}
    for name, stage_number, content_id in _index_entries(folder, path):
        if stage_number == "1":
            base[name] = content_id
        elif stage_number in ("0", "3"):
            theirs[name] = content_id
    return MergeTrees(base, ours, theirs)
