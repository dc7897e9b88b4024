"""A user's changes to a session, during a run or after it."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pathfinder.core import addresses
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.documents.snapshot import stored_address
from pathfinder.research.answer import citations, standing
from pathfinder.research.cycle import saving, stages, steps
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.binding import EDIT
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Hole
from pathfinder.research.reading import user_sources
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

MAX_QUESTION_LENGTH = 2000
_REOPENED = "reopened, and waiting to be resumed"


@dataclass(frozen=True)
class SteerRequest:
    """The changes that a user asks for. Each field is an option of `pathfinder steer`."""

    add: Sequence[str] = ()
    drop: Sequence[str] = ()
    raise_holes: Sequence[str] = ()
    strike: Sequence[str] = ()
    allow: Sequence[str] = ()
    deny: Sequence[str] = ()
    restore: Sequence[str] = ()
    sources: Sequence[str] = ()
    extend: int = 0
    # Pairs of a claim's id and its right statement.
    correct: Sequence[tuple[str, str]] = ()


def steer_session(session: Session, request: SteerRequest) -> Json:
    """Make all the changes or none. Return a line for each, and the claims whose score changed."""
    if not any(vars(request).values()):
        raise Refusal(
            "Nothing to change was given. "
            "Add, drop or raise a question, correct a claim, strike a source, or extend."
        )
    sources = user_sources.normalize(session.project, request.sources)
    with saving.editing(session) as ledger:
        before = {name: scored.score for name, scored in ledger.scored_claims().items()}
        problems: list[str] = []
        changes = _steer_sources(ledger, request, sources, problems)
        if request.extend:
            start = ledger.agenda.iteration if agenda.stop_reason(ledger) else ledger.budget
            set_budget(ledger, start + request.extend)
            changes.append(f"The session now has {counted(ledger.budget, 'iteration')}")
        changes += _steer_holes(ledger, request, problems)
        changes += _correct_claims(ledger, request.correct, problems)
        if problems:
            raise Refusal(*problems, "Nothing was changed.")
        schedule_raised_holes(ledger)
    if given := [*sources, *addresses.find_all(" ".join(request.add))]:
        user_sources.mark_as_named(session, given)
    rescored = [
        {
            "id": name,
            "was": before[name].strength,
            "strength": scored.score.strength,
            "standing": scored.score.standing,
        }
        for name, scored in ledger.scored_claims().items()
        if name in before and before[name] != scored.score
    ]
    if unsettled := len(list(standing.unsettled_sentences(ledger))):
        changes.append(f"Sentences of the answer that must be audited again: {unsettled}")
    has_work = ledger.status != "completed" or stages.is_unsettled(ledger)
    waiting = has_work and not catalog.is_live(session.folder)
    return {
        "session": session.id,
        "status": ledger.status,
        "changes": changes,
        "claims": rescored,
        "resume": waiting,
    }


def normalize_rules(project: Path, given: Iterable[str]) -> list[str]:
    """Spell domains, addresses and paths as they are kept in the allow, deny and struck lists."""
    spelled = [stored_address(one_line(rule)) for rule in given]
    if not all(spelled):
        raise Refusal("A domain or address is empty. Give one, such as example.org.")
    paths = (project / os.path.expanduser(rule) for rule in spelled)
    return [
        user_sources.address_of(project, path) if os.path.exists(path) else rule
        for rule, path in zip(spelled, paths, strict=True)
    ]


def extend_lists(ledger: Ledger, **lists: Sequence[str]) -> None:
    """Add entries to the session's lists of these names, leaving out any that are there already."""
    ledger.set(
        **{key: list(dict.fromkeys([*ledger.state_list(key), *more])) for key, more in lists.items() if more}
    )


def set_budget(ledger: Ledger, budget: int) -> None:
    """Give the session a new number of iterations, reopen it, and make its open gaps pending again."""
    plan = ledger.agenda
    ledger.set(budget=budget)
    if ledger.is_finished:
        _reopen(ledger)
    plan.renewed_at, plan.spawned_at = plan.iteration, -1
    plan.pending, plan.gaps = plan.pending + plan.gaps, []
    for hole in plan.pending:
        hole.asked = max(hole.asked, plan.iteration - agenda.AGING_ITERATIONS + 1)


def _reopen(ledger: Ledger) -> None:
    """Make a finished research wait to be resumed: now, or once its follow-up question is answered."""
    if ledger.depth:
        ledger.audit.reviewed, ledger.audit.mends = False, 0
        ledger.audit.earlier_answer = ledger.answer_text
    if follow_up := ledger.audit.open_follow_up:
        follow_up.resume_status, follow_up.resume_reason = "paused", _REOPENED
    else:
        ledger.set(status="paused", stop_reason=_REOPENED)


