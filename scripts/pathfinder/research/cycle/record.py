"""`record`: check all that a step sends, then save all of it or none of it."""

from collections.abc import Sequence
from dataclasses import replace

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip
from pathfinder.research.answer import checks
from pathfinder.research.cycle import (
    findings,
    holes,
    progress,
    revisions,
    saving,
    search_pause,
    sentence_audit,
    stages,
    steps,
    submission,
)
from pathfinder.research.cycle.cited_passages import CitedPassages
from pathfinder.research.cycle.completion import completion
from pathfinder.research.cycle.finding_recorder import FindingRecorder
from pathfinder.research.cycle.recording import HANDLERS, CheckedQuotes, Recording, add_findings
from pathfinder.research.cycle.steps import Action, Step
from pathfinder.research.cycle.submission import Submission, Verdict
from pathfinder.research.ledger import agenda, load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.research.report import summary
from pathfinder.research.web_search import outcomes
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.truncate import fit

_UNQUOTED = "{} is not in the quotation. Reword the claim, or add a quotation that has it, or it is flagged."
_NO_ITERATION_LEFT = "no iteration is left for it, so the report lists it as not explored"
# Each of these belongs to some steps only. In any other it would be lost, so it is refused.
_STEP_ARGUMENTS = ("findings", "audits", "report", "edits", "notes", "verdicts")


class _AlreadyRecordedError(Exception):
    pass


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
    action = steps.action_of(session, submitted.step)
    exploring = action is Action.EXPLORE
    quotes = CheckedQuotes()
    if exploring or submitted.findings or action in (Action.VERIFY, Action.REPORT):
        ledger = header if exploring else load.read_ledger(session)
        # Refuse a step that is over before anything is fetched for it.
        _find_open_step(ledger, submitted)
        quotes.evidence, quotes.problems = findings.verify_all(loader, submitted.findings)
        quotes.of_verdicts = sentence_audit.find_quotes(loader, submitted.verdicts, quotes.problems)
        if action is Action.REPORT and stages.audits_sentences(ledger):
            submitted = _with_cited_passages(ledger, loader, submitted, quotes)
    if submitted.draft:
        reply = _apply(load.read_ledger(session), submitted, quotes)
        return reply | {"saved": False, "status": "draft"}
    if exploring and not quotes.problems:
        if submitted.search_error:
            outcomes.note_error(session.project, session.id, "", submitted.search_error)
        has_findings = any(quotes.evidence.values())
        if held_back := search_pause.hold_back_step(header, submitted.step, has_findings):
            return held_back
    # The fetching is over. Others may have saved meanwhile, so the ledger is read under the lock.
    with saving.editing(session, only_adds_evidence=exploring and not submitted.revisions) as ledger:
        reply = _apply(ledger, submitted, quotes)
        loader.store_opened()
    if ledger.status == "completed":
        reply |= completion(ledger)
    elif stop_reason := search_pause.pause_if_blocked(session):
        reply |= search_pause.paused_reply(stop_reason)
    return reply


def _with_cited_passages(
    ledger: Ledger, loader: SourceLoader, submitted: Submission, quotes: CheckedQuotes
) -> Submission:
    """Turn the passages that an answer cites into findings."""
    cited = CitedPassages(ledger, loader)
    submitted = cited.as_findings(submitted)
    quotes.evidence |= cited.evidence
    quotes.problems += cited.problems
    return submitted


def _find_open_step(ledger: Ledger, submitted: Submission) -> Step:
    """Return the submission's step, or refuse if it is not open or was sent the wrong arguments."""
    if submitted.step in ledger.agenda.recorded:
        raise _AlreadyRecordedError
    step = next((step for step in steps.open_steps(ledger) if step.id == submitted.step), None)
    if step is None:
        message = f'"{clip(submitted.step, 60)}" is not an open step. Call `next` for yours.'
        raise Refusal(Problem("step_not_open", ("step",), message))
    handler = HANDLERS[step.action]
    also_takes = handler.also_takes if stages.audits_sentences(ledger) else ()
    problems = []
    if not submitted.given.intersection(handler.required) and not submitted.nonempty.intersection(also_takes):
        problems.append(Problem("required", handler.required[:1], f"this {step.action} step needs it"))
    for name in _STEP_ARGUMENTS:
        if name in submitted.nonempty and name not in (*handler.required, *also_takes):
            problems.append(Problem("wrong_step", (name,), f"not part of this {step.action} step"))
    if problems:
        raise Refusal(*problems)
    return step


def _apply(ledger: Ledger, submitted: Submission, quotes: CheckedQuotes) -> Json:
    """Apply the step to the ledger in memory and return the reply, or refuse with every problem."""
    step = _find_open_step(ledger, submitted)
    recorder = FindingRecorder(ledger, step.unseen_from)
    problems = list(quotes.problems)
    recording = Recording(ledger, step, submitted, quotes, problems, recorder)
    # A writer may save findings by themselves, so as to learn their ids before it cites them.
    stays_open = step.action is Action.REPORT and not submitted.given.intersection(("report", "edits"))
    if stays_open:
        add_findings(recording)
    else:
        HANDLERS[step.action].apply(recording)
    reply = {"step": step.id, "saved": True, **recording.reply}
    if revised := revisions.apply(ledger, step.action, submitted.revisions, problems):
        reply["revised"] = revised
    # Taken before holes are added, since a new hole would make a run that ran out of them look unfinished.
    stop_reason = agenda.stop_reason(ledger)
    added_holes = holes.add(recorder, submitted.holes, step.action, problems)
    if problems:
        shown = len(fit(map(str, problems), 20_000))
        closing = f"Nothing was saved. Mend these and call `record` again; step {step.id} is still yours."
        raise Refusal(*problems[:shown], closing)
    if (recorder.results and "findings" in submitted.nonempty) or step.action is Action.EXPLORE:
        reply["findings"] = fit([_with_score(ledger, result) for result in recorder.results], 16_000)
    if stays_open:
        return reply | {"do": "The findings are saved, and the step is still yours. Now `record` the answer."}
    _close_step(ledger, step, stop_reason)

    pending = {hole.id for hole in ledger.agenda.pending}
    for hole in added_holes:
        if hole["id"] not in pending:
            hole["note"] = _NO_ITERATION_LEFT
    if added_holes:
        reply["holes"] = added_holes
    block = progress.progress_after_step(ledger, step)
    return reply | {"iteration": ledger.agenda.iteration, "status": ledger.status, "status_block": block}


def _close_step(ledger: Ledger, step: Step, stop_reason: str) -> None:
    """Mark the step as recorded, and complete the session if it was the last."""
    ledger.agenda.recorded.append(step.id)
    audits_sentences = stages.audits_sentences(ledger)
    if step.action is Action.REPORT and not audits_sentences:
        stages.complete(ledger, stop_reason)
        return
    ledger.set(status="running", stop_reason=None)
    agenda.rebalance(ledger, steps.leased_holes(ledger))
    if audits_sentences and step.action not in (Action.SPAWN, Action.EXPLORE):
        stages.advance(ledger)


def _with_score(ledger: Ledger, result: Json) -> Json:
    """Add to a finding's result its claim's score, and a warning if a new claim has an unquoted number."""
    scored = ledger.scored_claims().get(result.get("claim", ""))
    if scored is None:
        return result
    result = result | scored.score.fields()
    if result["verdict"] == Verdict.NEW and (unquoted := checks.unquoted_claim_numbers(scored)):
        result["warning"] = _UNQUOTED.format(", ".join(unquoted))
    return result
