"""Complete a research, once everything that it says about the code has been found true."""

from __future__ import annotations

import posixpath
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pathfinder import git, store
from pathfinder.code_research import permits
from pathfinder.code_research.baseline import citation_baseline, drift, storage
from pathfinder.code_research.baseline.citation_baseline import CitationBaseline
from pathfinder.code_research.context import memory_brief
from pathfinder.code_research.context.memory_brief import MemoryBrief
from pathfinder.code_research.document import diagram, edits, sections
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.session import DOCUMENT, CodeSession, sha256
from pathfinder.code_research.state import NOT_APPROVED, StateChanges
from pathfinder.code_research.verification import VerificationResult
from pathfinder.code_research.workflow import assemble, gate, review, runs
from pathfinder.code_research.workflow.assemble import ResearchDraft
from pathfinder.code_research.workflow.initial_context import try_step
from pathfinder.code_research.workflow.runs import ResearchRun
from pathfinder.codebase.imports import graph
from pathfinder.codebase.locate import ranking
from pathfinder.core import clock
from pathfinder.core.redact import redact
from pathfinder.store import Json
from pathfinder.verify.code.source import SourceTree

_EXPECTED_FILES = 5
_STATE_SHOWN = ("research_complete", "research_completed_at", "last_research_commit", "review_state")


@dataclass(frozen=True)
class _VerifiedDraft:
    """A draft that passed verification, with what is needed to save it."""

    draft: ResearchDraft
    result: VerificationResult
    source: SourceTree
    run: ResearchRun | None
    previous: CitationBaseline
    bytes_read: bytes | None
    """research.md as it was when verification began."""


def finish(session: CodeSession) -> Json:
    """Assemble and verify the document, save it with its baseline, and say how to review it.

    A false citation or a missing section is refused, and nothing is saved.
    Calling it again with nothing changed changes nothing.
    """
    gate.require_research_phase(session)
    bytes_read = session.read_bytes(DOCUMENT)
    run = runs.pending(session)
    source = session.source()
    if bytes_read and not run and storage.was_completed(session):
        previous = storage.load_or_rebuild_baseline(session, session.read_document())
    else:
        previous = storage.load_baseline(session)
    draft = assemble.assemble(session, run, previous.history)
    result = assemble.verify_or_refuse(session, draft.document, source)
    warnings = assemble.warnings_for(session, draft.document, result)
    if run and not run.parts and session.fingerprint() == run.base:
        warnings.append(f"{DOCUMENT} is as it was before this run: its worker may have failed.")
    is_unchanged = bytes_read is not None and sha256(bytes_read) == previous.document
    if run or not is_unchanged or not session.is_complete:
        verified = _VerifiedDraft(draft, result, source, run, previous, bytes_read)
        if session.is_approved() and draft.document.text == session.read_text(DOCUMENT):
            session = _save_baseline_only(session, verified)
        else:
            session = _save(session, verified, warnings)
    return _tool_result(session, run, source, warnings)


def _save(session: CodeSession, verified: _VerifiedDraft, warnings: list[str]) -> CodeSession:
    """Save the document and its baseline, and mark the research as complete but not approved."""
    draft, previous = verified.draft, verified.previous
    brief = memory_brief.read(session.project, session.work_dir, datetime.now(UTC))
    document = _with_generated_sections(session, verified, brief, warnings)
    baseline = citation_baseline.record(document, verified.result, verified.source, previous.history)
    if previous.pins and not draft.is_new:
        baseline = _keep_unrevised_records(baseline, document, verified)
    pruned = len(previous.findings.keys() - baseline.findings.keys())
    document = edits.with_log_entry(document, previous.log, draft.summary, draft.deduped, pruned)
    commit = git.head(verified.source.root)
    baseline = replace(baseline, document=sha256(document.text), commit=commit, log=document.log)
    session, _ = gate.withdraw_if_edited(session)
    with store.transaction(session.work_dir) as save:
        storage.refuse_if_rewritten(session, verified.bytes_read)
        for name, part in draft.parts.items():
            if part.text != session.read_text(name):
                save.write(name, part.text)  # The same text, without its secrets.
        save.write(DOCUMENT, document.text)
        save.write(citation_baseline.NAME, baseline.dump())
    permits.allow_only(session.work_dir, [DOCUMENT])
    changes = _completion(commit) | NOT_APPROVED
    changes |= StateChanges(cross_project_memory=brief.provenance, review_state="in_progress")
    return session.update(**changes)


