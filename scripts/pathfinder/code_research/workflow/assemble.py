"""Assemble the document that a run has produced, and report each problem in the file that it came from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pathfinder.code_research.baseline import unwatched
from pathfinder.code_research.document import checklist, edits, merge, sections
from pathfinder.code_research.document.numbering import FindingHistory, assign_numbers
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.code_research.verification import VerificationResult, verify
from pathfinder.code_research.workflow import runs
from pathfinder.code_research.workflow.runs import ResearchRun
from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, one_line
from pathfinder.verify.code.results import CodeProblem
from pathfinder.verify.code.source import SourceTree

_MOST_PROBLEMS = 60


@dataclass(frozen=True)
class ResearchDraft:
    """A numbered document that is not yet verified or saved."""

    document: ResearchDocument
    summary: str
    """What the refinement log will say of this version."""
    deduped: int
    parts: dict[str, ResearchDocument]
    """The workers' files that it was merged from, by name, without their secrets."""
    is_new: bool = False
    """Whether all of it was researched in this run."""
    redone: frozenset[str] = frozenset()
    """The findings and sections that a worker was assigned and has written again."""


def assemble(session: CodeSession, run: ResearchRun | None, history: FindingHistory) -> ResearchDraft:
    """Make a draft by merging the run's parts, or from research.md if that was written directly."""
    existing = _read(session, DOCUMENT)
    was_written_directly = existing is not None and (run is None or session.fingerprint() != run.base)
    if run:
        parts = {name: part for name in run.parts if (part := _read(session, name))}
        if not was_written_directly:
            _require_complete_parts(session, run, parts)
        can_merge = existing is not None if run.is_partial else not was_written_directly
        if parts and can_merge:
            return _merge_parts(session, run, history, existing, parts)
    if existing is None:
        path = session.relative_path(session.document)
        raise Refusal(f"{path} is not written yet. Have its worker write it, then try again.")
    [numbered] = assign_numbers([existing], history, revising=run is None or run.is_partial)
    is_solo_run = bool(run and was_written_directly and not run.parts)
    summary = "left as it was"
    if was_written_directly:
        summary = _log_summary(run if is_solo_run else None, history)
    return ResearchDraft(edits.without_withdrawn(numbered), summary, 0, {}, is_new=is_solo_run)


def verify_or_refuse(
    session: CodeSession, document: ResearchDocument, source: SourceTree
) -> VerificationResult:
    """Verify a whole document. Refuse it if a citation is false or the checklist finds a gap."""
    result = verify(document, source, zero_base=session.is_zero_base)
    gaps = checklist.gaps(
        document,
        with_snippet=result.sections_with_snippet,
        with_citation=result.sections_with_citation,
        zero_base=session.is_zero_base,
    )
    problems = [_at_origin(document, problem) for problem in result.problems]
    problems += [Problem("incomplete", (DOCUMENT,), gap) for gap in gaps]
    _refuse_if_any(problems)
    return result


def verify_file(session: CodeSession, name: str) -> list[str]:
    """Verify one worker's file by itself, saving nothing. Refuse its problems, and return its warnings."""
    document = _read(session, name) if name in (DOCUMENT, *runs.PARTS) else None
    if document is None:
        folder = session.relative_path(session.work_dir)
        raise Refusal(f"{name} is not a research document in {folder}, or is not written yet.")
    if name == DOCUMENT:
        result = verify_or_refuse(session, document, session.source())
    else:
        result = _verify_part(session, name, document)
    return warnings_for(session, document, result) + _absences_without_search(session, document)


def _absences_without_search(session: CodeSession, document: ResearchDocument) -> list[str]:
    """Warn of the findings that `check` would list as unchecked, while a search can still be added."""
    if session.is_zero_base:
        return []
    warnings = []
    for finding in document.findings:
        if words := unwatched.absence_without_search(finding.text):
            warnings.append(
                f'"{clip(one_line(finding.text), 60)}" says "{words}" with no search. '
                'If one can show it, add `search "text" in glob => files`'
            )
    return warnings


def warnings_for(session: CodeSession, document: ResearchDocument, result: VerificationResult) -> list[str]:
    """Return the warnings of a verification, and one more if some findings cite no code."""
    warnings = [str(_at_origin(document, warning)) for warning in result.warnings]
    backed = {lines.owner for lines in result.verified} | {search.owner for search in result.searches}
    uncited = [
        finding.id for finding in document.findings if finding.id not in backed and not finding.withdrawn
    ]
    if uncited and not session.is_zero_base:
        warnings.append(f"{', '.join(uncited)}: no `path:line` is cited, so nothing can be checked later")
    return warnings


