"""What each kind of step does to the ledger when it is recorded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import one_line
from pathfinder.research.answer import checks, citations, standing
from pathfinder.research.cycle import entailment, outline, sentence_audit, stages, writing
from pathfinder.research.cycle.finding_recorder import FindingRecorder
from pathfinder.research.cycle.steps import Action, Step
from pathfinder.research.cycle.submission import Submission, Verdict, problems_at
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Evidence
from pathfinder.store import FORMAT, Document, Json
from pathfinder.text.labels import Language, labels

_MAX_FLAGS = 50


@dataclass
class CheckedQuotes:
    """The quotations of one call of `record`, as code found them before the session was locked."""

    # Each finding's evidence by position, or None if it is skipped. A finding with a problem is absent.
    evidence: dict[int, Evidence | None] = field(default_factory=dict)
    # The quotations that each verdict gave, by the verdict's position.
    of_verdicts: dict[int, list[Json]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


@dataclass
class Recording:
    """A step that is being applied to a ledger in memory, and the problems found so far."""

    ledger: Ledger
    step: Step
    submitted: Submission
    quotes: CheckedQuotes
    problems: list[Problem]
    recorder: FindingRecorder
    reply: Json = field(default_factory=dict)


def add_findings(recording: Recording) -> None:
    """Enter the findings whose quotations were found."""
    recorder, evidence = recording.recorder, recording.quotes.evidence
    for position, finding in recording.submitted.findings.items():
        try:
            if position in evidence:
                recorder.add(position, finding, evidence[position])
            elif finding.verdict is not Verdict.NEW and finding.claim.startswith("claim"):
                # Its quotation has a problem, and its claim may have one too.
                recorder.resolve_claim(finding.claim, finding.quote)
        except Refusal as refusal:
            recording.problems += problems_at(("findings", position, "claim"), refusal.details)


def _apply_spawn(recording: Recording) -> None:
    plan = recording.ledger.agenda
    plan.spawned_at = plan.iteration
    plan.title = one_line(recording.submitted.title) or plan.title
    if "outline" not in recording.submitted.given:
        return
    entries = outline.entries(recording.submitted.outline)
    if not entries:
        message = "it is empty. List what a complete answer needs, one part a line, or leave it out"
        recording.problems.append(Problem("empty", ("outline",), message))
    elif len(entries) > outline.MAX_ENTRIES or max(map(len, entries)) > outline.MAX_ENTRY_LENGTH:
        message = f"it may have {outline.MAX_ENTRIES} parts of {outline.MAX_ENTRY_LENGTH} characters each"
        recording.problems.append(Problem("too_long", ("outline",), message))
    plan.outline = entries


def _apply_explore(recording: Recording) -> None:
    """Count an iteration, enter the findings, and move the hole to those explored."""
    plan, recorder, submitted = recording.ledger.agenda, recording.recorder, recording.submitted
    plan.iteration += 1
    add_findings(recording)
    hole = next(hole for hole in plan.pending if hole.id == recording.step.hole)
    hole.iteration = plan.iteration
    hole.learned = recorder.new_evidence_count
    hole.skipped = recorder.skipped
    hole.queries = [one_line(query) for query in submitted.queries if query]
    hole.answered = submitted.answered
    hole.missing = one_line(submitted.missing)
    plan.pending.remove(hole)
    plan.explored.append(hole)


def _apply_audit(recording: Recording) -> None:
    submitted, keys = recording.submitted, recording.step.items
    if "audits" not in submitted.nonempty:
        recording.problems.append(entailment.no_verdicts_problem(recording.ledger, keys))
    failed = entailment.apply(recording.ledger, keys, submitted.audits, recording.problems)
    recording.reply["lost_weight"] = failed


def _apply_report(recording: Recording) -> None:
    """Store the answer, and reply with what the checks flag in it."""
    ledger, submitted = recording.ledger, recording.submitted
    answer = submitted.report.strip()
    if stages.audits_sentences(ledger):
        stage = stages.current_stage(ledger)
        add_findings(recording)
        answer = writing.new_answer(ledger, submitted, recording.recorder, recording.problems)
        writing.note_answer(ledger, answer, submitted, stage)
    for name in dict.fromkeys(citations.cited_claims(answer)):
        if not ledger.resolve(name):
            message = f"there is no {name}. Cite only the claims that `next` listed"
            recording.problems.append(Problem("unknown_claim", ("report",), message))
    if not answer:
        recording.problems.append(Problem("empty", ("report",), "it is empty. Write the answer"))
    if not ledger.audit.open_follow_up:
        earlier = ledger.answer or Document.new({"format": FORMAT})
        ledger.answer = earlier.changed(
            f"\n{answer}\n", iteration=ledger.agenda.iteration, cites=standing.cited_wordings(ledger, answer)
        )
    flags = checks.check_answer(ledger, answer).flags
    if stages.audits_sentences(ledger) and not submitted.draft:
        # The audit will tell an uncited fact from the writer's own reasoning.
        flags = [flag for flag in flags if flag.kind != "uncited"]
    recording.reply["flags"] = [flag.describe(labels(Language.ENGLISH)) for flag in flags[:_MAX_FLAGS]]


def _apply_review(recording: Recording) -> None:
    """Keep the notes for the writer, with a note of any claims that the reviewer added."""
    audit, recorder = recording.ledger.audit, recording.recorder
    add_findings(recording)
    audit.reviewed = True
    for position, note in recording.submitted.notes.items():
        if note.strip():
            with_ids = writing.with_claim_ids(note, recorder, ("notes", position), recording.problems)
            audit.notes.append(with_ids.strip())
    if added := dict.fromkeys(result["claim"] for result in recorder.results if "claim" in result):
        audit.notes.append(f"The reviewer found evidence for {', '.join(list(added)[:100])}.")


def _apply_verify(recording: Recording) -> None:
    sentence_audit.apply(
        recording.ledger,
        recording.step.items,
        recording.submitted.verdicts,
        recording.quotes.of_verdicts,
        recording.problems,
    )


class Handler(NamedTuple):
    """How one kind of step is recorded."""

    # The step needs at least one of these arguments of `record`.
    required: tuple[str, ...]
    apply: Callable[[Recording], None]
    # The arguments that it also takes in a session with a depth.
    also_takes: tuple[str, ...] = ()


HANDLERS = {
    Action.SPAWN: Handler(("holes",), _apply_spawn),
    Action.EXPLORE: Handler(("findings",), _apply_explore),
    Action.AUDIT: Handler(("audits",), _apply_audit),
    Action.REPORT: Handler(("report",), _apply_report, ("findings", "edits")),
    Action.REVIEW: Handler(("notes", "holes"), _apply_review, ("findings",)),
    Action.VERIFY: Handler(("verdicts",), _apply_verify),
}
