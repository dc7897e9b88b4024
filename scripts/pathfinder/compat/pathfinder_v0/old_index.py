"""The older `sessions/index.json`: what it knows of each session, and which one was current."""

import os
from itertools import count
from pathlib import Path

from pathfinder.compat.pathfinder_v0 import layouts, values
from pathfinder.compat.pathfinder_v0.draft import Draft
from pathfinder.store import Json

_KEPT = "index.original"


def set_aside(home: Path) -> list[str]:
    """Keep the older index under another name, since the next listing writes a new one."""
    if not layouts.has_old_index(home):
        return []
    names = (f"{_KEPT}{f'-{n}' if n > 1 else ''}.json" for n in count(1))
    kept = next(name for name in names if not os.path.lexists(home / name))
    (home / "index.json").rename(home / kept)
    gone = [name for name in _read(home, kept)[0] if not os.path.isdir(home / name)]
    missing = f" It names sessions whose folders are gone: {', '.join(gone[:10])}." if gone else ""
    return [f"The older list of sessions is kept as .research/sessions/{kept}.{missing}"]


def read(home: Path) -> tuple[dict[str, Json], str]:
    """Entries by folder name, and the current session's. A session that failed once still finds its own."""
    entries: dict[str, Json] = {}
    current = ""
    for path in sorted(home.glob(f"{_KEPT}*.json"), key=lambda path: (len(path.name), path.name)):
        found, named = _read(home, path.name)
        entries, current = entries | found, named or current
    return entries, current


def _read(home: Path, name: str) -> tuple[dict[str, Json], str]:
    index = Draft(home).json(name)
    listed = {key: values.fields(entry) for key, entry in values.fields(index.get("sessions")).items()}
    folders = {
        key: values.text(entry.get("directory")).replace("\\", "/").rstrip("/").rpartition("/")[2] or key
        for key, entry in listed.items()
    }
    current = values.text(index.get("current_session"))
    return {folders[key]: entry for key, entry in listed.items()}, folders.get(current, current)
