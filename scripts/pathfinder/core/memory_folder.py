"""Which folder of a project holds Pathfinder's memory."""

from __future__ import annotations

import os

from pathfinder.core import files, project

TYPES = ("gotchas", "learned")
DEFAULT_FOLDER = "memory"
FALLBACK_FOLDER = os.path.join(".pathfinder", "memory")
LOG = "observations.jsonl"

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


def is_note(name: str) -> bool:
    """Return whether a file's name is of a kind that memory writes."""
    return name.startswith(".") or name.lower().endswith(_NOTE_SUFFIXES)


def _holds_code(path: str) -> bool:
    """Return whether a folder holds anything but notes, which makes it the project's own."""
    for _, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if not all(map(is_note, names)):
            return True
    return False
