"""List the findings of completed researches, and check which of them still hold."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NotRequired, TypedDict

from pathfinder.code_research import lookup
from pathfinder.code_research.baseline import storage, unwatched
from pathfinder.code_research.baseline.drift import STALE, Drift, DriftItem
from pathfinder.code_research.document import sections
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.core.errors import Refusal, explain
from pathfinder.languages.file_types import is_code, is_parsed
from pathfinder.verify.code import citations
from pathfinder.verify.code.anchors import STATES, AnchorState


class FindingStatus(TypedDict):
    """Whether one finding still holds. `id` is the finding's id, or the title of a section."""

    session: str
    id: str
    state: AnchorState
    path: str | None
    line: int | None
    detail: str
    unchecked: NotRequired[list[str]]
    """What the state says nothing about, because no anchor or search can see it."""


class ListedFinding(TypedDict):
    """One finding of a completed research, with its citations as `path:line`."""

    session: str
    task: str
    id: str
    text: str
    citations: list[str]
    document: str


def check(project: Path, session_id: str | None = None, *, fix: bool = True) -> list[FindingStatus]:
    """Check the findings of one research, or of all, against the source. `fix` saves moved citations.

    A section is listed only when it alone rests on code that is no longer as it was, or calls something
    the newest. When all are checked, a research that can't be read is listed as `gone`, so that it hides no
    other and fails a CI job.
    """
    if session_id is not None:
        session = lookup.find_if_code(project, session_id)
        return _check_session(session, fix) if session else []
    statuses = []
    for name in lookup.ids(project):
        try:
            statuses += _check_session(lookup.find(project, name), fix)
        except (Refusal, OSError) as error:
            detail = " ".join(explain(error))
            statuses.append(
                FindingStatus(session=name, id=DOCUMENT, state="gone", path=None, line=None, detail=detail)
            )
    return statuses


def is_stale(status: FindingStatus) -> bool:
    """Tell whether the code that a finding rests on has changed or is gone."""
    return status["state"] in STALE


def stale_findings(session: CodeSession, drift: Drift) -> list[FindingStatus]:
    """Return the status of each finding and section that the drift has made stale."""
    return [status for status in _statuses(session, drift) if is_stale(status)]


def all_findings(project: Path) -> list[ListedFinding]:
    """List every finding of every completed research that can be read. No source file is opened."""
    listed = []
    for session in lookup.readable(project):
        with suppress(Refusal, OSError):
            if storage.was_completed(session):
                listed += _list_findings(session)
    return listed


def _list_findings(session: CodeSession) -> list[ListedFinding]:
    document = session.read_document()
    listed = []
    for finding in document.findings:
        locations = []
        for cited in citations.find(document.page.text(finding.rows).replace("\n", " ")):
            if citations.looks_like_file(cited.path):
                locations.append(citations.format_location(cited.path, cited.start, cited.end))
        listed.append(
            ListedFinding(
                session=session.id,
                task=session.task,
                id=finding.id,
                text=finding.text,
                citations=locations,
                document=session.relative_path(session.document),
            )
        )
    return listed


def _check_session(session: CodeSession, fix: bool) -> list[FindingStatus]:
    if not storage.was_completed(session):
        return []
    if not session.is_own and not session.work_dir.exists():
        return []  # deep-work leaves the state file when a session's documents are cleaned up.
    # While workers are rewriting the document, its citations may already be the new ones.
    session, drift = storage.check_drift(session, fix=fix and session.is_marked_finished)
    return _statuses(session, drift)


def _statuses(session: CodeSession, drift: Drift) -> list[FindingStatus]:
    """Give each finding a status, and each section that is affected by a change that no finding reports."""
    by_owner: dict[str, list[DriftItem]] = {finding.id: [] for finding in drift.document.findings}
    finding_ids = set(by_owner)
    reported = {_change_key(item) for item in drift.items if item.owner in finding_ids}
    for item in drift.items:
        is_unreported_change = item.status.state != "holds" and _change_key(item) not in reported
        if item.owner in finding_ids or is_unreported_change:
            by_owner.setdefault(item.owner, []).append(item)
    statements = drift.document.statements
    for owner in filter(lambda owner: unwatched.says_newest(statements[owner]), statements):
        by_owner.setdefault(owner, [item for item in drift.items if item.owner == owner and not item.pin])
    statuses = []
    for owner, items in by_owner.items():
        status = _worst_status(session, owner, items)
        if unchecked := _unchecked(statements.get(owner, ""), items, is_finding=owner in finding_ids):
            status["unchecked"] = unchecked
            if status["state"] == "holds" and not status["detail"]:
                status["detail"] = f"not checked: {'; '.join(unchecked)}"
        statuses.append(status)
    return statuses


def _unchecked(statement: str, items: Sequence[DriftItem], *, is_finding: bool) -> list[str]:
    """List what can have become false in a finding or section without changing its state."""
    unchecked = unwatched.unwatched_claims(statement)
    if is_finding and not items:
        unchecked.append("all of it, since it cites no code")
    for item in items:
        path = item.status.path
        if item.pin is None and path and item.status.state == "holds":
            unchecked.append(f"the text of {path}:{item.status.first}, which was never recorded")
        elif item.pin and is_code(path) and not is_parsed(path):
            unchecked.append(f"the code around the cited lines of {path}, whose language is not parsed")
    return list(dict.fromkeys(unchecked))


def _change_key(item: DriftItem) -> tuple[str, str, object]:
    """Return a key that is equal for two items that report the same change in the source."""
    status = item.status
    if status.state == "moved":
        return status.state, status.path, None
    symbol = item.pin and item.pin.anchor.symbol
    return status.state, status.path, symbol or status.first or status.detail


def _worst_status(session: CodeSession, owner: str, items: Sequence[DriftItem]) -> FindingStatus:
    name = sections.title(owner, zero_base=session.is_zero_base)
    if not items:
        detail = "cites no code" if name == owner else ""
        return FindingStatus(session=session.id, id=name, state="holds", path=None, line=None, detail=detail)
    worst = max((item.status for item in items), key=lambda status: STATES.index(status.state))
    details = dict.fromkeys(item.status.detail for item in items if item.status.state == worst.state)
    return FindingStatus(
        session=session.id,
        id=name,
        state=worst.state,
        path=worst.path or None,
        line=worst.first if worst.path else None,
        detail="; ".join(filter(None, details)),
    )
