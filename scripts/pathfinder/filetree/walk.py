"""Walking a folder while obeying its ignore rules, with or without git.

Inside a repository, git says what is ignored. Elsewhere the `.gitignore` files are read directly.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pathfinder import git
from pathfinder.core.errors import Refusal
from pathfinder.filetree import gitignore

# No rule would single out this name, so a rule that ignores it ignores its whole folder.
_PROBE = "any-source-at-all"
_VIRTUAL_ENVIRONMENT_MARKER = "pyvenv.cfg"


class _Ignores(NamedTuple):
    """What is ignored in a folder: the paths that git listed or, without git, the rule files above it."""

    listed_by_git: frozenset[str] | None = None
    rule_files: tuple[gitignore.RuleFile, ...] = ()

    def covers(self, path: str, is_folder: bool) -> bool:
        """Return whether a path, relative to the top of the walk, is ignored."""
        if self.listed_by_git is not None:
            return path in self.listed_by_git
        return gitignore.is_ignored(self.rule_files, path, is_folder)


def walk_folder(
    top: Path,
    skip_name: Callable[[str], bool],
    *,
    named_by_user: bool = False,
    max_entries: int | None = None,
    on_skip: Callable[[str, str], object] | None = None,
) -> Iterator[str]:
    """Yield the relative path of everything under `top` but folders, in no order. No link is followed.

    Left out are ignored paths, virtual environments, and files and folders for whose name `skip_name` is
    true. A folder that is `named_by_user` is read even if its own `.gitignore` ignores all of it.
    `on_skip(path, reason)` hears of what is ignored, and of each folder that can't be opened.
    """
    pending = [("", _Ignores())]
    prefix = f"{top}/"
    entry_count = 0
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = {entry.name: entry for entry in os.scandir(prefix + folder)}
        except OSError as error:
            if folder:
                if on_skip:
                    on_skip(folder, f"The folder can't be opened: {error.strerror}.")
                continue
            raise Refusal(f"{top} can't be read: {error.strerror}. Check its permissions.") from error
        entry_count += len(entries)
        if max_entries is not None and entry_count > max_entries:
            raise Refusal(f"{top} has more than {max_entries:,} entries. Name the folders in it that matter.")
        if folder and _VIRTUAL_ENVIRONMENT_MARKER in entries:
            continue
        if ".git" in entries or (not folder and _is_tracked_folder(top)):
            ignores = _ask_git(top, folder)
        if ".gitignore" in entries and ignores.listed_by_git is None:
            ignores = _add_rule_file(ignores, top, folder, named_by_user)
        has_ignores = any(ignores)
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if skip_name(name):
                continue
            if has_ignores and ignores.covers(folder + name, is_folder):
                if on_skip:
                    on_skip(folder + name, "Git ignores it. Name it as a source to have it read.")
                continue
            if is_folder:
                pending.append((f"{folder}{name}/", ignores))
            else:
                yield folder + name


def is_ignored(top: Path, path: Path) -> bool:
    """Return whether a walk of `top`, named by the user, would ignore the file at the relative `path`."""
    ignores = _Ignores()
    repository = top if _is_tracked_folder(top) else None
    folder = ""
    for depth, name in enumerate(path.parts, 1):
        here = top / folder
        if folder and os.path.lexists(here / _VIRTUAL_ENVIRONMENT_MARKER):
            return True
        if folder and _is_repository(here):
            # Each repository on the way down is asked about its own stretch of the path.
            if repository and _git_ignores(repository, str(here.relative_to(repository))):
                return True
            repository = here
        if repository is None:
            ignores = _add_rule_file(ignores, top, folder, named_by_user=True)
            if ignores.covers(folder + name, is_folder=depth < len(path.parts)):
                return True
        folder += f"{name}/"
    return repository is not None and _git_ignores(repository, str((top / path).relative_to(repository)))


def _add_rule_file(ignores: _Ignores, top: Path, folder: str, named_by_user: bool) -> _Ignores:
    """Add the rules of a folder's `.gitignore`, if it has one, to those that apply above it."""
    rule_file = gitignore.read_rule_file(top, folder)
    if rule_file is None:
        return ignores
    if named_by_user and not folder and rule_file.ignores(_PROBE, is_folder=False):
        return ignores
    return _Ignores(rule_files=(*ignores.rule_files, rule_file))


def _ask_git(top: Path, folder: str) -> _Ignores:
    """Ask git what is ignored under a folder. If git can't say, the rule files will be read."""
    arguments = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listing = git.attempt(top / folder, *arguments)
    if listing is None:
        return _Ignores()
    return _Ignores(frozenset(folder + name.removesuffix("/") for name in listing.split("\0") if name))


def _is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def _is_tracked_folder(folder: Path) -> bool:
    """Return whether a folder is a repository, or lies in one that does not ignore the whole folder."""
    real = folder.resolve()
    if _is_repository(real):
        return True
    return any(map(_is_repository, real.parents)) and not _git_ignores(real, _PROBE, "--no-index")


def _git_ignores(folder: Path, path: str, *options: str) -> bool:
    return git.attempt(folder, "check-ignore", "--quiet", *options, "--", f"./{path}") is not None
