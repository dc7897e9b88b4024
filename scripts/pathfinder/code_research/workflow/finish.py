"""Complete a research, once everything that it says about the code has been found true."""

from __future__ import annotations

import posixpath
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

from pathfinder import git, store
from pathfinder.code_research import permits
from pathfinder.code_research.baseline import citation_baseline, drift, storage
from pathfinder.code_research.baseline.citation_baseline import CitationBaseline
from pathfinder.code_research.context import memory_brief
from pathfinder.code_research.context.memory_brief import MemoryBrief
from pathfinder.code_research.document import diagram, findings, merge, sections
from pathfinder.code_research.state import DOCUMENT, NOT_APPROVED, CodeSession, sha256
from pathfinder.code_research.verification import VerificationResult
from pathfinder.code_research.workflow import assemble, gate, review, runs
from pathfinder.code_research.workflow.assemble import ResearchDraft
from pathfinder.code_research.workflow.initial_context import optional
from pathfinder.code_research.workflow.runs import ResearchRun
from pathfinder.codebase.imports import graph
from pathfinder.codebase.locate import ranking
from pathfinder.core import clock
from pathfinder.core.redact import redact
from pathfinder.store import Json
from pathfinder.verify.code.source import SourceTree

_EXPECTED_FILES = 5
_STATE_SHOWN = ("research_complete", "research_completed_at", "last_research_commit", "review_state")


def finish(session: CodeSession) -> Json:
    """Calling it again with nothing changed changes nothing."""
    gate.require_research_phase(session)
    raw, run, source = session.read_bytes(DOCUMENT), runs.pending(session), session.source()
    completed = session.read_text(DOCUMENT) if not run and storage.was_completed(session) else None
    known = (
        storage.load_or_rebuild_baseline(session, completed) if completed else storage.load_baseline(session)
    )
    draft = assemble.assemble(session, run, known.history)
    verdict = assemble.examine(session, draft, source)
    warnings = assemble.notes(session, draft, verdict)
    if run and not run.parts and session.fingerprint() == run.base:
        warnings.append(f"{DOCUMENT} is as it was before this run: its worker may have failed.")
    as_accepted = raw is not None and sha256(raw) == known.document
    if run or not as_accepted or not session.is_set("research_complete"):
        if session.is_approved() and draft.text == session.read_text(DOCUMENT):
            session = _accept_approved(session, draft, verdict, source, known)
        else:
            session = _complete(session, run, draft, verdict, source, known, raw, warnings)
    return _result(session, run, source, warnings)


def _complete(
    session: CodeSession,
    run: ResearchRun | None,
    draft: ResearchDraft,
    verdict: VerificationResult,
    source: SourceTree,
    known: CitationBaseline,
    raw: bytes | None,
    warnings: list[str],
) -> CodeSession:
    brief = memory_brief.read(session.project, session.work_dir, datetime.now(UTC))
    text = _furnished(session, draft.text, verdict, source, brief, warnings)
    recorded = citation_baseline.record(text, verdict, source, known.history)
    if known.pins and not draft.is_new:
        recorded = _carry_over(recorded, known, run, draft.redone, text, source)
    pruned = len(known.findings.keys() - recorded.findings.keys())
    text = merge.with_log_entry(text, known.log, draft.summary, draft.deduped, pruned)
    commit = git.head(source.root)
    recorded = replace(recorded, document=sha256(text), commit=commit, log=sections.log(text))
    session, _ = gate.withdraw_if_edited(session)
    with store.transaction(session.work_dir) as save:
        storage.refuse_if_rewritten(session, raw)
        for name, part in draft.origins.items():
            if name != DOCUMENT and part != session.read_text(name):
                save.write(name, part)  # the same, without its secrets
        save.write(DOCUMENT, text)
        save.write(citation_baseline.NAME, recorded.dump())
    permits.allow_only(session.work_dir, [DOCUMENT])
    keys = _completed(commit) | NOT_APPROVED | {"cross_project_memory": brief.provenance}
    return session.update(**keys, review_state="in_progress")


