"""Follow-up questions, which are answered from a session's ledger and stored sources under the same audit."""

from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import saving, steps
from pathfinder.research.ledger.audit import FollowUp
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session


def ask(session: Session, question: str) -> None:
    """Make the question the session's next work. One that was left unanswered is replaced."""
    question = catalog.tidy_question(question)
    if catalog.is_live(session.folder):
        raise Refusal(
            f"{session.id} is being run. Ask when it ends, or add the question with `pathfinder steer`."
        )
    with saving.editing(session) as ledger:
        audit = ledger.audit
        status, reason = ledger.status, ledger.state.meta.get("stop_reason") or ""
        if unfinished := audit.open_follow_up:
            if unfinished.question == question:
                return
            status, reason = unfinished.resume_status, unfinished.resume_reason
            audit.follow_ups.remove(unfinished)
        audit.follow_ups.append(FollowUp(question, status, reason))
        audit.mends = 0
        ledger.set(status="running", stop_reason=None)
    steps.forget_steps(session)
