"""Adding the holes that a step sends to the agenda."""

from collections.abc import Mapping

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import one_line
from pathfinder.research.cycle.finding_recorder import FindingRecorder
from pathfinder.research.cycle.steps import Action
from pathfinder.research.cycle.submission import HoleSubmission, problems_at
from pathfinder.research.ledger.models import normalize_statement
from pathfinder.store import Json


def add(
    recorder: FindingRecorder,
    submitted: Mapping[int, HoleSubmission],
    action: Action,
    problems: list[Problem],
) -> list[Json]:
    """Add the holes and return their ids. One that repeats an explored or dropped hole gets low interest."""
    ledger = recorder.ledger
    closed = {
        (normalize_statement(hole.question), hole.target_claim): hole.id
        for hole in (*ledger.agenda.explored, *ledger.agenda.dropped)
    }
    added: list[Json] = []
    for position, hole in submitted.items():
        if not one_line(hole.question):
            problems.append(Problem("empty", ("holes", position, "question"), "it is empty"))
        try:
            target = _target_claim(recorder, hole)
        except Refusal as refusal:
            problems += problems_at(("holes", position, "target_claim"), refusal.details)
            continue
        repeated = closed.get((normalize_statement(hole.question), target))
        interest = "low" if repeated else hole.interest
        new_hole = ledger.add_hole(hole.type, hole.question, target_claim=target, interest=interest)
        if action is Action.REVIEW:
            new_hole.by = "review"
        elif action in (Action.REPORT, Action.VERIFY):
            # The exploring is over, and must not start again with each draft.
            ledger.agenda.gaps.append(ledger.agenda.pending.pop())
        result = {"id": new_hole.id}
        if repeated:
            result["note"] = f"repeats {repeated}, so it comes last"
        added.append(result)
    return added


def _target_claim(recorder: FindingRecorder, hole: HoleSubmission) -> str:
    if hole.target_claim:
        return recorder.resolve_claim(hole.target_claim, hole.question)
    if hole.type in ("verify", "trace"):
        raise Refusal(Problem("required", (), f"a {hole.type} hole needs it"))
    return ""
