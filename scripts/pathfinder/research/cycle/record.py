"""`record`: check all that a step sends, then save all of it or none of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.research.cycle import (
    briefing,
    entailment,
    findings,
    holes,
    revisions,
    saving,
    steps,
    submission,
)
from pathfinder.research.cycle.finding_recorder import FindingRecorder
from pathfinder.research.cycle.steps import Action, Step
from pathfinder.research.cycle.submission import Submission, Verdict, problems_at
from pathfinder.research.ledger import agenda, load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Evidence
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.research.report import checks, summary, view
from pathfinder.sessions.catalog import Session
from pathfinder.store import FORMAT, Document, Json
from pathfinder.text.labels import Language, labels
from pathfinder.text.truncate import fit

_UNQUOTED = "{} is not in the quotation. Reword the claim, or add a quotation that has it, or it is flagged."
_NO_ITERATION_LEFT = "no iteration is left for it, so the report lists it as not explored"


class _AlreadyRecordedError(Exception):
    pass


@dataclass
class _Recording:
    """A step that is being applied to a ledger in memory, and the problems found so far."""

    ledger: Ledger
    step: Step
    submitted: Submission
    # Each finding's evidence by position, or None if it is skipped. A finding with a problem is absent.
    evidence: dict[int, Evidence | None]
    problems: list[Problem]
    recorder: FindingRecorder
    reply: Json = field(default_factory=dict)


def record_step(session: Session, arguments: Json, malformed: Sequence[Problem] = ()) -> Json:
    """Check the result of a step and save it, or raise a `Refusal` whose `details` are all its problems.

    `malformed` holds the problems that the schema found in list entries. With any, nothing is saved, but
    the other entries are still checked, so that one retry can fix everything.
    """
    submitted = submission.parse(arguments, malformed)
    if not malformed:
        return _record_once(session, submitted)
    try:
        _record_once(session, replace(submitted, draft=True))
    except Refusal as refusal:
        raise Refusal(*malformed, *refusal.details) from None
    raise Refusal(*malformed, "Nothing was saved. Mend these and call `record` again.")


def _record_once(session: Session, submitted: Submission) -> Json:
    """Record the step, unless it has been recorded already."""
    try:
        return _record(session, submitted)
    except _AlreadyRecordedError:
        block = summary.status_block(load.read_ledger(session))
        return {"step": submitted.step, "saved": False, "already_recorded": True, "status_block": block}


def _record(session: Session, submitted: Submission) -> Json:
    header = load.read_without_records(session)
    loader = SourceLoader(header)
    exploring = steps.action_of(session, submitted.step) is Action.EXPLORE
    evidence: dict[int, Evidence | None] = {}
    problems: list[Problem] = []
    if exploring:
        _find_open_step(header, submitted)  # refuse a step that is over before anything is fetched for it
        evidence, problems = findings.verify_all(loader, submitted.findings)
    if submitted.draft:
        reply = _apply(load.read_ledger(session), submitted, evidence, problems)
        return reply | {"saved": False, "status": "draft"}
    # The fetching is over. Others may have saved meanwhile, so the ledger is read under the lock.
    with saving.editing(session, only_adds_evidence=exploring and not submitted.revisions) as ledger:
        reply = _apply(ledger, submitted, evidence, problems)
        loader.store_opened()
    if ledger.status == "completed":
        reply |= briefing.completion(ledger)
    return reply


def _find_open_step(ledger: Ledger, submitted: Submission) -> Step:
    """Return the submission's step, or refuse if it is not open or was sent the wrong arguments."""
    if submitted.step in ledger.agenda.recorded:
        raise _AlreadyRecordedError
    step = next((step for step in steps.open_steps(ledger) if step.id == submitted.step), None)
    if step is None:
        message = f'"{clip(submitted.step, 60)}" is not an open step. Call `next` for yours.'
        raise Refusal(Problem("step_not_open", ("step",), message))
    required = _HANDLERS[step.action].argument
    problems = []
    if required not in submitted.given:
        problems.append(Problem("required", (required,), f"this {step.action} step needs it"))
    for name in ("findings", "audits", "report"):
        if name != required and name in submitted.nonempty:
            problems.append(Problem("wrong_step", (name,), f"not part of this {step.action} step"))
    if problems:
        raise Refusal(*problems)
    return step


