"""Answers to follow-up questions, and the statements of checked documents, as parts of a search index."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pathfinder.core.errors import Refusal
from pathfinder.core.files import change_stamp
from pathfinder.core.layout import session_folder
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.research import api as research
from pathfinder.search.index import Entry, Part
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def index_parts(project: Path) -> dict[str, Part]:
    """Return a part of the search index for each session that is audited or is the check of a document."""
    home = catalog.sessions_folder(project)
    parts = {}
    for name in catalog.ids(project):
        for file_name, entries in (("audit.json", _follow_up_entries), ("report.json", _statement_entries)):
            path = os.path.join(home, name, file_name)
            if os.path.isfile(path):
                stamp = change_stamp(os.stat(path))
                parts[f"{name}/{file_name}"] = Part(stamp, partial(entries, Session(project, name)))
    return parts


def follow_up_standing(project: Path, hit: Json) -> str:
    """Say whether every sentence of a follow-up's answer is sound, on its evidence as that is now."""
    try:
        ledger = research.read_ledger(Session(project, hit["session"]))
        follow_up = ledger.audit.follow_ups[int(hit["id"]) - 1]
    except (Refusal, OSError, IndexError):
        return "not checked"
    doubtful = research.doubtful_sentences(ledger, follow_up)
    return f"{counted(len(doubtful), 'sentence')} in doubt" if doubtful else "audited"


def _follow_up_entries(session: Session) -> Iterator[Entry]:
    try:
        follow_ups = research.read_audit(session.folder / "audit.json").follow_ups
    except Refusal:
        return  # `pathfinder check` names the damage
    report = f"{session_folder(session.id)}/report.md"
    for number, follow_up in enumerate(follow_ups, 1):
        if follow_up.finished:
            data = {
                "kind": "follow_up",
                "session": session.id,
                "id": str(number),
                "text": clip(one_line(f"{follow_up.question} {follow_up.answer}"), 700),
                "source": report,
                "sources": [],
                "path": report,
            }
            yield Entry(follow_up.question, follow_up.answer, data)


def _statement_entries(session: Session) -> Iterator[Entry]:
    try:
        meta = session.read().meta
        statements = research.reported_statements(session) if meta["kind"] == "verify" else []
    except Refusal:
        return  # `pathfinder check` names the damage
    for statement in statements:
        if statement["verdict"] == "no_claim":
            continue
        data = {
            "kind": "statement",
            "session": session.id,
            "id": statement["id"],
            "text": clip(statement["text"], 700),
            "standing": statement["verdict"],
            "source": next(iter(statement["sources"]), meta["document"]),
            "sources": statement["sources"],
            "path": f"{session_folder(session.id)}/report.md",
        }
        yield Entry(statement["text"], " ".join([meta["document"], *statement["sources"]]), data)
