"""Assemble the document that a run has produced, and name each of its faults where it can be fixed."""

from __future__ import annotations

from dataclasses import dataclass

from pathfinder.code_research import verification
from pathfinder.code_research.document import checklist, findings, merge, numbering, sections
from pathfinder.code_research.document.numbering import FindingHistory
from pathfinder.code_research.state import DOCUMENT, CodeSession
from pathfinder.code_research.verification import Problem, VerificationResult
from pathfinder.code_research.workflow import runs
from pathfinder.code_research.workflow.runs import ResearchRun
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, one_line
from pathfinder.verify.code.source import SourceTree

_MOST_FAULTS = 60


@dataclass(frozen=True)
class ResearchDraft:
    text: str
    summary: str
    """What the refinement log says of this version."""
    deduped: int
    origins: dict[str, str]
    """The files that it was made of, by name, without their secrets."""
    is_new: bool = False
    """Whether all of it was researched in this run."""
    redone: frozenset[str] = frozenset()
    """Otherwise, the findings and sections that a worker was assigned and has written again."""


def assemble(session: CodeSession, run: ResearchRun | None, history: FindingHistory) -> ResearchDraft:
    written = _read(session, DOCUMENT)
    parts = {name: text for name in (run.parts if run else ()) if (text := _read(session, name))}
    by_hand = written is not None and (run is None or session.fingerprint() != run.base)
    missing = [name for name in (run.parts if run else ()) if name not in parts]
    if run and missing and not by_hand:
        raise Refusal(*_missing(session, run, missing))
    if run and not by_hand:
        _refuse([fault for name, text in parts.items() for fault in _left_undone(run, name, text)])
    if run and parts and (run.is_partial or not by_hand) and (written or not run.is_partial):
        return _merged(session, run, history, written, parts)
    if not written:
        raise Refusal(
            f"{session.relative_path(session.document)} is not written yet. Have its worker write it, "
            "then try again."
        )
    [text] = numbering.number([written], history, revising=run is None or run.is_partial)
    is_new = bool(run and by_hand and not run.parts)  # a solo worker writes the document itself
    summary = _summary(run if is_new else None, history) if by_hand else "left as it was"
    return ResearchDraft(merge.without_withdrawn(text), summary, 0, {DOCUMENT: written}, is_new)


def examine(session: CodeSession, draft: ResearchDraft, source: SourceTree) -> VerificationResult:
    """The proof of a draft; refused if any citation is false or the checklist has a gap."""
    verdict = verification.verify(draft.text, source, zero_base=session.is_zero_base)
    gaps = checklist.gaps(
        draft.text, shown=verdict.shown, cited=verdict.cited, zero_base=session.is_zero_base
    )
    _refuse([*(at_origin(draft, each) for each in verdict.problems), *(f"{DOCUMENT}: {gap}" for gap in gaps)])
    return verdict


def examine_file(session: CodeSession, name: str) -> list[str]:
    """Check one worker's file by itself, saving nothing. Returns notes that don't stand in the way."""
    text = _read(session, name) if name in (DOCUMENT, *runs.PARTS) else None
    if not text:
        raise Refusal(
            f"{name} is not a research document in {session.relative_path(session.work_dir)}, or is "
            "not written yet."
        )
    draft, source = ResearchDraft(text, "", 0, {name: text}), session.source()
    if name == DOCUMENT:
        verdict = examine(session, draft, source)
    else:
        verdict = verification.verify(text, source, zero_base=session.is_zero_base)
        run = runs.pending(session)
        # In an update, a heading that was not assigned only holds restated findings.
        unassigned = set(sections.SCOPES) - set(run.redo) if run and run.is_partial else set()
        gaps = checklist.section_gaps(text, shown=verdict.shown | unassigned, cited=verdict.cited)
        faults = [at_origin(draft, each) for each in verdict.problems]
        faults += _left_undone(run, name, text) if run else []
        _refuse(faults + [f"{name}: {gap}" for gap in gaps if not session.is_zero_base])
    return notes(session, draft, verdict)