def schedule_raised_holes(ledger: Ledger) -> None:
    """See that every raised hole gets an iteration, even if the session was over."""
    leased = steps.leased_holes(ledger)
    due = sum(hole.raised or hole.id in leased for hole in ledger.agenda.pending)
    over = ledger.is_finished or agenda.stop_reason(ledger)
    if any(hole.raised for hole in ledger.agenda.pending) and (over or due > ledger.iterations_left):
        set_budget(ledger, ledger.agenda.iteration + due)
    if not ledger.is_finished:
        agenda.rebalance(ledger, leased)


def _steer_sources(
    ledger: Ledger, request: SteerRequest, sources: list[str], problems: list[str]
) -> list[str]:
    def to_rules(given: Sequence[str]) -> list[str]:
        named = (ledger.evidence[name].source if name in ledger.evidence else name for name in given)
        return normalize_rules(ledger.session.project, named)

    struck = to_rules(request.strike)
    problems += [f"There is no evidence {rule}." for rule in struck if re.fullmatch(r"ev_\d+", rule)]
    extend_lists(
        ledger, struck=struck, allow=to_rules(request.allow), deny=to_rules(request.deny), sources=sources
    )
    for rule in to_rules(request.restore):
        holding = [key for key in ("struck", "allow", "deny") if rule in ledger.state_list(key)]
        ledger.set(**{key: [kept for kept in ledger.state_list(key) if kept != rule] for key in holding})
        if not holding:
            problems.append(f"{rule} is not struck, allowed or denied. `pathfinder show` lists them.")
    verbs = {
        "Struck": struck,
        "Allowed": request.allow,
        "Denied": request.deny,
        "Restored": request.restore,
        "Added": sources,
    }
    changes = [f"{verb} {name}" for verb, names in verbs.items() for name in names]
    if struck:
        count = sum(map(ledger.is_struck, ledger.evidence.values()))
        changes.append(f"Pieces of evidence from struck sources: {count}")
    return changes


def _steer_holes(ledger: Ledger, request: SteerRequest, problems: list[str]) -> list[str]:
    plan = ledger.agenda
    changes = []
    for name in request.drop:
        if hole := _remove_hole(ledger, name, problems):
            plan.dropped.append(hole)
            plan.spawned_at = -1
            changes.append(f"Dropped {hole.id}")
    for name in request.raise_holes:
        if hole := _remove_hole(ledger, name, problems):
            hole.raised = True
            plan.pending.append(hole)
            changes.append(f"Raised {hole.id}: it is explored next")
    for question in request.add:
        if 0 < len(one_line(question)) <= MAX_QUESTION_LENGTH:
            hole = ledger.add_hole("explore", question, interest="high", by="user", raised=True)
            changes.append(f"Added {hole.id}: it is explored next")
        else:
            problems.append(f"A question to add has 1 to {MAX_QUESTION_LENGTH:,} characters.")
    return changes


def _correct_claims(ledger: Ledger, corrections: Sequence[tuple[str, str]], problems: list[str]) -> list[str]:
    """Give claims the user's statements. Their evidence has no weight until it is audited against those."""
    changes = []
    for name, words in corrections:
        statement = one_line(words)
        try:
            claim = ledger.claims[ledger.resolve_one(f"claim_{name}" if name.isdigit() else name, statement)]
        except Refusal as refusal:
            problems += refusal.problems
            continue
        if not 0 < len(statement) <= MAX_QUESTION_LENGTH:
            problems.append(f"The statement for {claim.id} has 1 to {MAX_QUESTION_LENGTH:,} characters.")
        elif statement == claim.statement:
            problems.append(f"{claim.id} already says that.")
        else:
            entry = {"iteration": ledger.agenda.iteration, "change": EDIT, "was": claim.statement}
            ledger.put(replace(claim, statement=statement, history=(*claim.history, entry)))
            changes.append(f"Corrected {claim.id}: its evidence will be audited against the new statement")
            if ledger.depth and claim.id in citations.current_claims(ledger, ledger.answer_text):
                ledger.audit.notes.append(
                    f'The user corrected {claim.id}, which said "{claim.statement}". Bring the answer into '
                    "line. If its quotations don't bear the correction out, `read` for one that does, or "
                    "give it as the user's word beside what the sources say."
                )
    return changes


def _remove_hole(ledger: Ledger, name: str, problems: list[str]) -> Hole | None:
    """Take a hole out of the pending holes or the open gaps, and return it."""
    for holes in (ledger.agenda.pending, ledger.agenda.gaps):
        for hole in holes:
            if name in (hole.id, hole.id.removeprefix("hole_")):
                holes.remove(hole)
                return hole
    problems.append(
        f'"{clip(name, 60)}" is not a pending hole or an open gap. `pathfinder status` lists them.'
    )
    return None
