"""Writing the report on request. It needs no model, so it works at any moment."""

from collections import Counter
from pathlib import Path

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.research.answer import citations, marks, sentences
from pathfinder.research.ledger import load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.report import brief, formats, markdown, view
from pathfinder.research.report.models import (
    Report,
)
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.labels import labels


def write_report(session: Session, kind: str, output: Path | None = None) -> Json:
    """Write the report in one format, to `output` or the session's folder, and return its path and gist."""
    ledger = load.read_ledger(session)
    report = view.build(ledger)
    name, render = formats.REPORT_FORMATS[kind]
    if output and output.is_dir():
        output /= name
    if output and not output.parent.is_dir():
        raise Refusal(f"There is no folder {output.parent}. Make it, or choose another.")
    path = output.absolute() if output else Path(files.inside(session.folder, name))
    files.replace(path, render(report))
    if kind == "md" and brief.is_brief(report):
        files.replace(files.inside(session.folder, formats.LEDGER_FILE), markdown.render_ledger(report))
    shown = path.relative_to(session.project) if path.is_relative_to(session.project) else path
    return {
        "session": session.id,
        "path": str(shown),
        "status": report["status"],
        "answer": _marked_answer(ledger),
        "sentences": report["sentences"],
        "verdicts": dict(Counter(sentence["verdict"] for sentence in report["sentences"])),
        "failed": [
            {"text": row["text"], "verdict": row["verdict"], "reason": row["reason"]}
            for row in brief.failed_sentences(report["sentences"])
        ],
        "checks": report["checks"],
        "flags": [flag["text"] for flag in report["flags"]],
        "open_gaps": [clip(gap["question"], 300) for gap in report["gaps"][:10]],
        "cited_sources": cited_sources(report, report["answer"]),
    }


def _marked_answer(ledger: Ledger) -> str:
    """Return the answer, with a warning on each sentence that did not pass its audit, if it had one."""
    if ledger.depth is None:
        return ledger.answer_text
    judged = sentences.judged_sentences(ledger, ledger.answer_text)
    return marks.with_marks(ledger.answer_text, judged, labels(ledger.language))


def cited_sources(report: Report, answer: str) -> list[Json]:
    """List the sources that the answer's citations rest on, for someone who reads only the answer."""
    claims = {claim["id"]: claim for claim in report["claims"]}
    evidence = {item["id"]: item for item in report["evidence"]}
    sources: dict[int, Json] = {}
    for name in dict.fromkeys(citations.cited_claims(answer)):
        current = [claims[now] for now in report["replaced"].get(name, [name]) if now in claims]
        for link in (link for claim in current for link in claim["evidence"] if not link["discounted"]):
            source = report["sources"][evidence[link["id"]]["source"] - 1]
            about = {"title": clip(one_line(source["title"]), 120), "address": source["address"]}
            names = sources.setdefault(source["n"], about).setdefault(link["side"], [])
            if name not in names:
                names.append(name)
    return list(sources.values())
