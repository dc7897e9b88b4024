"""`record` for a check: a verdict is saved only with the quotations that it needs, found by code."""

from collections.abc import Sequence

from pathfinder import store
from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.research.cycle import findings, sentence_audit, submission
from pathfinder.research.cycle.steps import Step
from pathfinder.research.cycle.submission import Submission, VerdictSubmission, problems_at
from pathfinder.research.document_check import results, state, steps
from pathfinder.research.document_check.preparing import is_named
from pathfinder.research.document_check.state import Check, Item
from pathfinder.research.ledger import load
from pathfinder.research.ledger.audit import Judgement
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.truncate import fit
from pathfinder.verify.verdicts import SentenceVerdict

_NEED_QUOTES = (SentenceVerdict.SUPPORTED, SentenceVerdict.CONTRADICTED)
_ARGUMENTS = frozenset({"session", "step", "verdicts", "queries", "draft"})


def record_verdicts(session: Session, arguments: Json, malformed: Sequence[Problem] = ()) -> Json:
    """Check a step's verdicts and save them, or refuse with all of their problems."""
    submitted = submission.parse(arguments, malformed)
    check = state.read_check(session)
    reply: Json = {"step": submitted.step, "saved": False}
    if submitted.step in check.recorded:
        return reply | {"already_recorded": True, "status_block": results.progress_line(check)}
    problems = list(malformed)
    judgements = _judgements(check, submitted, problems)
    if problems:
        shown = len(fit(map(str, problems), 20_000))
        closing = (
            f"Nothing was saved. Mend these and call `record` again; step {submitted.step} is still yours."
        )
        raise Refusal(*problems[:shown], closing)
    if submitted.draft:
        return reply | {"status": "draft"}
    with store.transaction(session.folder) as save:
        check = state.read_locked(session)
        _find_open_step(check, submitted.step)
        check.judgements |= judgements
        check.recorded.append(submitted.step)
        steps.write_check(check, save)
    status = check.state.meta["status"]
    return reply | {"saved": True, "status": status, "status_block": results.progress_line(check)}


def _find_open_step(check: Check, step_id: str) -> Step:
    for step in steps.open_steps(check):
        if step.id == step_id:
            return step
    message = f'"{clip(step_id, 60)}" is not an open step. Call `next` for yours.'
    raise Refusal(Problem("step_not_open", ("step",), message))


def _judgements(check: Check, submitted: Submission, problems: list[Problem]) -> dict[str, Judgement]:
    """Return a judgement for each of the step's items by its key, and add whatever is wrong to `problems`."""
    due = {item.id: item for item in steps.items_of(check, _find_open_step(check, submitted.step))}
    for name in sorted(submitted.nonempty - _ARGUMENTS):
        problems.append(Problem("wrong_step", (name,), "not part of this verify step"))
    loader = SourceLoader(load.read_without_records(check.session))
    judgements = {}
    for position, given in sentence_audit.one_for_each(list(due), due, submitted.verdicts, problems).items():
        item, verdict = due[given.id], SentenceVerdict(given.verdict)
        if verdict in _NEED_QUOTES and not given.quotes:
            message = f"{verdict} needs the exact words of a source that {item.id} cites"
            problems.append(Problem("required", ("verdicts", position, "quotes"), message))
        quotes = _find_quotes(check, loader, item, given, position, problems)
        judgements[item.key] = Judgement(verdict, one_line(given.reason), quotes=quotes)
    return judgements


def _find_quotes(
    check: Check,
    loader: SourceLoader,
    item: Item,
    given: VerdictSubmission,
    position: int,
    problems: list[Problem],
) -> list[Json]:
    found = []
    for index, quote in enumerate(given.quotes):
        try:
            address = loader.address(quote["source"])
            if address not in item.sources and (item.sources or not is_named(loader, address)):
                allowed = clip(", ".join(item.sources), 600) or "the named sources"
                message = f"{item.id} does not cite {clip(address, 200)}. Judge it by {allowed} alone"
                raise Refusal(Problem("source_not_cited", ("source",), message))
            if address in item.sources and not check.findings.sources[address].snapshot:
                raise Refusal(f"{clip(address, 200)} could not be read. Judge {item.id} without it")
            snapshot = loader.open(address)
            match = findings.find_quote(snapshot, quote["quote"], None)
        except Refusal as refusal:
            problems += problems_at(("verdicts", position, "quotes", index), refusal.details)
            continue
        about = {"source": address, "title": snapshot.title, "published": snapshot.published}
        words = {
            "quote": match.text,
            "sentence": match.sentence,
            "before": match.before,
            "after": match.after,
        }
        place = {"page": match.page, "line": match.line, "place": match.place, "columns": list(match.columns)}
        found.append(about | words | place)
    return found
