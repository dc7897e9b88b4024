"""The outcome of a check: a verdict for every statement, what fails, and the counts."""

from collections import Counter
from dataclasses import asdict, dataclass

from pathfinder.core import layout
from pathfinder.core.strings import clip
from pathfinder.research.document_check.state import Check, Item, SourceState
from pathfinder.store import Json
from pathfinder.text.truncate import fit
from pathfinder.verify.verdicts import SentenceVerdict

REPORT_FILES = {"html": "report.html", "md": "report.md", "json": "report.json"}
_WORST_FIRST = (SentenceVerdict.CONTRADICTED, SentenceVerdict.UNSUPPORTED)


@dataclass(frozen=True)
class Outcome:
    """The verdict on one statement, with the quotations that code found for it."""

    item: Item
    verdict: SentenceVerdict
    reason: str
    quotes: list[Json]

    @property
    def fails(self) -> bool:
        """Whether the statement and its sources differ. One that could not be checked does not fail."""
        return self.verdict.is_mismatch or bool(self.item.false_quotations)


def outcomes(check: Check) -> list[Outcome]:
    """Return the outcome of each statement, in the document's order."""
    return [_outcome(check, item) for item in check.findings.items]


def failures(check: Check) -> list[Outcome]:
    """Return the outcomes that fail, the gravest first."""
    failed = [outcome for outcome in outcomes(check) if outcome.fails]
    return sorted(failed, key=lambda outcome: [outcome.verdict is not worst for worst in _WORST_FIRST])


def _outcome(check: Check, item: Item) -> Outcome:
    judgement = check.judgements.get(item.key)
    unread = _unread(check, item)
    if judgement:
        verdict, reasons = judgement.verdict, [judgement.reason]
        if verdict in (SentenceVerdict.UNSUPPORTED, SentenceVerdict.PARTLY) and unread and item.sources:
            # What the rest lacks may stand in the source that was not read.
            verdict, reasons = SentenceVerdict.UNREADABLE, [*unread, "In what was read:", *reasons]
        elif item.false_quotations and verdict.is_sound:
            verdict = SentenceVerdict.PARTLY
    elif item.can_be_judged:
        verdict, reasons = SentenceVerdict.UNCHECKED, []
    elif unread:
        verdict, reasons = SentenceVerdict.UNREADABLE, unread
    else:
        verdict, reasons = SentenceVerdict.UNCITED, []
    false = [f'The quotation "{clip(words, 300)}" is not in its source.' for words in item.false_quotations]
    return Outcome(item, verdict, " ".join([*false, *reasons]).strip(), judgement.quotes if judgement else [])


def _unread(check: Check, item: Item) -> list[str]:
    """Say which of the statement's sources could not be read."""
    reasons = []
    for source in map(check.findings.sources.__getitem__, item.sources):
        if source.abstract_only:
            reasons.append(f"Only the abstract of {source.address} could be read.")
        elif not source.snapshot:
            fault = "is a dead link" if source.state is SourceState.DEAD else "could not be read"
            reasons.append(f"{source.address} {fault}.")
    return reasons + [f"The citation [{label}] has no address." for label in item.lost]


def progress_line(check: Check) -> str:
    """Say in one line how many statements have been judged, and how many fail."""
    keys = [item.key for item in check.findings.items if item.can_be_judged]
    judged = sum(key in check.judgements for key in keys)
    return f"Judged {judged:,} of {len(keys):,} statements. Failed so far: {len(failures(check)):,}."


def _overview(check: Check) -> Json:
    meta = check.state.meta
    every = outcomes(check)
    sources = check.findings.sources.values()
    folder = layout.session_folder(check.session.id)
    return {
        "session": check.session.id,
        "document": check.document,
        "status": meta["status"],
        "stop_reason": meta.get("stop_reason"),
        "cost": meta.get("cost", 0),
        "counts": dict(Counter(outcome.verdict.value for outcome in every)),
        "source_counts": dict(Counter(source.state.value for source in sources)),
        "failed_statements": sum(outcome.fails for outcome in every),
        "failed_sources": sum(source.fails for source in sources),
        "notices": check.findings.notices,
        "report": f"{folder}/{REPORT_FILES['md']}",
        "report_html": f"{folder}/{REPORT_FILES['html']}",
        "report_json": f"{folder}/{REPORT_FILES['json']}",
    }


def summary(check: Check) -> Json:
    """Return the counts and the reports' paths and, once nothing is waiting, the failures that fit."""
    reply = _overview(check) | {"steps_recorded": len(check.recorded), "status_block": progress_line(check)}
    if check.waiting:
        return reply
    failed = (
        {"text": each.item.statement.text, "verdict": each.verdict, "reason": each.reason}
        for each in failures(check)
    )
    bad_sources = (
        {"address": source.address, "state": source.state, "problems": source.problems}
        for source in check.findings.sources.values()
        if source.fails
    )
    return reply | {"failed": fit(failed, 10_000), "bad_sources": fit(bad_sources, 4000)}


def full_result(check: Check) -> Json:
    """Return the whole result, as `--json` prints it and `report.json` holds it."""
    statements = []
    for outcome in outcomes(check):
        item = outcome.item
        statements.append(
            {
                "id": item.id,
                "text": item.statement.text,
                "row": item.statement.row,
                "column": item.statement.column,
                "sources": item.sources,
                "verdict": outcome.verdict.value,
                "failed": outcome.fails,
                "reason": outcome.reason,
                "quotes": [{"source": each["source"], "quote": each["quote"]} for each in outcome.quotes],
                "false_quotations": item.false_quotations,
                "hints": item.hints,
                "passages": item.passages,
            }
        )
    sources = [asdict(source) for source in check.findings.sources.values()]
    return _overview(check) | {"statements": statements, "sources": sources}
