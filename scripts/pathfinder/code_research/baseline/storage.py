"""Load a research's baseline, and save the document and the baseline again when cited code has moved."""

from __future__ import annotations

from dataclasses import replace

from pathfinder import store
from pathfinder.code_research.baseline import citation_baseline, drift
from pathfinder.code_research.baseline.citation_baseline import CitationBaseline
from pathfinder.code_research.baseline.drift import Drift
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.session import DOCUMENT, CodeSession, sha256
from pathfinder.code_research.source_tree import committed_tree
from pathfinder.core import conflicts, files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact


def load_baseline(session: CodeSession) -> CitationBaseline:
    """Load the stored baseline. Before the first completion it is empty."""
    text = session.read_text(citation_baseline.NAME)
    if text is None:
        return CitationBaseline()
    path = session.relative_path(session.work_dir / citation_baseline.NAME)
    conflicts.refuse_markers(text, path)
    return citation_baseline.load(text, path)


def load_or_rebuild_baseline(session: CodeSession, document: ResearchDocument) -> CitationBaseline:
    """Load the baseline or, if deep-work completed the document, rebuild it from the recorded commit."""
    stored = load_baseline(session)
    commit = session.last_commit
    if stored != CitationBaseline() and commit in (None, stored.commit):
        return stored
    old_source = committed_tree(session.source_root(), session.work_dir, commit)
    rebuilt = citation_baseline.rebuild(
        ResearchDocument.parse(redact(document.text)), old_source, stored.history
    )
    return replace(rebuilt, commit=commit, log=document.log)


def was_completed(session: CodeSession) -> bool:
    """Tell whether the research was ever completed, even if another run has started since."""
    return session.is_marked_finished or (session.work_dir / citation_baseline.NAME).exists()


def check_drift(session: CodeSession, *, fix: bool) -> tuple[CodeSession, Drift]:
    """Compare the document with the source. With `fix`, save the new location of each moved citation.

    A fix changes only paths and line numbers, so an approval stays valid.
    """
    path = session.relative_path(session.document)
    original = session.read_bytes(DOCUMENT)
    if original is None:
        raise Refusal(f"{path} is missing. Restore it, or research again with --force-rerun.")
    document = ResearchDocument.parse(files.decode(original, path), DOCUMENT)
    measured = drift.measure(document, load_or_rebuild_baseline(session, document), session.source())
    if not fix or all(item.status.state != "moved" for item in measured.items):
        return session, measured
    was_approved = session.is_approved()
    fixed = original
    if measured.document.text != document.text:
        fixed = _with_line_endings_of(original, measured.document.text)
    if measured.baseline.document == sha256(original):
        measured = replace(measured, baseline=replace(measured.baseline, document=sha256(fixed)))
    with store.transaction(session.work_dir) as save:
        refuse_if_rewritten(session, original)
        save.write(DOCUMENT, fixed)
        save.write(citation_baseline.NAME, measured.baseline.dump())
    if was_approved:
        session = session.update(research_approved_hash=sha256(fixed))
    return session, measured


def refuse_if_rewritten(session: CodeSession, seen: bytes | None) -> None:
    """Refuse if research.md is no longer the bytes `seen`. Checking holds no lock, so it can change."""
    if session.read_bytes(DOCUMENT) != seen:
        raise Refusal(
            f"{session.relative_path(session.document)} was edited just now. Nothing was saved; try again."
        )


def _with_line_endings_of(raw: bytes, text: str) -> bytes:
    """Encode a text with the line endings that `raw` has."""
    return files.encode(text.replace("\n", "\r\n") if b"\r\n" in raw else text)
