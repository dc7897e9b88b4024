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
KEYS = ("allow", "contact", "deny", "memory", "multiplexer", "services")
_USER_ONLY_KEYS = ("contact", "multiplexer")


def user_folder() -> str:
    """Return the folder of the user's own settings."""
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "pathfinder")


def of_user() -> dict[str, object]:
    """Read the user's own settings, which are the only ones to trust."""
    return _read(_user_file())


def of_project(root: StrPath) -> dict[str, object]:
    """Read the settings that came with a project."""
    return _read(os.path.join(root, PROJECT_FILE))


def load(root: StrPath) -> dict[str, object]:
    """Read both files of settings. Where both have a key, the project's value wins."""
    return of_user() | of_project(root)


def find_ignored_keys(root: StrPath) -> list[str]:
    """Return a sentence for each key in either file that has no effect, with the key that may be meant."""
    import difflib

    sentences = []
    project_file = os.path.join(root, PROJECT_FILE)
    for path in (_user_file(), project_file):
        for key in _read_as_written(path):
            name = key.strip().lower()
            if name not in KEYS:
                nearest = difflib.get_close_matches(name, KEYS, n=1)
                hint = f'Did you mean "{nearest[0]}"?' if nearest else f"The keys are {', '.join(KEYS)}."
                sentences.append(f'{path}: the key "{key}" is unknown, so it is ignored. {hint}')
            elif name in _USER_ONLY_KEYS and path == project_file:
                sentences.append(f'{path}: "{key}" is ignored in a project. Put it in {_user_file()}.')
    return sentences


def _user_file() -> str:
    return os.path.join(user_folder(), "settings.json")


def _read(path: str) -> dict[str, object]:
    return _with_lower_case_keys(_read_as_written(path), path)


def _with_lower_case_keys(written: dict[str, object], path: str) -> dict[str, object]:
    settings: dict[str, object] = {}
    for key, given in written.items():
        name = key.strip().lower()
        value = _with_lower_case_keys(given, path) if isinstance(given, dict) else given
        if name in settings and settings[name] != value:
            raise Refusal(f'{path}: "{name}" is set twice, once as "{key}". Keep one of the two.')
        settings[name] = value
    return settings


def _read_as_written(path: str) -> dict[str, object]:
    if not os.path.exists(path):
        return {}
    settings = files.parse_json(files.read_text(path).strip() or "{}", path)
    if not isinstance(settings, dict):
        raise Refusal(f'{path}: settings are one JSON object, such as {{"memory": false}}.')
    return settings
