"""Read a research's ledger, and bring the document and the ledger up to date with moved code."""

from __future__ import annotations

from dataclasses import replace

from pathfinder import store
from pathfinder.code_research.baseline import citation_baseline, drift
from pathfinder.code_research.baseline.citation_baseline import CitationBaseline
from pathfinder.code_research.baseline.drift import Drift
from pathfinder.code_research.document import sections
from pathfinder.code_research.source_tree import committed_tree
from pathfinder.code_research.state import DOCUMENT, CodeSession, sha256
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact


def load_baseline(session: CodeSession) -> CitationBaseline:
    """The ledger as it is on disk; an empty one before the first completion."""
    text = session.read_text(citation_baseline.NAME)
    return (
        CitationBaseline()
        if text is None
        else citation_baseline.load(text, session.relative_path(session.work_dir / citation_baseline.NAME))
    )


def load_or_rebuild_baseline(session: CodeSession, text: str) -> CitationBaseline:
    """The ledger of this document. If deep-work completed it, that is worked out from the recorded commit."""
    known = load_baseline(session)
    commit = str(session.meta.get("last_research_commit"))
    if known != CitationBaseline() and (not drift.is_commit(commit) or commit == known.commit):
        return known
    then = committed_tree(
        session.source_root(), session.work_dir, commit if drift.is_commit(commit) else None
    )
    adopted = citation_baseline.adopt(redact(text), then, known.history)
    return replace(adopted, commit=commit if drift.is_commit(commit) else None, log=sections.log(text))


def was_completed(session: CodeSession) -> bool:
    marked = session.is_set("research_complete") or session.is_set("research_approved")
    return marked or (session.work_dir / citation_baseline.NAME).exists()


def check_drift(session: CodeSession, *, mend: bool) -> tuple[CodeSession, Drift]:
    """How the document stands against the source. Mending changes only places, so an approval outlives it."""
    raw = session.read_bytes(DOCUMENT)
    if raw is None:
        raise Refusal(
            f"{session.relative_path(session.document)} is missing. Restore it, or research again "
            "with --force-rerun."
        )
    text = files.decode(raw, session.relative_path(session.document))
    found = drift.measure(text, load_or_rebuild_baseline(session, text), session.source())
    if not mend or all(each.status.state != "moved" for each in found.observations):
        return session, found
    was_approved = session.is_approved()
    updated = raw if found.text == text else _with_line_endings_of(raw, found.text)
    accepted = sha256(updated) if found.baseline.document == sha256(raw) else found.baseline.document
    found = replace(found, baseline=replace(found.baseline, document=accepted))
    with store.transaction(session.work_dir) as save:
        refuse_if_rewritten(session, raw)
        save.write(DOCUMENT, updated)
        save.write(citation_baseline.NAME, found.baseline.dump())
    return session.update(research_approved_hash=sha256(updated)) if was_approved else session, found


def refuse_if_rewritten(session: CodeSession, seen: bytes | None) -> None:
    """Checking takes a while and holds no lock, so an edit made meanwhile must not be saved over."""
    if session.read_bytes(DOCUMENT) != seen:
        raise Refusal(
            f"{session.relative_path(session.document)} was edited just now. Nothing was saved; try again."
        )


def _with_line_endings_of(raw: bytes, text: str) -> bytes:
    """The text with the line ends that the file had."""
    return files.encode(text.replace("\n", "\r\n") if b"\r\n" in raw else text)
