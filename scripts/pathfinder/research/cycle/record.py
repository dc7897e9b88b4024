"""`record`: check all that a step sends, then save all of it or none of it."""

from collections.abc import Sequence

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.research import saving
from pathfinder.research.cycle import briefing, entailment, findings, revisions, steps
from pathfinder.research.cycle.findings import Entering
from pathfinder.research.cycle.steps import Step
from pathfinder.research.ledger import agenda, load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Evidence, normalize_statement
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.research.report import checks, summary, view
from pathfinder.sessions.catalog import Session
from pathfinder.store import FORMAT, Document, Json
from pathfinder.text.labels import words
from pathfinder.text.truncate import fit

_PAYLOADS = {"spawn": "holes", "explore": "findings", "audit": "audits", "report": "report"}
_UNQUOTED = "{} is not in the quotation. Reword the claim, or add a quotation that has it, or it is flagged."
# By position: a finding's evidence, or None when it is skipped. A finding with a problem is absent.
_Verified = dict[int, Evidence | None]


class _AlreadyRecorded(Exception):
    pass


def record(session: Session, sent: Json) -> Json:
    """In the lists of `sent`, None stands for an item that the caller has already found malformed."""
    try:
        return _record(session, sent)
    except _AlreadyRecorded:
        block = summary.status_block(load.read_ledger(session))
        return {"step": sent["step"], "saved": False, "already_recorded": True, "status_block": block}


def _record(session: Session, sent: Json) -> Json:
    plan = load.read_plan(session)
    if exploring := sent["step"].startswith("explore"):
        _step(plan, sent)  # before anything is fetched for it
    library = SourceLoader(plan)
    problems: list[str] = []
    verified: _Verified = {}
    for position, finding in enumerate(sent.get("findings", ()) if exploring else ()):
        try:
            if finding is not None:
                verified[position] = findings.verify(library, finding)
        except Refusal as refusal:
            problems += [f"findings[{position}]{problem}" for problem in refusal.problems]
    if sent.get("draft"):
        return _apply(load.read_ledger(session), sent, verified, problems) | {
            "saved": False,
            "status": "draft",
        }
    # The fetching is over. Others may have saved meanwhile, so the ledger is read under the lock.
    with saving.editing(session, only_adds=exploring and not sent.get("revisions")) as ledger:
        result = _apply(ledger, sent, verified, problems)
        library.keep()
    return result | (briefing.done(ledger) if ledger.status == "completed" else {})


def _step(ledger: Ledger, sent: Json) -> Step:
    if sent["step"] in ledger.agenda.recorded:
        raise _AlreadyRecorded
    step = next((step for step in steps.open_steps(ledger) if step.id == sent["step"]), None)
    if step is None:
        raise Refusal(f'step: "{clip(sent["step"], 60)}" is not an open step. Call `next` for yours.')
    wanted = _PAYLOADS[step.action]
    problems = [] if wanted in sent else [f"{wanted}: this {step.action} step needs it"]
    for name in ("findings", "audits", "report"):
        problems += (
            [f"{name}: not part of this {step.action} step"] if name != wanted and sent.get(name) else []
        )
    if problems:
        raise Refusal(*problems)
    return step


