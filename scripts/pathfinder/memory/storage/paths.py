"""Where a project's memory is kept, and whether it is wanted."""

from __future__ import annotations

import os

from pathfinder.core import files, project, settings

TYPES = ("gotchas", "learned")
DEFAULT_FOLDER = "memory"
FALLBACK_FOLDER = os.path.join(".pathfinder", "memory")
LOG = "observations.jsonl"
STATUS_FILE = ".mnemo-status.md"
HOW_TO_STOP = f'To turn it off for this project, put {{"memory": false}} in {settings.PROJECT_FILE}.'

_NOTE_SUFFIXES = (".md", ".markdown", ".txt", ".jsonl")


def folder(root: project.StrPath) -> str:
    """Return this checkout's memory folder, relative to the checkout. It need not exist yet.

    It is `memory/`, unless the project uses that name for something else.
    """
    default = os.path.join(root, DEFAULT_FOLDER)
    if os.path.isdir(os.path.join(root, FALLBACK_FOLDER)):
        return FALLBACK_FOLDER
    if not os.path.lexists(default):
        return DEFAULT_FOLDER
    if not os.path.isdir(default) or (os.path.islink(default) and not files.is_inside(root, DEFAULT_FOLDER)):
        return FALLBACK_FOLDER
    in_use = any(
        os.path.exists(os.path.join(default, kind, name)) for kind in TYPES for name in (LOG, "index.md")
    )
    return FALLBACK_FOLDER if not in_use and _holds_code(default) else DEFAULT_FOLDER


def _holds_code(path: str) -> bool:
    """Return whether a folder holds anything but notes, which makes it the project's own."""
    for _, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if any(not name.startswith(".") and not name.lower().endswith(_NOTE_SUFFIXES) for name in names):
            return True
    return False


def log_folder(root: project.StrPath) -> str:
    """Return the folder of the logs. It is in the main checkout, so they outlive a linked worktree."""
    main = project.main_checkout(root)
    return os.path.join(main, folder(main))


def state_folder(root: project.StrPath) -> str:
    """Return the folder in the user's cache that holds the cursors and indexes of capture."""
    return os.path.join(project.project_cache(project.main_checkout(root)), "memory")


def is_enabled(root: project.StrPath) -> bool:
    """Return False if the settings of the user, this checkout or the main checkout turn memory off."""
    merged = settings.load(project.main_checkout(root)) | settings.of_project(root)
    return str(merged.get("memory", True)).lower() not in ("false", "off", "no", "0")
