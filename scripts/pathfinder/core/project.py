"""Where the project, its main checkout and the user's cache are."""

from __future__ import annotations

import os

StrPath = str | os.PathLike[str]
# A git hook exports these, and they would turn every git command to that hook's repository.
GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def root() -> str:
    """Return the project's folder: `$CLAUDE_PROJECT_DIR`, else the git top level, else the working folder."""
    if named := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.realpath(named)
    here = os.getcwd()
    return git_top(here) or here


def git_top(folder: StrPath) -> str | None:
    """Return the nearest folder at or above `folder` that holds `.git`, or None."""
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder


def main_checkout(folder: StrPath) -> str:
    """Map a folder in a linked worktree to the same folder in the main checkout. Others stay as they are."""
    folder = os.fspath(folder)
    top = git_top(folder)
    if top is None or not os.path.isfile(marker := os.path.join(top, ".git")):
        return folder
    try:
        worktree_git_folder = os.path.join(top, _read_pointer(marker).removeprefix("gitdir: "))
        common = os.path.realpath(
            os.path.join(worktree_git_folder, _read_pointer(os.path.join(worktree_git_folder, "commondir")))
        )
        pointed_back = os.path.join(
            worktree_git_folder, _read_pointer(os.path.join(worktree_git_folder, "gitdir"))
        )
        # The repository must point back: a `.git` file alone could lead writes to any folder.
        if os.path.basename(common) != ".git" or not os.path.samefile(pointed_back, marker):
            return folder
    except (OSError, ValueError):
        return folder
    return os.path.normpath(os.path.join(os.path.dirname(common), os.path.relpath(folder, top)))


def _read_pointer(path: str) -> str:
    """Read the path in one of the one-line files with which git links a worktree to its repository."""
    with open(path, "rb") as file:
        return os.fsdecode(file.read(8192)).rstrip("\r\n")


def cache_folder() -> str:
    """Return the user's cache folder. The launcher script works out the same path."""
    if named := os.environ.get("PATHFINDER_CACHE"):
        return os.path.abspath(named)
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "pathfinder")


def project_cache(folder: StrPath) -> str:
    """Return a project's own part of the cache, without creating it. A clone can't plant anything there."""
    import zlib  # hashlib costs a hook 5 ms to import

    path = os.fsencode(os.path.realpath(folder))
    return os.path.join(cache_folder(), "projects", f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}")
