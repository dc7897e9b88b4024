"""Find a research: by id, by the signs that deep-work leaves of its active session, or all of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathfinder import store
from pathfinder.code_research.session import CodeSession
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.sessions import catalog, index

# The single-session file of older deep-work is deep-work.local.md, so its id is "local".
_DEEP_WORK_ID = re.compile(r"[\w-]{1,100}")


def find(project: Path, session_id: str) -> CodeSession:
    """Open a code session by id. An unknown id or a web research is refused."""
    session = find_if_code(project, session_id)
    if session is None:
        raise Refusal(f"{session_id} is a web research. Give a code session, or a task to start a new one.")
    return session


def find_if_code(project: Path, session_id: str) -> CodeSession | None:
    """Open a code session by id, or return None if it is a web research. An unknown id is refused."""
    session_id = session_id.strip()
    if state_file := _state_file(project, session_id):
        meta = store.load(state_file).meta
        if not meta:
            raise Refusal(
                f"{state_file} has no header between `---` lines. Restore it; it was left as it is."
            )
        return CodeSession(project, session_id, state_file, meta, is_own=False)
    if session_id.startswith("s-") or not catalog.ids(project):
        known = ", ".join(ids(project)[:5]) or "none"
        raise Refusal(
            f'There is no session "{session_id}". Code sessions here: {known}. Give a task to start a '
            "new one."
        )
    own = catalog.find(project, session_id)
    meta = own.read().meta
    if meta["kind"] != "code":
        return None
    return CodeSession(project, own.id, own.folder / catalog.STATE_FILE, meta, is_own=True)


def ids(project: Path) -> list[str]:
    """List the ids of our own code sessions, the latest first, and then deep-work's."""
    own = [row["id"] for row in index.listing(project) if row["kind"] == "code"]
    return own + _deep_work_ids(project)


def readable(project: Path) -> Iterator[CodeSession]:
    """Yield each session whose state can be read, for callers that have no way to report the others."""
    for session_id in ids(project):
        with suppress(Refusal, OSError):
            session = find(project, session_id)
            if session.work_dir.is_dir():
                yield session


def with_task(project: Path, task: str) -> CodeSession | None:
    """Return our latest session for exactly this task, ignoring case and spacing, or None."""
    wanted = catalog.tidy_question(task).casefold().split()
    rows = (row for row in index.listing(project) if row["kind"] == "code")
    same = next((row for row in rows if row["question"].casefold().split() == wanted), None)
    return find(project, same["id"]) if same else None


def active(project: Path, last_used: object) -> CodeSession:
    """Choose a session when none is named: the `last_used` one, deep-work's active one, or our latest."""
    known = ids(project)
    for session_id in (last_used, os.environ.get("DEEP_WORK_SESSION_ID"), _pointer(project)):
        if isinstance(session_id, str) and session_id in known:
            return find(project, session_id)
    registered = [find(project, session_id) for session_id in _registered(project) if session_id in known]
    # The registry's own phase is often wrong, so the state files decide.
    researching = [session for session in registered if session.phase == "research"]
    if len(researching) > 1:
        listed = "; ".join(f"{session.id} ({session.task})" for session in researching)
        raise Refusal(f"Several deep-work sessions are in research: {listed}. Name one with --session=ID.")
    if researching:
        return researching[0]
    own = [session_id for session_id in known if session_id.startswith("research_")]
    fallback = [*(["local"] if "local" in known else []), *own, *(session.id for session in registered)]
    if not fallback:
        raise Refusal(
            'There is no session to go on with. Give a task: /pathfinder:deep-research "add coupons"'
        )
    return find(project, fallback[0])


def _state_file(project: Path, session_id: str) -> Path | None:
    if not _DEEP_WORK_ID.fullmatch(session_id):
        return None
    path = project / ".claude" / f"deep-work.{session_id}.md"
    return Path(files.inside(project, path)) if os.path.isfile(path) else None


def _deep_work_ids(project: Path) -> list[str]:
    names = (path.name[len("deep-work.") : -len(".md")] for path in project.glob(".claude/deep-work.*.md"))
    return sorted(filter(_DEEP_WORK_ID.fullmatch, names))


def _pointer(project: Path) -> str | None:
    """Return the id that deep-work has noted as its current session, if any."""
    try:
        return files.read_text(files.inside(project, ".claude/deep-work-current-session"), 4096).strip()
    except (OSError, Refusal):
        return None


def _registered(project: Path) -> list[str]:
    """Return the ids in deep-work's registry of sessions."""
    path = project / ".claude" / "deep-work-sessions.json"
    if not path.exists():
        return []
    try:
        registry = files.read_json(files.inside(project, path))
    except Refusal as refusal:
        raise Refusal(*refusal.problems, "Or name the session with --session=ID.") from None
    sessions = registry.get("sessions") if isinstance(registry, dict) else None
    return list(sessions) if isinstance(sessions, dict) else []
