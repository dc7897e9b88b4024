"""Reading a ledger from its files."""

from pathlib import Path

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.research.ledger import cache, serialize
from pathfinder.research.ledger.ledger import AGENDA_FILE, ANSWER_FILE, Ledger
from pathfinder.research.ledger.models import id_number
from pathfinder.sessions.catalog import Session


def read_ledger(session: Session) -> Ledger:
    with store.reading(session.folder):
        return read_locked(session)


def read_plan(session: Session) -> Ledger:
    """The state and the agenda alone, with no claims or evidence: enough to open sources, and quick."""
    with store.reading(session.folder):
        return _plan(session)


def _plan(session: Session) -> Ledger:
    state = session.read_locked()
    if state.meta["kind"] != "web":
        raise Refusal(
            f"{session.id} is codebase research: read its research.md, or go on with /deep-research."
        )
    return Ledger(session, state, serialize.read_agenda(session.folder / AGENDA_FILE))


def read_locked(session: Session, *, glance: bool = False) -> Ledger:
    """Every file that can't be read is named at once, and nothing is worked out from the rest."""
    folder, plan = session.folder, _plan(session)
    state, agenda = plan.state, plan.agenda
    claims, problems = cache.read_folder(Path(files.inside(folder, "claims")), "claim", serialize.read_claim)
    evidence, more = cache.read_folder(
        Path(files.inside(folder, "evidence")), "ev", serialize.read_evidence, glance=glance
    )
    if problems or more:
        raise Refusal(*(problems + more)[:20])
    # After a merge in git or an edit by hand the counters may lag, and a new id must never be an old one.
    holes = (*agenda.pending, *agenda.explored, *agenda.gaps, *agenda.dropped)
    taken = [*(hole.id for hole in holes), *list(evidence)[-1:]]
    agenda.next_id = max(agenda.next_id, max(map(id_number, taken), default=0) + 1)
    agenda.next_claim = max(agenda.next_claim, max(map(id_number, list(claims)[-1:]), default=0) + 1)
    path = Path(files.inside(folder, ANSWER_FILE))
    return Ledger(
        session, state, agenda, claims, evidence, store.load(path, "answer") if path.exists() else None
    )
