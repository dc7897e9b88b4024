"""An older session's files as a ledger in memory. Nothing is written here."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pathfinder.compat.pathfinder_v0 import markdown_sessions, state_file, values
from pathfinder.compat.pathfinder_v0.draft import ORIGINALS, Draft
from pathfinder.core import clock
from pathfinder.core.strings import clip, is_korean, one_line, slug
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import id_number
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Document, Json
from pathfinder.text.labels import words

DEFAULT_BUDGET = 50
_MOST_ITERATIONS = 10_000
_ID = re.compile(r"research_(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)(?:_([\w-]{0,60}))?")
_STOPS = {"stopped_by_user": "stopped by the user", "budget_exceeded": "its budget was exceeded"}


def convert(project: Path, folder: Path, only: Collection[str] | None, name: str, entry: Json) -> Ledger:
    """`name` is empty for research that had no session folder. `entry` is from the older index."""
    draft = Draft(folder, only)
    markdown_sessions.read(draft)
    state_file.read(draft)
    recorded = (draft.text(".session_id") or "").strip()
    stamps = _stamps(draft)
    times = (entry.get("created_at"), draft.created_at, _time_in(name or recorded))
    created = next(filter(None, map(values.moment, times)), min(stamps))
    question = _question(draft, entry, name)
    name = name or _free_id(project, recorded, created, question)
    draft.agenda.iteration = draft.agenda.iteration or values.count(entry.get("iteration")) or 0
    _settle(draft)
    _note_unread(draft)
    state = _state(draft, question, entry).changed(
        created_at=clock.stamp(created),
        updated_at=clock.stamp(values.moment(entry.get("last_accessed")) or max(stamps)),
    )
    ledger = Ledger(Session(project, name), state, draft.agenda)
    # When each thing was found was not recorded, only that it was known by the last iteration.
    for claim in sorted(draft.claims.values(), key=lambda claim: id_number(claim.id)):
        ledger.put(replace(claim, iteration=draft.agenda.iteration))
    for evidence in sorted(draft.evidence.values(), key=lambda evidence: id_number(evidence.id)):
        note = words(ledger.korean)["older_evidence" if evidence.quotes else "older_no_quote"]
        ledger.put(replace(evidence, iteration=draft.agenda.iteration, note=note))
    return ledger


def _state(draft: Draft, question: str, entry: Json) -> Document:
    agenda = draft.agenda
    # A session's own files were written more often than the index, but not all of them had a status.
    status = (draft.status or values.line(entry, "status")).lower()
    finished = status in state_file.FINISHED
    return catalog.new_state(
        "web",
        question,
        # Nothing is running it now, whatever it says.
        status="completed" if finished else "paused",
        iteration=agenda.iteration,
        budget=max(draft.budget or DEFAULT_BUDGET, agenda.iteration + len(agenda.pending)),
        cost=0.0,
        stop_reason=_STOPS.get(status, "imported from an older session"),
        imported=[words(is_korean(question))["older_opening"], *dict.fromkeys(draft.notes)],
    )


def _question(draft: Draft, entry: Json, name: str) -> str:
    question = draft.question or values.text(entry.get("question"))
    if not one_line(question).strip():
        named = _ID.fullmatch(name)
        question = (named and named[7] and named[7].replace("_", " ").strip()) or "Older research"
        draft.notes.append("No file has the question. Put it in the header of session.md.")
    lines = question.splitlines()
    if len(question) > catalog.MAX_QUESTION or len(lines) > catalog.MAX_QUESTION_LINES:
        question = clip("\n".join(lines[: catalog.MAX_QUESTION_LINES]), catalog.MAX_QUESTION)
        draft.notes.append(f"The question was too long and is cut short. The whole of it is in {ORIGINALS}/.")
    return catalog.tidy_question(question)


def _settle(draft: Draft) -> None:
    agenda = draft.agenda
    if agenda.iteration > _MOST_ITERATIONS:
        draft.notes.append(f"Its count of {agenda.iteration} iterations is not believable, and was redone.")
        agenda.iteration = len(agenda.explored)
    agenda.renewed_at = agenda.iteration
    for position, hole in enumerate(agenda.explored, 1):
        # What a hole yielded was not recorded, and 0 would report it as explored in vain.
        hole.iteration, hole.learned = min(position, agenda.iteration), 1
    for hole in agenda.pending:
        hole.asked = agenda.iteration
    for hole in (*agenda.pending, *agenda.explored):
        if hole.target_claim and hole.target_claim not in draft.claims:
            draft.note("holes.json", f"{hole.id} is aimed at {hole.target_claim}, which is missing.")
            hole.target_claim = ""


def _entries(draft: Draft) -> list[str]:
    return sorted(name for name in os.listdir(draft.folder) if draft.has(name))


def _note_unread(draft: Draft) -> None:
    if unread := [name for name in _entries(draft) if name not in draft.opened and name[0] != "."]:
        draft.notes.append(one_line(f"Kept in {ORIGINALS}/, but not part of the ledger: {', '.join(unread)}"))


def _stamps(draft: Draft) -> list[datetime]:
    paths = [draft.folder / name for name in _entries(draft)] or [draft.folder]
    return [datetime.fromtimestamp(path.lstat().st_mtime, UTC) for path in paths]


def _time_in(name: str) -> str:
    match = _ID.match(name)
    return "{}-{}-{}T{}:{}:{}".format(*match.groups()) if match else ""


def _free_id(project: Path, recorded: str, created: datetime, question: str) -> str:
    made = f"research_{created.astimezone():%Y%m%d_%H%M%S}_{slug(question) or 'question'}"
    wanted = recorded if _ID.fullmatch(recorded) else made
    names = (wanted if n == 1 else f"{wanted}_{n}" for n in count(1))
    return next(name for name in names if not os.path.lexists(catalog.home(project) / name))
