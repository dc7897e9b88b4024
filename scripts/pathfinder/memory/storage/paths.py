"""Where a project's memory is kept, and whether it is wanted."""

from __future__ import annotations

import os

from pathfinder.core import files, project, settings

TYPES = ("gotchas", "learned")
USUAL = "memory"
SPARE = os.path.join(".pathfinder", "memory")
LOG = "observations.jsonl"
STATUS_FILE = ".mnemo-status.md"
HOW_TO_STOP = f'To turn it off for this project, put {{"memory": false}} in {settings.PROJECT_FILE}.'

_NOTES = (".md", ".markdown", ".txt", ".jsonl")


def folder(root: project.StrPath) -> str:
    """The memory folder of this checkout, relative to it. It need not exist yet."""
    usual = os.path.join(root, USUAL)
    if os.path.isdir(os.path.join(root, SPARE)):
        return SPARE
    if not os.path.lexists(usual):
        return USUAL
    if not os.path.isdir(usual) or (os.path.islink(usual) and not files.is_inside(root, USUAL)):
        return SPARE
    in_use = any(
        os.path.exists(os.path.join(usual, kind, name)) for kind in TYPES for name in (LOG, "index.md")
    )
    return SPARE if not in_use and _holds_code(usual) else USUAL


def _holds_code(path: str) -> bool:
    """Whether a folder holds anything but notes, which makes it the project's own."""
    for _, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if any(not name.startswith(".") and not name.lower().endswith(_NOTES) for name in names):
            return True
    return False


def raw_folder(root: project.StrPath) -> str:
    """Where observations go: in the main checkout, so that they outlive a linked worktree."""
    main = project.main_checkout(root)
    return os.path.join(main, folder(main))


def state_folder(root: project.StrPath) -> str:
    """Cursors and indexes. They are in the user's cache, and all of them can be made again."""
    return os.path.join(project.project_cache(project.main_checkout(root)), "memory")


def is_on(root: project.StrPath) -> bool:
    """False when the user's settings, or those of this checkout or the main one, turn memory off."""
    chosen = settings.load(project.main_checkout(root)) | settings.of_project(root)
    return str(chosen.get("memory", True)).lower() not in ("false", "off", "no", "0")
