"""The older `sessions/index.json`: what it knows of each session, and which one was current."""

import os
from pathlib import Path

from pathfinder.compat.pathfinder_v0 import layouts, values
from pathfinder.compat.pathfinder_v0.legacy_session import LegacySession
from pathfinder.core.layout import SESSIONS_FOLDER
from pathfinder.store import Json

_KEPT = "index.original"


def set_aside(home: Path) -> list[str]:
    """Keep the older index under another name, since the next listing writes a new one."""
    if not layouts.has_legacy_index(home):
        return []
    kept = f"{_KEPT}.json"
    copy_number = 1
    while os.path.lexists(home / kept):
        copy_number += 1
        kept = f"{_KEPT}-{copy_number}.json"
    (home / "index.json").rename(home / kept)
    gone = [name for name in _read(home, kept)[0] if not os.path.isdir(home / name)]
    missing = f" It names sessions whose folders are gone: {', '.join(gone[:10])}." if gone else ""
    return [f"The older list of sessions is kept as {SESSIONS_FOLDER}/{kept}.{missing}"]


def read(home: Path) -> tuple[dict[str, Json], str]:
    """Return the entries of every index that was set aside, by folder name, and the current session."""
    entries: dict[str, Json] = {}
    current = ""
    for path in sorted(home.glob(f"{_KEPT}*.json"), key=lambda path: (len(path.name), path.name)):
        file_entries, file_current = _read(home, path.name)
        entries |= file_entries
        current = file_current or current
    return entries, current


def _read(home: Path, name: str) -> tuple[dict[str, Json], str]:
    index = LegacySession(home).read_json(name)
    listed = {
        key: values.as_mapping(entry) for key, entry in values.as_mapping(index.get("sessions")).items()
    }
    folders = {
        key: values.as_text(entry.get("directory")).replace("\\", "/").rstrip("/").rpartition("/")[2] or key
        for key, entry in listed.items()
    }
    current = values.as_text(index.get("current_session"))
    return {folders[key]: entry for key, entry in listed.items()}, folders.get(current, current)