def _apply(ledger: Ledger, sent: Json, verified: _Verified, problems: list[str]) -> Json:
    step = _step(ledger, sent)
    result: Json = {"step": step.id, "saved": True}
    ledger.agenda.iteration += step.action == "explore"
    entering = Entering(ledger, step.unseen_from)
    if step.action == "explore":
        _explore(entering, step, sent, verified, problems)
    if step.action == "spawn":
        ledger.agenda.spawned_at = ledger.agenda.iteration
    if step.action == "audit":
        result["lost_weight"] = entailment.apply(ledger, step.items, sent["audits"], problems)
    if revised := revisions.apply(ledger, step.action, sent.get("revisions", ()), problems):
        result["revised"] = revised
    reason = agenda.stop_reason(ledger)
    asked = _ask(entering, sent.get("holes", ()), problems)
    if step.action == "report":
        result["flags"] = _answer(ledger, sent["report"], problems)
    if problems:
        closing = f"Nothing was saved. Mend these and call `record` again; step {step.id} is still yours."
        raise Refusal(*fit(problems, 20_000), closing)
    ledger.agenda.recorded.append(step.id)
    if step.action == "report":
        ledger.set(status="completed", stop_reason=reason)
        ledger.agenda.gaps, ledger.agenda.pending = ledger.agenda.gaps + ledger.agenda.pending, []
    else:
        ledger.set(status="running", stop_reason=None)
        agenda.settle(ledger, steps.holes_in_hand(ledger))
    pending = {hole.id for hole in ledger.agenda.pending}
    crowded = {"note": "no iteration is left for it, so the report lists it as not explored"}
    result |= (
        {"holes": [hole if hole["id"] in pending else hole | crowded for hole in asked]} if asked else {}
    )
    outcomes = [_outcome(ledger, entered) for entered in entering.results]
    result |= {"findings": fit(outcomes, 16_000)} if step.action == "explore" else {}
    block = summary.status_block(ledger, step.hole)
    return result | {"iteration": ledger.agenda.iteration, "status": ledger.status, "status_block": block}


def _explore(entering: Entering, step: Step, sent: Json, verified: _Verified, problems: list[str]) -> None:
    """Enter the findings and close the hole."""
    for position, finding in enumerate(sent["findings"]):
        try:
            if position in verified:
                entering.enter(position, finding, verified[position])
            elif finding and finding["verdict"] != "NEW" and finding.get("claim", "").startswith("claim"):
                entering.claim(finding["claim"], finding.get("quote", ""))
        except Refusal as refusal:
            problems.append(f"findings[{position}].claim: {refusal}")
    plan = entering.ledger.agenda
    hole = next(hole for hole in plan.pending if hole.id == step.hole)
    hole.iteration, hole.learned, hole.skipped = plan.iteration, entering.learned, entering.skipped
    hole.queries = [one_line(query) for query in sent.get("queries", ()) if query]
    plan.pending.remove(hole)
    plan.explored.append(hole)


def _ask(entering: Entering, holes: Sequence[Json | None], problems: list[str]) -> list[Json]:
    ledger = entering.ledger
    earlier = {
        (normalize_statement(h.question), h.target_claim): h.id
        for h in (*ledger.agenda.explored, *ledger.agenda.dropped)
    }
    asked = []
    for position, sent in enumerate(holes):
        if sent is None:
            continue
        if not one_line(sent["question"]):
            problems.append(f"holes[{position}].question: it is empty")
        try:
            if sent["type"] in ("verify", "trace") and not sent.get("target_claim"):
                raise Refusal(f"a {sent['type']} hole needs it")
            target = (
                entering.claim(sent["target_claim"], sent["question"]) if sent.get("target_claim") else ""
            )
        except Refusal as refusal:
            problems.append(f"holes[{position}].target_claim: {refusal}")
            continue
        repeats = earlier.get((normalize_statement(sent["question"]), target))
        interest = "low" if repeats else sent.get("interest", "medium")
        hole = ledger.ask(sent["type"], sent["question"], target_claim=target, interest=interest)
        asked.append({"id": hole.id} | ({"note": f"repeats {repeats}, so it comes last"} if repeats else {}))
    return asked


def _answer(ledger: Ledger, report: str, problems: list[str]) -> list[str]:
    for name in dict.fromkeys(checks.cited(report)):
        if not ledger.resolve(name):
            problems.append(f"report: there is no {name}. Cite only the claims that `next` listed")
    if not report.strip():
        problems.append("report: it is empty. Write the answer")
    earlier = ledger.answer or Document.new({"format": FORMAT})
    ledger.answer = earlier.changed(f"\n{report.strip()}\n", iteration=ledger.agenda.iteration)
    return [
        view.flag_json(flag, words(False))["text"] for flag in checks.check_answer(ledger, report).flags[:50]
    ]


def _outcome(ledger: Ledger, entered: Json) -> Json:
    one = ledger.scored_claims().get(entered.get("claim", ""))
    if one is None:
        return entered
    outcome = entered | one.score.fields()
    unquoted = checks.claim_numbers(one) if entered["verdict"] == "NEW" else []
    return outcome | ({"warning": _UNQUOTED.format(", ".join(unquoted))} if unquoted else {})
