"""Clues for the lock file of a manifest whose dependencies changed."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import PurePosixPath

from pathfinder.codebase.impact.change import Change, FileEdit
from pathfinder.codebase.impact.clue import Clue
from pathfinder.codebase.project import Project
from pathfinder.filetree.paths import file_name
from pathfinder.languages.manifests import parse_json

_LOCK_FILES = {
    "package.json": ("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"),
    "composer.json": ("composer.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"),
    "Pipfile": ("Pipfile.lock",),
    "Gemfile": ("Gemfile.lock",),
    "go.mod": ("go.sum",),
}
# In a workspace, these share the lock file of a folder above.
_WORKSPACE_MEMBERS = ("package.json", "Cargo.toml", "pyproject.toml")
_DEPENDENCY_KEY = re.compile(r"(?i).*dependencies|dependency-groups|require(-dev)?")
_PIPFILE_KEY = re.compile(r"(dev-)?packages")
_DEPENDENCY_LINE = re.compile(r"(?m)^[ \t]*gem\b[^#\n]*|(?<!\S)\S+ v\d\S*")


def lock_file_clues(project: Project, change: Change) -> Iterator[Clue]:
    """Yield a clue for the nearest lock file of each manifest that asks for other dependencies now."""
    for edit in change.edits:
        name = file_name(edit.path)
        if name not in _LOCK_FILES or not _changes_dependencies(edit):
            continue
        folders = list(PurePosixPath(edit.path).parents)
        for folder in folders if name in _WORKSPACE_MEMBERS else folders[:1]:
            locks = project.files.intersection(str(folder / lock) for lock in _LOCK_FILES[name])
            for lock in locks:
                yield Clue(lock, "lock_file", 1.0, f"locks the dependencies of {edit.path}, which changed")
            if locks:
                break


def _changes_dependencies(edit: FileEdit) -> bool:
    """Tell whether a manifest lists other dependencies than before. One that can't be read may do so."""
    try:
        return _dependencies(edit.path, edit.old) != _dependencies(edit.path, edit.new)
    except (ValueError, RecursionError):
        return True


def _dependencies(path: str, text: str) -> object:
    if path.endswith(".json"):
        return _entries(parse_json(text or "{}"), _DEPENDENCY_KEY)
    if path.endswith(".toml"):
        return _entries(tomllib.loads(text), _DEPENDENCY_KEY)
    if path.endswith("Pipfile"):
        return _entries(tomllib.loads(text), _PIPFILE_KEY)
    return {"".join(line.replace("'", '"').split()) for line in _DEPENDENCY_LINE.findall(text)}


def _entries(table: object, wanted: re.Pattern[str]) -> dict[str, object]:
    """Keep the entries of a table, at any depth, whose keys are wanted."""
    if not isinstance(table, dict):
        return {}
    kept = {key: value if wanted.fullmatch(key) else _entries(value, wanted) for key, value in table.items()}
    return {key: value for key, value in kept.items() if value}
