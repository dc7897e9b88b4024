"""Pausing a research whose web search does not work, so that this never counts as "nothing found"."""

from pathfinder.research.cycle import saving, stages, steps
from pathfinder.research.ledger import agenda, load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.web_search.outage import find_outage, note_recovery, note_unsearched
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def pause_if_blocked(session: Session) -> str:
    """Pause the session if it has holes to explore, no named source and no search. Return the reason."""
    outage = find_outage(session)
    if outage is None or not outage.is_lasting:
        return ""
    ledger = load.read_ledger(session)
    if ledger.state_list("sources") or not _is_exploring(ledger):
        return ""
    saving.pause(session, outage.stop_reason)
    return outage.stop_reason


def paused_for_search(session: Session) -> str:
    """Return the stop reason if the session is paused, or must now be, for want of search.

    A worker may be about to try again, so a single error pauses nothing here.
    """
    outage = find_outage(session)
    if outage is None:
        return ""
    ledger = load.read_ledger(session)
    if ledger.state.meta.get("stop_reason") == outage.stop_reason and _is_exploring(ledger):
        return outage.stop_reason
    return "" if outage.is_single_error else pause_if_blocked(session)


def hold_back_step(ledger: Ledger, step_id: str, has_findings: bool) -> Json | None:
    """Return the reply to an explore step that found nothing because search did not work, or else None.

    Such a step is not saved: its hole stays pending, and no iteration is spent. A step that may be saved
    despite an outage puts the web on the list of what was not read.
    """
    session = ledger.session
    outage = find_outage(session)
    if outage is None:
        note_recovery(ledger)
        return None
    if has_findings or (outage.is_switched_off and ledger.state_list("sources")):
        if outage.is_lasting:
            note_unsearched(session, outage)
        return None
    reply = {"step": step_id, "saved": False}
    if not outage.is_lasting:
        again = "Search once more, then call `record` again; the step is still yours."
        return reply | {"do": f"Nothing was saved, because {outage.cause}. {again}"}
    saving.pause(session, outage.stop_reason)
    for step in steps.open_steps(ledger):
        if step.id == step_id:
            steps.release_steps(session, step.worker)
    return reply | paused_reply(outage.stop_reason)


def paused_reply(stop_reason: str) -> Json:
    """Return the fields that tell a worker that the session is paused, and what to pass on."""
    return {"status": "paused", "stop_reason": stop_reason, "status_block": f"Paused: {stop_reason}."}


def _is_exploring(ledger: Ledger) -> bool:
    if ledger.status == "completed":
        return False
    if stages.audits_sentences(ledger):
        return stages.current_stage(ledger) is stages.Stage.EXPLORE
    return agenda.is_exploring(ledger)
