"""Settings: the user's own, under the project's `.pathfinder/settings.json`.

A project's file may come from a stranger. Whatever could widen a fetch or name a command must be read
with `of_user`.
"""

from __future__ import annotations

import os

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.project import StrPath

PROJECT_FILE = os.path.join(".pathfinder", "settings.json")


def user_folder() -> str:
    """Return the folder of the user's own settings."""
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "pathfinder")


def of_user() -> dict[str, object]:
    """Read the user's own settings, which are the only ones to trust."""
    return _read(os.path.join(user_folder(), "settings.json"))


def of_project(root: StrPath) -> dict[str, object]:
    """Read the settings that came with a project."""
    return _read(os.path.join(root, PROJECT_FILE))


def load(root: StrPath) -> dict[str, object]:
    """Read both files of settings. Where both have a key, the project's value wins."""
    return of_user() | of_project(root)


def _read(path: str) -> dict[str, object]:
    if not os.path.exists(path):
        return {}
    settings = files.parse_json(files.read_text(path).strip() or "{}", path)
    if not isinstance(settings, dict):
        raise Refusal(f'{path}: settings are one JSON object, such as {{"memory": false}}.')
    return settings
