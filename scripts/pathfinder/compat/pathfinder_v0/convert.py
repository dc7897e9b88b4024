"""An older session's files as a ledger in memory. Nothing is written here."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pathfinder.compat.pathfinder_v0 import markdown_sessions, state_file, values
from pathfinder.compat.pathfinder_v0.legacy_session import ORIGINALS, LegacySession
from pathfinder.core import clock
from pathfinder.core.strings import clip, one_line, slug
from pathfinder.research.api import Ledger, id_number
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Document, Json
from pathfinder.text.labels import Language, labels

DEFAULT_BUDGET = 50
_MOST_ITERATIONS = 10_000
_ID = re.compile(r"research_(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)(?:_([\w-]{0,60}))?")
_STOP_REASONS = {"stopped_by_user": "stopped by the user", "budget_exceeded": "its budget was exceeded"}


def to_ledger(
    project: Path, folder: Path, only: Collection[str] | None, name: str, index_entry: Json
) -> Ledger:
    """Read the older session in `folder` and return it as a ledger.

    `only` names its files where it shares the folder. `name` is its id, or empty if it had no folder of its
    own. `index_entry` is what the older index knew of it.
    """
    legacy = LegacySession(folder, only)
    markdown_sessions.read(legacy)
    state_file.read(legacy)
    recorded_id = (legacy.read_text(".session_id") or "").strip()
    modified = _modification_times(legacy)
    times = (index_entry.get("created_at"), legacy.created_at, _time_in(name or recorded_id))
    created = next(filter(None, map(values.as_datetime, times)), min(modified))
    question = _question(legacy, index_entry, name)
    name = name or _unused_id(project, recorded_id, created, question)
    legacy.agenda.iteration = legacy.agenda.iteration or values.as_count(index_entry.get("iteration")) or 0
    _complete_agenda(legacy)
    _note_unread(legacy)
    state = _state(legacy, question, index_entry).changed(
        created_at=clock.stamp(created),
        updated_at=clock.stamp(values.as_datetime(index_entry.get("last_accessed")) or max(modified)),
    )
    ledger = Ledger(Session(project, name), state, legacy.agenda)
    # When each thing was found was not recorded, only that it was known by the last iteration.
    for claim in sorted(legacy.claims.values(), key=lambda claim: id_number(claim.id)):
        ledger.put(replace(claim, iteration=legacy.agenda.iteration))
    for evidence in sorted(legacy.evidence.values(), key=lambda evidence: id_number(evidence.id)):
        note = labels(Language.of(question))["older_evidence" if evidence.quotes else "older_no_quote"]
        ledger.put(replace(evidence, iteration=legacy.agenda.iteration, note=note))
    return ledger


def _state(legacy: LegacySession, question: str, index_entry: Json) -> Document:
    agenda = legacy.agenda
    # A session's own files were written more often than the index, but not all of them had a status.
    status = (legacy.status or values.first_text(index_entry, "status")).lower()
    finished = status in state_file.FINISHED
    return catalog.new_state(
        "web",
        question,
        # Nothing is running it now, whatever it says.
        status="completed" if finished else "paused",
        iteration=agenda.iteration,
        budget=max(legacy.budget or DEFAULT_BUDGET, agenda.iteration + len(agenda.pending)),
        cost=0.0,
        stop_reason=_STOP_REASONS.get(status, "imported from an older session"),
        imported=[labels(Language.of(question))["older_opening"], *dict.fromkeys(legacy.notes)],
    )


def _question(legacy: LegacySession, index_entry: Json, name: str) -> str:
    question = legacy.question or values.as_text(index_entry.get("question"))
    if not one_line(question).strip():
        question = _topic_in(name) or "Older research"
        legacy.notes.append("No file has the question. Put it in the header of session.md.")
    lines = question.splitlines()
    if len(question) > catalog.MAX_QUESTION or len(lines) > catalog.MAX_QUESTION_LINES:
        question = clip("\n".join(lines[: catalog.MAX_QUESTION_LINES]), catalog.MAX_QUESTION)
        legacy.notes.append(
            f"The question was too long and is cut short. The whole of it is in {ORIGINALS}/."
        )
    return catalog.tidy_question(question)


def _complete_agenda(legacy: LegacySession) -> None:
    """Fill in the counters that the older formats lacked, and drop targets that are missing."""
    agenda = legacy.agenda
    if agenda.iteration > _MOST_ITERATIONS:
        legacy.notes.append(f"Its count of {agenda.iteration} iterations is not believable, and was redone.")
        agenda.iteration = len(agenda.explored)
    agenda.renewed_at = agenda.iteration
    for position, hole in enumerate(agenda.explored, 1):
        # What a hole yielded was not recorded, and 0 would report it as explored in vain.
        hole.learned = 1
        hole.iteration = min(position, agenda.iteration)
    for hole in agenda.pending:
        hole.asked = agenda.iteration
    for hole in (*agenda.pending, *agenda.explored):
        if hole.target_claim and hole.target_claim not in legacy.claims:
            legacy.note("holes.json", f"{hole.id} is aimed at {hole.target_claim}, which is missing.")
            hole.target_claim = ""


def _entries(legacy: LegacySession) -> list[str]:
    return sorted(name for name in os.listdir(legacy.folder) if legacy.has(name))


def _note_unread(legacy: LegacySession) -> None:
    if unread := [name for name in _entries(legacy) if name not in legacy.opened and name[0] != "."]:
        legacy.notes.append(
            one_line(f"Kept in {ORIGINALS}/, but not part of the ledger: {', '.join(unread)}")
        )


def _modification_times(legacy: LegacySession) -> list[datetime]:
    paths = [legacy.folder / name for name in _entries(legacy)] or [legacy.folder]
    return [datetime.fromtimestamp(path.lstat().st_mtime, UTC) for path in paths]


def _topic_in(name: str) -> str:
    """Return the words at the end of a session id."""
    match = _ID.fullmatch(name)
    if not match or not match[7]:
        return ""
    return match[7].replace("_", " ").strip()


def _time_in(name: str) -> str:
    match = _ID.match(name)
    return "{}-{}-{}T{}:{}:{}".format(*match.groups()) if match else ""


def _unused_id(project: Path, recorded_id: str, created: datetime, question: str) -> str:
    new_id = f"research_{created.astimezone():%Y%m%d_%H%M%S}_{slug(question) or 'question'}"
    wanted = recorded_id if _ID.fullmatch(recorded_id) else new_id
    names = (wanted if n == 1 else f"{wanted}_{n}" for n in count(1))
    return next(name for name in names if not os.path.lexists(catalog.sessions_folder(project) / name))
