"""Where a session stands, read from its ledger."""

from pathfinder.research.cycle import briefing, steps
from pathfinder.research.ledger import agenda, load
from pathfinder.research.ledger.models import Hole
from pathfinder.research.report import summary
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def session_status(session: Session) -> Json:
    meta = session.read().meta
    about = {
        "session": session.id,
        **{key: meta.get(key) for key in ("kind", "question", "status", "stop_reason")},
        "cost": meta.get("cost", 0),
        "live": catalog.is_live(session.folder),
    }
    if meta["kind"] != "web":
        return about | {"iteration": 0, "pending": 0, "claims": []}
    ledger = load.read_ledger(session)
    return about | {
        "iteration": ledger.agenda.iteration,
        "budget": ledger.budget,
        "steps_recorded": len(ledger.agenda.recorded),
        "pending": len(ledger.agenda.pending),
        "evidence": len(ledger.evidence),
        **{key: ledger.state_list(key) for key in ("sources", "allow", "deny", "struck")},
        "holes": [_hole(hole) for hole in sorted(ledger.agenda.pending, key=agenda.priority_key(ledger))],
        "gaps": [_hole(hole) for hole in ledger.agenda.gaps],
        "in_progress": [step.hole or step.action for step in steps.open_steps(ledger) if step.held],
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
        "status_block": summary.status_block(ledger),
        **(briefing.completion(ledger) if ledger.status == "completed" else {}),
    }


def _hole(hole: Hole) -> Json:
    return {"id": hole.id, "type": hole.type, "question": hole.question, "interest": hole.interest}
