"""Where a project's memory is kept, and whether it is wanted."""

from __future__ import annotations

import os

from pathfinder.core import memory_folder, project, settings

TYPES = memory_folder.TYPES
DEFAULT_FOLDER = memory_folder.DEFAULT_FOLDER
LOG = memory_folder.LOG
STATUS_FILE = ".mnemo-status.md"
HOW_TO_STOP = f'To turn it off for this project, put {{"memory": false}} in {settings.PROJECT_FILE}.'

folder = memory_folder.folder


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
