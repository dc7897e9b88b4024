"""The files of a project, and their text."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pathfinder.core.project import GIT_LOCATIONS, git_top
from pathfinder.filetree.gitignore import Rules, is_ignored
from pathfinder.filetree.source_text import read_sources

# Never the project's own work, whether or not someone remembered to ignore them.
_FOREIGN = frozenset(
    {".git", ".hg", ".svn", ".jj", "node_modules", "bower_components", "site-packages", "__pycache__"}
    | {".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".next", ".nuxt", ".gradle"}
    | {".research", ".deep-work", ".deep-review", ".deep-memory", ".deep-evolve", ".deep-dashboard"}
)
_SESSION_STATE = (".claude/deep-work", ".claude/worktrees/", "memory/gotchas/", "memory/learned/")


class Stamp(NamedTuple):
    """Changes whenever the file does: the change time moves even if a tool puts the modified time back."""

    size: int
    changed: int


def source_files(root: Path) -> list[str]:
    """Every regular file that belongs to the project, sorted. Links are never listed or followed."""
    return list(scan(root))


def scan(root: Path, wanted: Callable[[str], object] = bool) -> dict[str, Stamp]:
    """The `source_files` for which `wanted` holds, each with its stamp."""
    stamps = {}
    base = f"{root}/"
    for path in sorted(_listing(root, wanted)):
        # A name that is not valid Unicode could be neither stored nor cited.
        if path.startswith(_SESSION_STATE) or not (path.isascii() or _is_unicode(path)):
            continue
        try:
            status = os.lstat(base + path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            stamps[path] = Stamp(status.st_size, status.st_ctime_ns)
    return stamps


def _is_unicode(path: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in path)


def _listing(root: Path, wanted: Callable[[str], object]) -> Iterator[str]:
    # Nothing is listed when git is missing, or when a repository further up ignores the root itself.
    if git_top(root) and (listed := _git_listing(root)):
        return _own(root, listed, wanted)
    return filter(wanted, _walk(root))


def _git_listing(root: Path) -> list[str]:
    """Not through `pathfinder.git`: importing GitPython would take a third of a warm `locate`."""
    import subprocess

    # core.fsmonitor names a program, and a git hook's variables would point at another repository.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-zco", "--exclude-standard"]
    environment = {name: value for name, value in os.environ.items() if name not in GIT_LOCATIONS}
    try:
        output = subprocess.check_output(
            command,
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=120,
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return list(dict.fromkeys(os.fsdecode(output).split("\0")[:-1]))


def _own(root: Path, listed: list[str], wanted: Callable[[str], object]) -> Iterator[str]:
    """Git's list without foreign folders and folders that became links, and with the submodules' files."""
    is_own = {path.removesuffix("/pyvenv.cfg"): False for path in listed if path.endswith("/pyvenv.cfg")} | {
        "": True
    }
    has_submodules = ".gitmodules" in listed
    for path in listed if has_submodules else filter(wanted, listed):
        folder, _, name = path.rpartition("/")
        if folder not in is_own:
            each = ""
            for part in folder.split("/"):
                outer, each = each, f"{each}/{part}" if each else part
                if each not in is_own:
                    is_own[each] = (
                        is_own[outer] and part not in _FOREIGN and not os.path.islink(f"{root}/{each}")
                    )
        # A nested clone is listed with a closing slash, and is another project.
        if not name or not is_own[folder] or name in _FOREIGN:
            continue
        # A submodule is listed as one entry.
        if has_submodules and os.path.exists(f"{root}/{path}/.git") and not os.path.islink(f"{root}/{path}"):
            yield from filter(wanted, (f"{path}/{inner}" for inner in _listing(root / path, bool)))
        elif not has_submodules or wanted(path):
            yield path


def _walk(root: Path) -> Iterator[str]:
    pending: list[tuple[str, tuple[Rules, ...]]] = [("", ())]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(f"{root}/{folder}")}
        except OSError:
            continue
        if folder and "pyvenv.cfg" in entries:
            continue
        if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
            rules += tuple(Rules(folder, text) for _, text in read_sources(root, [folder + ".gitignore"]))
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in _FOREIGN or (rules and is_ignored(rules, folder + name, is_folder)):
                continue
            if is_folder:
                pending.append((f"{folder}{name}/", rules))
            else:
                yield folder + name
