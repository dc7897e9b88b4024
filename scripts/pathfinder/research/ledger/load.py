"""Reading a ledger from its files."""

from pathlib import Path

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.research.ledger import cache, serialize
from pathfinder.research.ledger.audit import AUDIT_FILE, read_audit
from pathfinder.research.ledger.ledger import AGENDA_FILE, ANSWER_FILE, Ledger
from pathfinder.research.ledger.models import Agenda, id_number
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session


def read_ledger(session: Session) -> Ledger:
    """Read a session's whole ledger, waiting for any save that is under way."""
    with store.reading(session.folder):
        return read_locked(session)


def read_without_records(session: Session) -> Ledger:
    """Read only the state and the agenda. That is quick, and enough to open the session's sources."""
    with store.reading(session.folder):
        state = session.read_locked()
        if state.meta["kind"] == "verify":
            return Ledger(session, state, Agenda())
        return _with_agenda(session, state)


def _with_agenda(session: Session, state: store.Document) -> Ledger:
    catalog.require_web(session, state)
    agenda = serialize.read_agenda(session.folder / AGENDA_FILE)
    return Ledger(session, state, agenda, audit=read_audit(Path(files.inside(session.folder, AUDIT_FILE))))


def read_locked(session: Session, *, skip_edit_check: bool = False) -> Ledger:
    """Read the whole ledger while the caller holds the lock. A refusal names the unreadable files.

    `skip_edit_check` saves time by not looking for evidence files that were edited in place.
    """
    folder, header = session.folder, _with_agenda(session, session.read_locked())
    state, agenda = header.state, header.agenda
    claims, problems = cache.read_folder(Path(files.inside(folder, "claims")), "claim", serialize.read_claim)
    evidence, evidence_problems = cache.read_folder(
        Path(files.inside(folder, "evidence")), "ev", serialize.read_evidence, skip_edit_check=skip_edit_check
    )
    if problems or evidence_problems:
        raise Refusal(*(problems + evidence_problems)[:20])
    # After a merge in git or an edit by hand the counters may lag, and a new id must never be an old one.
    holes = (*agenda.pending, *agenda.explored, *agenda.gaps, *agenda.dropped)
    taken = [*(hole.id for hole in holes), *list(evidence)[-1:]]
    agenda.next_id = max(agenda.next_id, max(map(id_number, taken), default=0) + 1)
    agenda.next_claim = max(agenda.next_claim, max(map(id_number, list(claims)[-1:]), default=0) + 1)
    path = Path(files.inside(folder, ANSWER_FILE))
    answer = store.load(path, "answer") if path.exists() else None
    return Ledger(session, state, agenda, claims, evidence, answer, header.audit)
