"""The list of sessions. `sessions/index.json` only spares reading the ones that haven't changed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from pathfinder.core import files
from pathfinder.core.errors import Refusal, explain
from pathfinder.search.ranking import rank
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import STATE_FILE, Session
from pathfinder.store import FORMAT, Json

_RECENT, _SIMILAR = 10, 5
_BLANK: Json = {
    "kind": "web",
    "question": "",
    "status": "unreadable",
    "iteration": 0,
    "budget": 0,
    "created_at": "",
    "updated_at": "",
}


def listing(project: Path) -> list[Json]:
    """A row for each session, latest work first. One that can't be read has `problem`."""
    path = catalog.home(project) / "index.json"
    cached = _cached(path)
    rows = {
        name: _row(Session(project, name), path.parent, cached.get(name)) for name in catalog.ids(project)
    }
    if rows != cached and (rows or path.exists()):
        with suppress(OSError):  # a read-only project can still be listed
            files.replace(
                path, json.dumps({"format": FORMAT, "sessions": rows}, ensure_ascii=False, indent=1)
            )
    current = catalog.current(project)
    shown = [
        {"id": name, **{key: row[key] for key in row if key != "seen"}, "current": name == current}
        for name, row in rows.items()
    ]
    return sorted(shown, key=lambda row: (row["updated_at"], row["id"]), reverse=True)


def find_web(project: Path, wanted: str | None) -> Session:
    """`catalog.find`, except that the default passes over codebase research to the latest other session."""
    session = catalog.find(project, wanted)
    if wanted is None and session.read().meta["kind"] != "web":
        return next(
            (Session(project, row["id"]) for row in listing(project) if row["kind"] == "web"), session
        )
    return session


def candidates(project: Path, question: str) -> list[Json]:
    """Earlier web sessions that may be about `question`: those that share its words, then recent ones."""
    rows = [row for row in listing(project) if row["kind"] == "web" and "problem" not in row]
    similar = [rows[position] for position in rank(question, [row["question"] for row in rows], _SIMILAR)]
    return similar + [row for row in rows[:_RECENT] if row not in similar]


def _cached(path: Path) -> Json:
    try:
        found = files.read_json(path)
    except (OSError, Refusal):
        return {}
    rows = found.get("sessions") if isinstance(found, dict) else None
    return rows if isinstance(rows, dict) else {}


def _row(session: Session, home: Path, cached: object) -> Json:
    try:
        folder = home / session.id
        status = (folder / STATE_FILE).stat()
        seen = [status.st_ino, status.st_ctime_ns, status.st_size]
        if _is_whole(cached) and cached["seen"] == seen and not (folder / ".saving").exists():
            return cached
        meta = session.read().meta
    except (OSError, Refusal) as error:
        return {**_BLANK, "problem": explain(error)[0]}
    return {**{key: meta.get(key, blank) for key, blank in _BLANK.items()}, "seen": seen}


def _is_whole(row: object) -> TypeGuard[Json]:
    return (
        isinstance(row, dict)
        and "seen" in row
        and all(type(row.get(k)) is type(v) for k, v in _BLANK.items())
    )
