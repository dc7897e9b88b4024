"""Where a session stands, read from its ledger."""

import shlex

from pathfinder import store
from pathfinder.core import layout
from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import progress, steps
from pathfinder.research.cycle.completion import completion
from pathfinder.research.ledger import agenda, load
from pathfinder.research.ledger.models import Hole
from pathfinder.research.reading import unread
from pathfinder.research.report import summary
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def session_status(session: Session) -> Json:
    """Describe a session: its state, counts, pending holes, open gaps and scored claims."""
    meta = session.read().meta
    status_fields = {
        "session": session.id,
        **{key: meta.get(key) for key in ("kind", "question", "status", "stop_reason", "depth")},
        "cost": meta.get("cost", 0),
        "live": catalog.is_live(session.folder),
    }
    if meta["kind"] == "verify":
        status_fields |= _describe_check(session, meta)
    if meta["kind"] != "web":
        return status_fields | {"iteration": 0, "pending": 0, "claims": []}
    ledger = load.read_ledger(session)
    return status_fields | {
        "iteration": ledger.agenda.iteration,
        "budget": ledger.budget,
        "steps_recorded": len(ledger.agenda.recorded),
        "pending": len(ledger.agenda.pending),
        "evidence": len(ledger.evidence),
        "parallel": ledger.worker_count,
        "outline": ledger.agenda.outline,
        **{key: ledger.state_list(key) for key in ("sources", "allow", "deny", "struck")},
        "holes": [
            _hole_json(hole) for hole in sorted(ledger.agenda.pending, key=agenda.priority_key(ledger))
        ],
        "gaps": [_hole_json(hole) for hole in ledger.agenda.gaps],
        "in_progress": [step.hole or step.action.value for step in steps.open_steps(ledger) if step.held],
        "claims": [
            {
                "id": scored.claim.id,
                "statement": scored.claim.statement,
                **scored.score.fields(),
                "conditions": scored.conditions,
                "evidence": len(scored.links),
            }
            for scored in ledger.scored_claims().values()
        ],
        "unread": unread.list_unread(ledger),
        "steps_due": steps.due_count(ledger),
        "status_block": summary.status_block(ledger),
        **progress.last_follow_up(ledger),
        **(completion(ledger) if ledger.status == "completed" else {}),
    }


def _describe_check(session: Session, meta: Json) -> Json:
    """Describe the check of a document. Of one that came in a clone, only the reports are left."""
    named = [word for source in meta["sources"] for word in ("--sources", source)]
    fields = {
        "document": meta["document"],
        "report_html": f"{layout.session_folder(session.id)}/report.html",
        "resume": shlex.join(["pathfinder", "verify", meta["document"], *named]),
    }
    from pathfinder.research.document_check import results, state

    try:
        check = state.read_check(session)
    except Refusal as refusal:
        return fields | {"status_block": str(refusal), "unread": []}
    sources = check.findings.sources.values()
    not_read = [{"source": source.address, "reason": source.reason} for source in sources if source.reason]
    return fields | results.summary(check) | {"unread": not_read}


def _hole_json(hole: Hole) -> Json:
    return {"id": hole.id, "type": hole.type, "question": hole.question, "interest": hole.interest}


def read_record(session: Session, record_id: str) -> store.Document:
    """Return the file of one claim or piece of evidence, such as `claim_3` or `ev_7`."""
    ledger = load.read_ledger(session)
    if record_id in ledger.claims:
        return store.load(session.folder / "claims" / f"{record_id}.md")
    if record_id in ledger.evidence:
        return store.load(session.folder / "evidence" / f"{record_id}.md")
    raise Refusal(f"{session.id} has no {record_id}. `pathfinder show {session.id}` lists its claims.")