def _verify_part(session: CodeSession, name: str, part: ResearchDocument) -> VerificationResult:
    result = verify(part, session.source(), zero_base=session.is_zero_base)
    problems = [_at_origin(part, problem) for problem in result.problems]
    need_no_snippet = set(result.sections_with_snippet)
    run = runs.pending(session)
    if run and run.is_partial:
        problems += _skipped_assignments(run, name, part)
        # In an update, a heading that was not assigned only holds restated findings.
        need_no_snippet |= set(sections.SCOPES) - set(run.redo)
    if not session.is_zero_base:
        gaps = checklist.snippet_gaps(
            part, with_snippet=need_no_snippet, with_citation=result.sections_with_citation
        )
        problems += [Problem("incomplete", (name,), gap) for gap in gaps]
    _refuse_if_any(problems)
    return result


def _at_origin(document: ResearchDocument, problem: CodeProblem) -> Problem:
    """Move a problem from its row in the document to the file and row where that line was written."""
    line = document.lines[problem.row]
    if not line.file:
        return Problem(problem.code, (DOCUMENT,), problem.message)
    return CodeProblem(problem.code, line.row, problem.message, line.file)


def _read(session: CodeSession, name: str) -> ResearchDocument | None:
    """Read a file without its secrets. Return None if it is missing or blank."""
    text = session.read_text(name)
    if not text or not text.strip():
        return None
    if session.is_own:
        text = _with_relative_paths(text, session.source_root())
    return ResearchDocument.parse(redact(text), name)


def _with_relative_paths(text: str, root: Path) -> str:
    """Cut the source folder off each cited or backticked path, since it is another on every machine."""
    folder = re.escape(f"{root}/")
    return re.sub(rf"(?<=`){folder}(?=[^`\s]+`)|(?<![\w/.]){folder}(?=\S+(?::|#L)[0-9])", "", text)


def _merge_parts(
    session: CodeSession,
    run: ResearchRun,
    history: FindingHistory,
    existing: ResearchDocument | None,
    parts: dict[str, ResearchDocument],
) -> ResearchDraft:
    if run.is_partial and existing:
        [base] = assign_numbers([existing], history, revising=True)
        history = history.including(base)
        writable = ["summary", *run.redo]
    else:
        base = ResearchDocument.parse(f"# Research: {clip(one_line(redact(session.task)), 200)}\n")
        writable = list(sections.SCOPES)
    numbered = assign_numbers(list(parts.values()), history, revising=run.is_partial)
    merged = merge.merge(base, numbered, writable)
    written: set[str] = set()
    for part in parts.values():
        written |= _owners(part)
    return ResearchDraft(
        merged.document,
        _log_summary(run, history),
        merged.deduped,
        parts,
        is_new=not run.is_partial,
        redone=frozenset(written.intersection(run.redo)),
    )


def _log_summary(run: ResearchRun | None, history: FindingHistory) -> str:
    if run and run.is_partial:
        known = [owner for owner in run.redo if owner in sections.ORDER or runs.is_finding(owner)]
        return f"{run.mode} run: {', '.join(known)}"
    if run and run.parts:
        return f"merged {', '.join(run.areas)}"
    if not history.texts:
        return "first research"
    return "researched again" if run else "edited"


def _owners(document: ResearchDocument) -> set[str]:
    """Return the ids of a document's findings and the keys of its sections."""
    return {finding.id for finding in document.findings} | set(document.bodies)


def _require_complete_parts(
    session: CodeSession, run: ResearchRun, parts: dict[str, ResearchDocument]
) -> None:
    """Refuse if a worker's file is missing, or leaves out something that an update assigned to it."""
    problems = []
    for name in run.parts:
        if name not in parts:
            path = session.relative_path(session.work_dir / name)
            problems.append(Problem("missing_part", (), f"{path} is missing: its worker did not finish."))
    if problems:
        raise Refusal(
            *problems,
            f"Parts kept: {', '.join(parts) or 'none'}. Ask the user: redo only the failed areas (call "
            "code_start with this session), redo all (with force_rerun), write the missing part or "
            f"{DOCUMENT} by hand, or abort.",
        )
    if run.is_partial:
        for name, part in parts.items():
            problems += _skipped_assignments(run, name, part)
        _refuse_if_any(problems)


def _skipped_assignments(run: ResearchRun, name: str, part: ResearchDocument) -> list[Problem]:
    """Report each finding and section that this file of an update was assigned, and does not have."""
    written = _owners(part)
    problems = []
    for area, owners in run.areas.items():
        if run.output(area) != name:
            continue
        for owner in owners:
            if owner in written:
                continue
            if runs.is_finding(owner):
                message = f"{owner} is neither restated nor withdrawn"
            else:
                message = f'"## {sections.title(owner)}" is to be written again, and is missing'
            problems.append(Problem("incomplete", (name,), message))
    return problems


def _refuse_if_any(problems: Sequence[Problem]) -> None:
    if not problems:
        return
    shown: list[Problem | str] = [*dict.fromkeys(problems[:_MOST_PROBLEMS])]
    if len(problems) > _MOST_PROBLEMS:
        shown.append(f"… and {len(problems) - _MOST_PROBLEMS} more.")
    raise Refusal(*shown, "Nothing was saved. Fix these, then call again.")
