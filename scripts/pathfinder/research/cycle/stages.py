"""The way of an answer once the exploring is over: write, review, audit and mend, until nothing is due."""

from enum import Enum, auto

from pathfinder.research.answer import sentences, standing
from pathfinder.research.answer.sentences import Sentence
from pathfinder.research.cycle import entailment
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.depth import DEFAULT_DEPTH, DEPTHS
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.scoring import CLAIM_EDITED


class Stage(Enum):
    """What a session with a depth, or a follow-up question, needs next."""

    EXPLORE = auto()
    # Evidence is held against a claim that a person has changed.
    AUDIT_EVIDENCE = auto()
    WRITE = auto()
    REVIEW = auto()
    AUDIT = auto()
    MEND = auto()
    FINISHED = auto()


def audits_sentences(ledger: Ledger) -> bool:
    """Tell whether the work in hand goes through these stages, and not those of a session with no depth."""
    return ledger.depth is not None or ledger.audit.open_follow_up is not None


def current_stage(ledger: Ledger) -> Stage:
    """Work out the stage from the ledger alone, so that a run stopped at any step resumes there."""
    if follow_up := ledger.audit.open_follow_up:
        return _audit_stage(ledger) if follow_up.answer else Stage.WRITE
    if agenda.is_exploring(ledger):
        return Stage.EXPLORE
    if any(entailment.unaudited(ledger)):
        return Stage.AUDIT_EVIDENCE
    if not ledger.answer or ledger.answer.meta["iteration"] < ledger.agenda.iteration or ledger.audit.notes:
        return Stage.WRITE
    if ledger.awaits_review:
        return Stage.REVIEW
    return _audit_stage(ledger)


def is_unsettled(ledger: Ledger) -> bool:
    """Tell whether an edit, a strike, a refresh or a merge has left a session something to audit or write."""
    links = sentences.links_of(ledger, ledger.scored_claims())
    if any(link.discounted == CLAIM_EDITED for link in links):
        return True
    if not ledger.answer:
        return False
    if ledger.answer.meta["iteration"] < ledger.agenda.iteration:
        return True
    if ledger.depth is None:
        return bool(standing.changed_citations(ledger))
    return bool(
        ledger.audit.notes or sentences.awaiting_audit(sentences.judged_sentences(ledger, ledger.answer_text))
    )


def draft_text(ledger: Ledger) -> str:
    """Return the answer that is being worked on: the open follow-up's, or else the session's."""
    if follow_up := ledger.audit.open_follow_up:
        return follow_up.answer
    return ledger.answer_text


def draft_sentences(ledger: Ledger) -> list[Sentence]:
    """Return the sentences of the answer that is being worked on."""
    return sentences.judged_sentences(ledger, draft_text(ledger))


def max_mends(ledger: Ledger) -> int:
    """Return how often failed sentences may go back to the writer."""
    return (ledger.depth or DEPTHS[DEFAULT_DEPTH]).max_mends


def advance(ledger: Ledger) -> None:
    """After a step, end the follow-up or complete the session if nothing more is due."""
    if current_stage(ledger) is not Stage.FINISHED:
        return
    if follow_up := ledger.audit.open_follow_up:
        follow_up.finished = True
        ledger.audit.mends = 0
        ledger.set(status=follow_up.resume_status, stop_reason=follow_up.resume_reason or None)
    else:
        complete(ledger, agenda.stop_reason(ledger))


def complete(ledger: Ledger, stop_reason: str) -> None:
    """Mark the session as completed. Holes that are still pending become open gaps."""
    ledger.set(status="completed", stop_reason=stop_reason)
    ledger.agenda.gaps += ledger.agenda.pending
    ledger.agenda.pending = []


def _audit_stage(ledger: Ledger) -> Stage:
    judged = draft_sentences(ledger)
    if sentences.awaiting_audit(judged):
        return Stage.AUDIT
    if ledger.audit.mends < max_mends(ledger) and any(sentence.needs_mending for sentence in judged):
        return Stage.MEND
    return Stage.FINISHED