def _apply(
    ledger: Ledger, submitted: Submission, evidence: dict[int, Evidence | None], problems: list[Problem]
) -> Json:
    """Apply the step to the ledger in memory and return the reply, or refuse with every problem."""
    step = _find_open_step(ledger, submitted)
    recorder = FindingRecorder(ledger, step.unseen_from)
    recording = _Recording(ledger, step, submitted, evidence, problems, recorder)
    _HANDLERS[step.action].apply(recording)
    reply = {"step": step.id, "saved": True, **recording.reply}
    if revised := revisions.apply(ledger, step.action, submitted.revisions, problems):
        reply["revised"] = revised
    # Taken before holes are added, since a new hole would make a run that ran out of them look unfinished.
    stop_reason = agenda.stop_reason(ledger)
    added_holes = holes.add(recorder, submitted.holes, problems)
    if problems:
        shown = len(fit(map(str, problems), 20_000))
        closing = f"Nothing was saved. Mend these and call `record` again; step {step.id} is still yours."
        raise Refusal(*problems[:shown], closing)
    _close_step(ledger, step, stop_reason)

    pending = {hole.id for hole in ledger.agenda.pending}
    for hole in added_holes:
        if hole["id"] not in pending:
            hole["note"] = _NO_ITERATION_LEFT
    if added_holes:
        reply["holes"] = added_holes
    if step.action is Action.EXPLORE:
        reply["findings"] = fit([_with_score(ledger, result) for result in recorder.results], 16_000)
    block = summary.status_block(ledger, step.hole)
    return reply | {"iteration": ledger.agenda.iteration, "status": ledger.status, "status_block": block}


def _close_step(ledger: Ledger, step: Step, stop_reason: str) -> None:
    """Mark the step as recorded. A report completes the session, and any other step keeps it running."""
    ledger.agenda.recorded.append(step.id)
    if step.action is Action.REPORT:
        ledger.set(status="completed", stop_reason=stop_reason)
        ledger.agenda.gaps += ledger.agenda.pending
        ledger.agenda.pending = []
    else:
        ledger.set(status="running", stop_reason=None)
        agenda.rebalance(ledger, steps.leased_holes(ledger))


def _apply_spawn(recording: _Recording) -> None:
    recording.ledger.agenda.spawned_at = recording.ledger.agenda.iteration


def _apply_explore(recording: _Recording) -> None:
    """Count an iteration, enter the findings, and move the hole to those explored."""
    plan, recorder = recording.ledger.agenda, recording.recorder
    plan.iteration += 1
    for position, finding in recording.submitted.findings.items():
        try:
            if position in recording.evidence:
                recorder.add(position, finding, recording.evidence[position])
            elif finding.verdict is not Verdict.NEW and finding.claim.startswith("claim"):
                # Its quotation has a problem, and its claim may have one too.
                recorder.resolve_claim(finding.claim, finding.quote)
        except Refusal as refusal:
            recording.problems += problems_at(("findings", position, "claim"), refusal.details)
    hole = next(hole for hole in plan.pending if hole.id == recording.step.hole)
    hole.iteration = plan.iteration
    hole.learned = recorder.new_evidence_count
    hole.skipped = recorder.skipped
    hole.queries = [one_line(query) for query in recording.submitted.queries if query]
    plan.pending.remove(hole)
    plan.explored.append(hole)


def _apply_audit(recording: _Recording) -> None:
    submitted, keys = recording.submitted, recording.step.items
    if "audits" not in submitted.nonempty:
        recording.problems.append(entailment.no_verdicts_problem(recording.ledger, keys))
    failed = entailment.apply(recording.ledger, keys, submitted.audits, recording.problems)
    recording.reply["lost_weight"] = failed


def _apply_report(recording: _Recording) -> None:
    """Store the answer, and reply with what the checks flag in it."""
    ledger, answer = recording.ledger, recording.submitted.report
    for name in dict.fromkeys(checks.cited_claims(answer)):
        if not ledger.resolve(name):
            message = f"there is no {name}. Cite only the claims that `next` listed"
            recording.problems.append(Problem("unknown_claim", ("report",), message))
    if not answer.strip():
        recording.problems.append(Problem("empty", ("report",), "it is empty. Write the answer"))
    earlier = ledger.answer or Document.new({"format": FORMAT})
    ledger.answer = earlier.changed(f"\n{answer.strip()}\n", iteration=ledger.agenda.iteration)
    flags = checks.check_answer(ledger, answer).flags[:50]
    recording.reply["flags"] = [view.flag_row(flag, labels(Language.ENGLISH))["text"] for flag in flags]


class _Handler(NamedTuple):
    # The argument of `record` that the step cannot do without.
    argument: str
    apply: Callable[[_Recording], None]


_HANDLERS = {
    Action.SPAWN: _Handler("holes", _apply_spawn),
    Action.EXPLORE: _Handler("findings", _apply_explore),
    Action.AUDIT: _Handler("audits", _apply_audit),
    Action.REPORT: _Handler("report", _apply_report),
}


def _with_score(ledger: Ledger, result: Json) -> Json:
    """Add to a finding's result its claim's score, and a warning if a new claim has an unquoted number."""
    scored = ledger.scored_claims().get(result.get("claim", ""))
    if scored is None:
        return result
    result = result | scored.score.fields()
    if result["verdict"] == Verdict.NEW and (unquoted := checks.unquoted_claim_numbers(scored)):
        result["warning"] = _UNQUOTED.format(", ".join(unquoted))
    return result
