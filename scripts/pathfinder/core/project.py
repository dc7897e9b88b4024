"""Where the project, its main checkout and the user's cache are."""

from __future__ import annotations

import os

StrPath = str | os.PathLike[str]
# A git hook exports these, and they would turn every git command to that hook's repository.
GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def root() -> str:
    """`$CLAUDE_PROJECT_DIR`, else the git top level above the working folder, else that folder."""
    if named := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.realpath(named)
    here = os.getcwd()
    return git_top(here) or here


def git_top(folder: StrPath) -> str | None:
    """The nearest folder at or above `folder` that holds `.git`."""
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder


def main_checkout(folder: StrPath) -> str:
    """The same place in the main checkout when `folder` is in a linked worktree, else `folder`."""
    folder = os.fspath(folder)
    top = git_top(folder)
    if top is None or not os.path.isfile(marker := os.path.join(top, ".git")):
        return folder
    try:
        private = os.path.join(top, _pointer(marker).removeprefix("gitdir: "))
        common = os.path.realpath(os.path.join(private, _pointer(os.path.join(private, "commondir"))))
        back = os.path.join(private, _pointer(os.path.join(private, "gitdir")))
        # The repository must point back: a `.git` file alone could lead writes to any folder.
        if os.path.basename(common) != ".git" or not os.path.samefile(back, marker):
            return folder
    except (OSError, ValueError):
        return folder
    return os.path.normpath(os.path.join(os.path.dirname(common), os.path.relpath(folder, top)))


def _pointer(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.read(8192)).rstrip("\r\n")


def cache_folder() -> str:
    """The user's cache. The launcher works out the same path."""
    if named := os.environ.get("PATHFINDER_CACHE"):
        return os.path.abspath(named)
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "pathfinder")


def project_cache(folder: StrPath) -> str:
    """A project's own part of the cache (not created here). A clone can't plant anything in it."""
    import zlib  # hashlib costs a hook 5 ms to import

    path = os.fsencode(os.path.realpath(folder))
    return os.path.join(cache_folder(), "projects", f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}")
