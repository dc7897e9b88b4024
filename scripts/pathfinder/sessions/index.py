"""The list of sessions. `sessions/index.json` only spares reading the ones that haven't changed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from pathfinder.core import conflicts, files
from pathfinder.core.errors import Refusal, explain
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import STATE_FILE, Session
from pathfinder.store import FORMAT, Json

_MAX_RECENT = 10
_MAX_SIMILAR = 5
_DEFAULTS: Json = {
    "kind": "web",
    "question": "",
    "status": "unreadable",
    "iteration": 0,
    "budget": 0,
    "created_at": "",
    "updated_at": "",
}


def listing(project: Path) -> list[Json]:
    """Return a row for each session, latest work first. The row of an unreadable one has `problem`."""
    path = catalog.sessions_folder(project) / "index.json"
    cached = _read_cached_rows(path)
    rows = {
        name: _row(Session(project, name), path.parent, cached.get(name)) for name in catalog.ids(project)
    }
    if rows != cached and (rows or path.exists()):
        with suppress(OSError):  # a read-only project can still be listed
            files.replace(
                path, json.dumps({"format": FORMAT, "sessions": rows}, ensure_ascii=False, indent=1)
            )
    current = catalog.current(project)
    shown = []
    for name, row in rows.items():
        fields = {key: value for key, value in row.items() if key != "seen"}
        shown.append({"id": name, **fields, "current": name == current})
    return sorted(shown, key=lambda row: (row["updated_at"], row["id"]), reverse=True)


def find_web(project: Path, wanted: str | None) -> Session:
    """Find a session as `catalog.find` does, but by default take the latest web one over a code one."""
    session = catalog.find(project, wanted)
    if wanted is None and session.read().meta["kind"] != "web":
        for row in listing(project):
            if row["kind"] == "web":
                return Session(project, row["id"])
    return session


def candidates(project: Path, question: str) -> list[Json]:
    """List earlier web sessions that may be about `question`: those with its words, then recent ones."""
    from pathfinder.search.ranking import rank  # slow to import, and only a new question needs it

    rows = [row for row in listing(project) if row["kind"] == "web" and "problem" not in row]
    similar = [rows[position] for position in rank(question, [row["question"] for row in rows], _MAX_SIMILAR)]
    return similar + [row for row in rows[:_MAX_RECENT] if row not in similar]


def _read_cached_rows(path: Path) -> Json:
    try:
        index = files.read_json(path)
    except (OSError, Refusal):
        return {}
    rows = index.get("sessions") if isinstance(index, dict) else None
    return rows if isinstance(rows, dict) else {}


def _row(session: Session, home: Path, cached: object) -> Json:
    """Return a session's row: the cached one if its state and agenda haven't changed, or else a new one."""
    try:
        folder = home / session.id
        stamp = files.change_stamp((folder / STATE_FILE).stat())
        agenda = folder / "holes.json"
        if agenda.exists():
            stamp += files.change_stamp(agenda.stat())
        if _is_complete_row(cached) and cached["seen"] == stamp and not (folder / ".saving").exists():
            return cached
        meta = session.read().meta
        # Git may have merged `session.md`, or the user may have, while the rest is still in conflict.
        if agenda.exists():
            conflicts.refuse_markers(files.read_bytes(agenda).decode(errors="replace"), agenda)
    except (OSError, Refusal) as error:
        return {**_DEFAULTS, "problem": explain(error)[0]}
    return {**{key: meta.get(key, default) for key, default in _DEFAULTS.items()}, "seen": stamp}


def _is_complete_row(row: object) -> TypeGuard[Json]:
    if not isinstance(row, dict) or "seen" not in row:
        return False
    return all(type(row.get(key)) is type(default) for key, default in _DEFAULTS.items())