def _save_baseline_only(session: CodeSession, verified: _VerifiedDraft) -> CodeSession:
    """Record a baseline for a document that was approved in deep-work, leaving the document untouched."""
    document = verified.draft.document
    commit = git.head(verified.source.root)
    baseline = citation_baseline.record(document, verified.result, verified.source, verified.previous.history)
    baseline = replace(baseline, document=session.fingerprint() or "", commit=commit, log=document.log)
    with store.transaction(session.work_dir) as save:
        save.write(citation_baseline.NAME, baseline.dump())
    return session.update(**_completion(commit))


def _completion(commit: str | None) -> StateChanges:
    return {
        "research_complete": True,
        "research_completed_at": clock.now(),
        "last_research_commit": commit,
        "research_run": {},
        "status": "completed",
    }


def _with_generated_sections(
    session: CodeSession, verified: _VerifiedDraft, brief: MemoryBrief, warnings: list[str]
) -> ResearchDocument:
    """Add the two parts that code writes: the diagram of imports, and the memory brief."""
    document = verified.draft.document
    citation_counts = Counter(lines.file.path for lines in verified.result.verified)
    cited = [path for path, _ in citation_counts.most_common()]
    if cited:
        imports = try_step("Reading the imports", lambda: graph.build(verified.source.root), warnings)
        edges = {(edge.source, edge.target): edge.kind for edge in imports.edges} if imports else {}
        linked: set[str] = set()
        for importer, imported in edges:
            if importer in citation_counts and imported in citation_counts:
                linked.update((importer, imported))
        linked_first = sorted(cited, key=lambda path: path not in linked)
        document = diagram.with_diagram(document, diagram.draw(linked_first, edges), session.language)
    quoted = None if brief.text is None else redact(brief.text)
    return edits.with_section(document, sections.MEMORY, sections.title(sections.MEMORY), quoted)


def _keep_unrevised_records(
    fresh: CitationBaseline, document: ResearchDocument, verified: _VerifiedDraft
) -> CitationBaseline:
    """Keep the previous anchors and search hits of whatever nobody looked at again.

    Otherwise finishing would anchor a stale finding to the changed code, and so make it hold.
    """
    previous, run, redone = verified.previous, verified.run, verified.draft.redone
    same_wording = {
        owner for owner, digest in fresh.wordings.items() if previous.wordings.get(owner) == digest
    }
    old_pins = {}
    for item in drift.measure(document, previous, verified.source).items:
        if not item.pin or item.owner in redone or item.status.state == "holds":
            continue
        if item.owner in same_wording or (item.status.state == "moved" and item.pin.written):
            old_pins[item.pin.key] = item.pin
    unrevised = same_wording - redone
    old_searches = {
        (search.owner, search.text): search for search in previous.searches if search.owner in unrevised
    }
    inventory = previous.inventory
    # New files count as seen once an incremental run has rewritten every section that it was assigned.
    if run and run.mode == "incremental" and all(map(runs.is_finding, unrevised.intersection(run.redo))):
        inventory = fresh.inventory
    return replace(
        fresh,
        pins=[old_pins.get(pin.key, pin) for pin in fresh.pins],
        searches=[old_searches.get((search.owner, search.text), search) for search in fresh.searches],
        inventory=inventory,
    )


def _tool_result(
    session: CodeSession, run: ResearchRun | None, source: SourceTree, warnings: list[str]
) -> Json:
    document = session.read_document()
    approved = session.is_approved()
    ranked = try_step(
        "Ranking the files", lambda: ranking.locate(source.root, session.task, _EXPECTED_FILES), warnings
    )
    result = gate.result_header(session, "exit_gate" if approved else "review") | {
        **{key: session.meta.get(key) for key in _STATE_SHOWN},
        "research_approved": approved,
        "cross_project_memory": session.mapping("cross_project_memory"),
        "summary": document.section_text("summary"),
        "findings": [finding.id for finding in document.findings],
        "parts": [
            session.relative_path(session.work_dir / name)
            for name in (run.parts if run else ())
            if session.read_bytes(name)
        ],
        "unmentioned": [hit.path for hit in ranked or () if not _mentions(document.text, hit.path, source)],
        "stale": gate.stale(session),
        "warnings": warnings,
    }
    if not approved:
        result["review"] = review.plan(session)
    return result


def _mentions(text: str, path: str, source: SourceTree) -> bool:
    """Tell whether a text names a file, by its path or by a name that no other file has."""
    name = posixpath.basename(path)
    return path in text or (name in text and source.resolve(name) == [path])
