"""Which session a conversation is on, and starting, resuming or switching it."""

from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from pathfinder.core import conversation
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.research import lifecycle
from pathfinder.research.cycle import saving, search_pause, steps
from pathfinder.research.ledger.models import normalize_statement
from pathfinder.research.lifecycle import SessionOptions
from pathfinder.research.web_search import outage
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

DEFAULT_ITERATIONS = 12


def find_session(project: Path, conversation_id: str | None, wanted: str | None) -> Session:
    """Find the session whose id holds `wanted`; without it, the conversation's own, or else the current."""
    if wanted is None:
        wanted = _own_session_id(project, conversation_id)
    return index.find_web(project, wanted)


def find_session_by_full_id(project: Path, session_id: str) -> Session:
    """Find a session for a worker, which must give the whole id because its approval is tied to that."""
    session = index.find_web(project, session_id)
    if normalize("NFC", session.id) != normalize("NFC", session_id):
        raise Refusal(f'session: give the whole id. Did you mean "{session.id}"?')
    return session


def similar_sessions(project: Path, question: str) -> list[Json]:
    """List the sessions that may already be about this question, for a model to judge."""
    question = catalog.tidy_question(question)
    matches = []
    for row in index.candidates(project, question):
        match = {key: row[key] for key in ("id", "status", "iteration", "budget", "updated_at")}
        match["question"] = clip(row["question"], 500)
        match["same_words"] = normalize_statement(row["question"]) == normalize_statement(question)
        matches.append(match)
    return matches


def begin_in_conversation(
    project: Path, conversation_id: str | None, question: str, options: SessionOptions
) -> Session:
    """Begin a session, pause the one that the conversation leaves, and put the conversation on the new."""
    session = lifecycle.begin(project, question, options, DEFAULT_ITERATIONS)
    _pause_own_session(project, conversation_id)
    _pin(conversation_id, session)
    _check_search(conversation_id, session)
    return session


def resume_in_conversation(session: Session, conversation_id: str | None, options: SessionOptions) -> None:
    """Resume a session and put the conversation on it. Leases end unless a run is at work on it."""
    if not catalog.is_live(session.folder):
        steps.release_steps(session)
    # Failures that came before this resume must be noted before it, or they would pause it again.
    outage.catch_up_on_searches(session, conversation_id)
    lifecycle.resume(session, options)
    _pin(conversation_id, session)
    _check_search(conversation_id, session)


def switch_conversation(session: Session, conversation_id: str | None) -> None:
    """Make the session both the project's current one and the conversation's."""
    catalog.switch(session)
    _pin(conversation_id, session)


def _pin(conversation_id: str | None, session: Session) -> None:
    conversation.update(conversation_id, session=session.id, pinned=session.id)


def _check_search(conversation_id: str | None, session: Session) -> None:
    """Pause at once if this conversation's settings rule out the search that the session needs."""
    if conversation_id and not catalog.is_live(session.folder):
        outage.check_search_settings(session, in_project=True)
        search_pause.pause_if_blocked(session)


def _own_session_id(project: Path, conversation_id: str | None) -> str | None:
    session_id = conversation.load(conversation_id).get("session")
    if isinstance(session_id, str) and session_id in catalog.ids(project):
        return session_id
    return None


def _pause_own_session(project: Path, conversation_id: str | None) -> None:
    """Pause the conversation's session, unless a run in another terminal is at work on it."""
    session_id = _own_session_id(project, conversation_id)
    if session_id is None:
        return
    session = Session(project, session_id)
    with suppress(Refusal):
        if not catalog.is_live(session.folder) and session.read().meta["kind"] == "web":
            saving.pause(session, "the conversation went on to another question")
