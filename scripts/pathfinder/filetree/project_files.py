"""The files that belong to a project: what git would list, less dependencies and tools' state."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pathfinder import git
from pathfinder.core import memory_folder
from pathfinder.core.files import change_stamp
from pathfinder.core.project import git_top
from pathfinder.filetree.walk import walk_folder

# Never the project's own work, whether or not someone remembered to ignore them.
_SKIPPED_NAMES = frozenset(
    {".git", ".hg", ".svn", ".jj", "node_modules", "bower_components", "site-packages", "__pycache__"}
    | {".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".next", ".nuxt", ".gradle"}
    | {".research", ".deep-work", ".deep-review", ".deep-memory", ".deep-evolve", ".deep-dashboard"}
)
_SESSION_STATE = (".claude/deep-work", ".claude/worktrees/")


def list_files(root: Path) -> list[str]:
    """List every regular file that belongs to the project, sorted. Links are never listed or followed."""
    return list(stamp_files(root))


def stamp_files(root: Path, wanted: Callable[[str], object] = bool) -> dict[str, str]:
    """Map each file of `list_files` for which `wanted` is true to a stamp that changes when the file does."""
    stamps = {}
    prefix = f"{root}/"
    lesson_folders = _lesson_folders(root)
    for path in sorted(_list_paths(root, wanted)):
        if _is_session_state(path, lesson_folders) or not _is_valid_unicode(path):
            continue
        try:
            status = os.lstat(prefix + path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            stamps[path] = change_stamp(status)
    return stamps


def without_tool_state(root: Path, paths: Iterable[str]) -> list[str]:
    """Drop the paths that `list_files` leaves out as dependencies or tools' state. They need not exist."""
    lesson_folders = _lesson_folders(root)
    return [
        path
        for path in paths
        if not _is_session_state(path, lesson_folders) and _SKIPPED_NAMES.isdisjoint(path.split("/"))
    ]


def _lesson_folders(root: Path) -> tuple[str, ...]:
    """Return the folders of Pathfinder's lessons and logs, which are not in a project's own `memory/`."""
    folder = memory_folder.folder(root)
    return tuple(f"{folder}/{kind}/" for kind in memory_folder.TYPES)


def _is_session_state(path: str, lesson_folders: tuple[str, ...]) -> bool:
    if path.startswith(lesson_folders):
        return memory_folder.is_note(path.rpartition("/")[2])
    return path.startswith(_SESSION_STATE)


def _is_valid_unicode(path: str) -> bool:
    """Return whether a name decoded cleanly. One that did not could be neither stored nor cited."""
    return path.isascii() or not any("\ud800" <= character <= "\udfff" for character in path)


def _list_paths(root: Path, wanted: Callable[[str], object] = bool) -> Iterator[str]:
    # git lists nothing when it is missing, or when a repository further up ignores the root itself.
    if git_top(root) and (listing := git.attempt(root, "ls-files", "-zco", "--exclude-standard")):
        return _own_paths(root, list(dict.fromkeys(listing.split("\0")[:-1])), wanted)
    return filter(wanted, walk_folder(root, _SKIPPED_NAMES.__contains__))


def _own_paths(root: Path, listed: list[str], wanted: Callable[[str], object]) -> Iterator[str]:
    """Filter git's list, and replace each submodule, which it lists as one entry, with its files.

    Left out are skipped names, virtual environments, and folders that have become links.
    """
    own_folders = {path.removesuffix("/pyvenv.cfg"): False for path in listed if path.endswith("/pyvenv.cfg")}
    own_folders[""] = True

    def is_own(folder: str) -> bool:
        if folder not in own_folders:
            outer, _, name = folder.rpartition("/")
            is_link = os.path.islink(f"{root}/{folder}")
            own_folders[folder] = name not in _SKIPPED_NAMES and not is_link and is_own(outer)
        return own_folders[folder]

    has_submodules = ".gitmodules" in listed
    if not has_submodules:
        listed = list(filter(wanted, listed))  # Early, so that fewer folders are looked at on disk.
    for path in listed:
        folder, _, name = path.rpartition("/")
        # A nested clone is listed with a closing slash, and is another project.
        if not name or name in _SKIPPED_NAMES or not is_own(folder):
            continue
        if has_submodules and os.path.exists(f"{root}/{path}/.git") and not os.path.islink(f"{root}/{path}"):
            yield from filter(wanted, (f"{path}/{inner}" for inner in _list_paths(root / path)))
        elif not has_submodules or wanted(path):
            yield path