def _accept_approved(
    session: CodeSession,
    draft: ResearchDraft,
    verdict: VerificationResult,
    source: SourceTree,
    known: CitationBaseline,
) -> CodeSession:
    """A true document that was approved in deep-work gets its ledger, and keeps every byte."""
    commit = git.head(source.root)
    recorded = citation_baseline.record(draft.text, verdict, source, known.history)
    recorded = replace(
        recorded, document=session.fingerprint() or "", commit=commit, log=sections.log(draft.text)
    )
    with store.transaction(session.work_dir) as save:
        save.write(citation_baseline.NAME, recorded.dump())
    return session.update(**_completed(commit))


def _completed(commit: str | None) -> Json:
    return {
        "research_complete": True,
        "research_completed_at": clock.now(),
        "last_research_commit": commit,
        "research_run": {},
        "status": "completed",
    }


def _furnished(
    session: CodeSession,
    text: str,
    verdict: VerificationResult,
    source: SourceTree,
    brief: MemoryBrief,
    warnings: list[str],
) -> str:
    """The text with the two parts that code writes: the diagram, and the memory brief."""
    cited = [path for path, _ in Counter(each.file.path for each in verdict.verified).most_common()]
    if cited:
        imports = optional("Reading the imports", lambda: graph.build(source.root), warnings)
        edges = {(edge.source, edge.target): edge.kind for edge in imports.edges} if imports else {}
        linked = {path for edge in edges if set(edge) <= set(cited) for path in edge}
        drawn = diagram.draw(sorted(cited, key=lambda path: path not in linked), edges)
        text = diagram.with_diagram(text, drawn, korean=session.is_korean)
    quoted = None if brief.text is None else redact(brief.text)
    return sections.with_section(text, sections.MEMORY, sections.title(sections.MEMORY), quoted)


def _carry_over(
    fresh: CitationBaseline,
    known: CitationBaseline,
    run: ResearchRun | None,
    redone: frozenset[str],
    text: str,
    source: SourceTree,
) -> CitationBaseline:
    """Keep the old record of whatever nobody looked at again, or finishing would turn stale into true."""
    untouched = {owner for owner, said in fresh.wordings.items() if known.wordings.get(owner) == said}
    kept = {
        each.pin.key: each.pin
        for each in drift.measure(text, known, source).observations
        if each.pin and each.owner not in redone and each.status.state != "holds"
        if each.owner in untouched or (each.status.state == "moved" and each.pin.written)
    }
    passed_over = untouched - redone
    searched = {(each.owner, each.text): each for each in known.searches if each.owner in passed_over}
    saw_new_files = run and run.mode == "incremental" and all(map(runs.is_finding, passed_over & {*run.redo}))
    return replace(
        fresh,
        pins=[kept.get(pin.key, pin) for pin in fresh.pins],
        searches=[searched.get((each.owner, each.text), each) for each in fresh.searches],
        inventory=fresh.inventory if saw_new_files else known.inventory,
    )


def _result(session: CodeSession, run: ResearchRun | None, source: SourceTree, warnings: list[str]) -> Json:
    text, approved = session.read_text(DOCUMENT) or "", session.is_approved()
    ranked = optional(
        "Ranking the files", lambda: ranking.locate(source.root, session.task, _EXPECTED_FILES), warnings
    )
    result = gate.result_header(session, "exit_gate" if approved else "review") | {
        **{key: session.meta.get(key) for key in _STATE_SHOWN},
        "research_approved": approved,
        "cross_project_memory": session.mapping("cross_project_memory"),
        "summary": sections.bodies(text).get("summary", ""),
        "findings": [finding.id for finding in findings.read(text)],
        "parts": [
            session.relative_path(session.work_dir / name)
            for name in (run.parts if run else ())
            if session.read_bytes(name)
        ],
        "unmentioned": [hit.path for hit in ranked or () if not _mentions(text, hit.path, source)],
        "stale": gate.stale(session),
        "warnings": warnings,
    }
    return result if approved else result | {"review": review.plan(session)}


def _mentions(text: str, path: str, source: SourceTree) -> bool:
    name = posixpath.basename(path)
    return path in text or (name in text and source.resolve(name) == [path])
