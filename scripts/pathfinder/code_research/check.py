"""Which findings of completed researches still hold, and the list of those findings."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pathfinder.code_research import lookup
from pathfinder.code_research.baseline import storage
from pathfinder.code_research.baseline.drift import STALE, Drift, DriftItem
from pathfinder.code_research.document import findings, sections
from pathfinder.code_research.state import DOCUMENT, CodeSession
from pathfinder.core.errors import Refusal, explain
from pathfinder.store import Json
from pathfinder.text.markdown import parse
from pathfinder.verify.code import citations
from pathfinder.verify.code.anchors import STATES


def check(project: Path, session_id: str | None = None, *, mend: bool = True) -> list[Json]:
    """A row for each finding, with `session`, `id`, `state` (one of STATES), `path`, `line` and `detail`.

    A section has a row, with its title as `id`, when it alone rests on code that is no longer as it was.
    A research that can't be read has one `gone` row, so that it hides no other and passes no CI.
    """
    if session_id is not None:
        session = lookup.find_if_code(project, session_id)
        return _check(session, mend) if session else []
    checked = []
    for name in lookup.ids(project):
        try:
            checked += _check(lookup.find(project, name), mend)
        except (Refusal, OSError) as error:
            detail = " ".join(explain(error))
            checked.append(
                {
                    "session": name,
                    "id": DOCUMENT,
                    "state": "gone",
                    "path": None,
                    "line": None,
                    "detail": detail,
                }
            )
    return checked


def is_stale(row: Json) -> bool:
    return row["state"] in STALE


def all_findings(project: Path) -> list[Json]:
    """`session`, `task`, `id`, `text`, `citations` and `document` of every finding. No source is read."""
    listed = []
    for session in lookup.readable(project):
        with suppress(Refusal, OSError):
            text = (session.read_text(DOCUMENT) if storage.was_completed(session) else None) or ""
            page = parse(text)
            for finding in findings.read(text):
                cited = citations.find(" ".join(page.text(finding.rows).split("\n")))
                places = [
                    citations.format_location(c.path, c.start, c.end)
                    for c in cited
                    if citations.looks_like_file(c.path)
                ]
                listed.append(
                    {
                        "session": session.id,
                        "task": session.task,
                        "id": finding.id,
                        "text": finding.text,
                        "citations": places,
                        "document": session.relative_path(session.document),
                    }
                )
    return listed


def rows(session: CodeSession, drift: Drift) -> list[Json]:
    by_owner: dict[str, list[DriftItem]] = {finding.id: [] for finding in findings.read(drift.text)}
    tagged = set(by_owner)
    told = {_subject(each) for each in drift.observations if each.owner in tagged}
    for each in drift.observations:
        if each.owner in tagged or (each.status.state != "holds" and _subject(each) not in told):
            by_owner.setdefault(each.owner, []).append(each)
    return [_row(session, owner, seen) for owner, seen in by_owner.items()]


def _check(session: CodeSession, mend: bool) -> list[Json]:
    marked = session.is_set("research_complete") or session.is_set("research_approved")
    if not storage.was_completed(session) or (not session.is_own and not session.work_dir.exists()):
        return []  # deep-work leaves the state file when a session's documents are cleaned up
    # While workers are rewriting the document, its citations may already be the new ones.
    return rows(*storage.check_drift(session, mend=mend and marked))


def _subject(seen: DriftItem) -> tuple[str, str, object]:
    """Equal for two observations that bring the same news."""
    if seen.status.state == "moved":
        return seen.status.state, seen.status.path, None
    symbol = seen.pin and seen.pin.anchor.symbol
    return seen.status.state, seen.status.path, symbol or seen.status.first or seen.status.detail


def _row(session: CodeSession, owner: str, seen: Sequence[DriftItem]) -> Json:
    row = {"session": session.id, "id": sections.title(owner, zero_base=session.is_zero_base)}
    if not seen:
        return row | {"state": "holds", "path": None, "line": None, "detail": "cites no code"}
    worst = max((each.status for each in seen), key=lambda status: STATES.index(status.state))
    details = dict.fromkeys(each.status.detail for each in seen if each.status.state == worst.state)
    return row | {
        "state": worst.state,
        "path": worst.path or None,
        "line": worst.first if worst.path else None,
        "detail": "; ".join(filter(None, details)),
    }