def notes(session: CodeSession, draft: ResearchDraft, verdict: VerificationResult) -> list[str]:
    backed = {each.owner for each in verdict.verified} | {owner for owner, _, _ in verdict.searches}
    bare = [each.id for each in findings.read(draft.text) if each.id not in backed and not each.withdrawn]
    uncited = [f"{', '.join(bare)}: no `path:line` is cited, so nothing can be checked later"] if bare else []
    return [at_origin(draft, each) for each in verdict.notes] + ([] if session.is_zero_base else uncited)


def at_origin(draft: ResearchDraft, problem: Problem) -> str:
    """A problem with the file and line that it came from: where the most lines from there on are the same."""
    wanted = _untagged(draft.text)[problem.row : problem.row + 12]
    places = []
    for name, text in draft.origins.items():
        lines = _untagged(text)
        for row in (row for row, line in enumerate(lines) if [line] == wanted[:1]):
            same = [here == there for here, there in zip(lines[row:], wanted, strict=False)]
            places.append(([*same, False].index(False), -abs(row - problem.row), f"{name} line {row + 1}"))
    return f"{max(places)[2] if places else DOCUMENT}: {problem.message}"


def _untagged(text: str) -> list[str]:
    return findings.TAG.sub("", text).split("\n")


def _read(session: CodeSession, name: str) -> str | None:
    text = session.read_text(name)
    return redact(text) if text and text.strip() else None


def _merged(
    session: CodeSession,
    run: ResearchRun,
    history: FindingHistory,
    written: str | None,
    parts: dict[str, str],
) -> ResearchDraft:
    if run.is_partial and written:
        [base] = numbering.number([written], history, revising=True)
        history, origins = history.including(base), {DOCUMENT: written} | parts
        writable = ["summary", *run.redo]
    else:
        base, origins = f"# Research: {clip(one_line(redact(session.task)), 200)}\n", parts
        writable = list(sections.SCOPES)
    numbered = numbering.number(list(parts.values()), history, revising=run.is_partial)
    merged = merge.merge(base, numbered, writable)
    redone = frozenset(owner for part in parts.values() for owner in _owners(part) if owner in run.redo)
    return ResearchDraft(
        merged.text, _summary(run, history), merged.deduped, origins, not run.is_partial, redone
    )


def _summary(run: ResearchRun | None, history: FindingHistory) -> str:
    if run is None:
        return "edited" if history.texts else "first research"
    if run.is_partial:
        known = [owner for owner in run.redo if owner in sections.ORDER or runs.is_finding(owner)]
        return f"{run.mode} run: {', '.join(known)}"
    if run.parts:
        return f"merged {', '.join(run.areas)}"
    return "researched again" if history.texts else "first research"


def _owners(text: str) -> set[str]:
    return {finding.id for finding in findings.read(text)} | set(sections.bodies(text))


def _left_undone(run: ResearchRun, name: str, text: str) -> list[str]:
    """What an update was assigned and doesn't touch."""
    written = _owners(text)
    assigned = [owner for area, owners in run.areas.items() if run.output(area) == name for owner in owners]
    return [
        f"{name}: {owner} is neither restated nor withdrawn"
        if runs.is_finding(owner)
        else f'{name}: "## {sections.title(owner)}" is to be written again, and is missing'
        for owner in assigned
        if run.is_partial and owner not in written
    ]


def _missing(session: CodeSession, run: ResearchRun, missing: list[str]) -> list[str]:
    kept = ", ".join(name for name in run.parts if name not in missing) or "none"
    return [
        *(
            f"{session.relative_path(session.work_dir / name)} is missing: its worker did not finish."
            for name in missing
        ),
        f"Parts kept: {kept}. Ask the user: redo only the failed areas (call code_start with this session), "
        f"redo all (with force_rerun), write the missing part or {DOCUMENT} by hand, or abort.",
    ]


def _refuse(faults: list[str]) -> None:
    if faults:
        more = [f"… and {len(faults) - _MOST_FAULTS} more."] if len(faults) > _MOST_FAULTS else []
        raise Refusal(
            *dict.fromkeys(faults[:_MOST_FAULTS]), *more, "Nothing was saved. Fix these, then call again."
        )
