"""Which findings of completed researches still hold, and the list of those findings."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pathfinder.code_research import lookup
from pathfinder.code_research.baseline import storage
from pathfinder.code_research.baseline.drift import STALE, Drift, Observation
from pathfinder.code_research.document import findings, sections
from pathfinder.code_research.state import DOCUMENT, Study
from pathfinder.core.errors import Refusal, explain
from pathfinder.store import Json
from pathfinder.text.markdown import parse
from pathfinder.verify.code import citations
from pathfinder.verify.code.anchors import STATES


def check(project: Path, session: str | None = None, *, mend: bool = True) -> list[Json]:
    """A row for each finding, with `session`, `id`, `state` (one of STATES), `path`, `line` and `detail`.

    A section has a row, with its title as `id`, when it alone rests on code that is no longer as it was.
    A research that can't be read has one `gone` row, so that it hides no other and passes no CI.
    """
    if session is not None:
        study = lookup.find_if_code(project, session)
        return _check(study, mend) if study else []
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
    for study in lookup.readable(project):
        with suppress(Refusal, OSError):
            text = (study.text(DOCUMENT) if storage.was_completed(study) else None) or ""
            page = parse(text)
            for finding in findings.read(text):
                cited = citations.find(" ".join(page.text(finding.rows).split("\n")))
                places = [
                    citations.place(c.path, c.start, c.end)
                    for c in cited
                    if citations.looks_like_a_file(c.path)
                ]
                listed.append(
                    {
                        "session": study.id,
                        "task": study.task,
                        "id": finding.id,
                        "text": finding.text,
                        "citations": places,
                        "document": study.shown(study.document),
                    }
                )
    return listed


def rows(study: Study, drift: Drift) -> list[Json]:
    by_owner: dict[str, list[Observation]] = {finding.id: [] for finding in findings.read(drift.text)}
    tagged = set(by_owner)
    told = {_subject(each) for each in drift.observations if each.owner in tagged}
    for each in drift.observations:
        if each.owner in tagged or (each.fate.state != "holds" and _subject(each) not in told):
            by_owner.setdefault(each.owner, []).append(each)
    return [_row(study, owner, seen) for owner, seen in by_owner.items()]


def _check(study: Study, mend: bool) -> list[Json]:
    marked = study.is_set("research_complete") or study.is_set("research_approved")
    if not storage.was_completed(study) or (not study.is_own and not study.work_dir.exists()):
        return []  # deep-work leaves the state file when a session's documents are cleaned up
    # While workers are rewriting the document, its citations may already be the new ones.
    return rows(*storage.audit(study, mend=mend and marked))


def _subject(seen: Observation) -> tuple[str, str, object]:
    """Equal for two observations that bring the same news."""
    if seen.fate.state == "moved":
        return seen.fate.state, seen.fate.path, None
    symbol = seen.pin and seen.pin.anchor.symbol
    return seen.fate.state, seen.fate.path, symbol or seen.fate.first or seen.fate.detail


def _row(study: Study, owner: str, seen: Sequence[Observation]) -> Json:
    row = {"session": study.id, "id": sections.title(owner, zero_base=study.is_zero_base)}
    if not seen:
        return row | {"state": "holds", "path": None, "line": None, "detail": "cites no code"}
    worst = max((each.fate for each in seen), key=lambda fate: STATES.index(fate.state))
    details = dict.fromkeys(each.fate.detail for each in seen if each.fate.state == worst.state)
    return row | {
        "state": worst.state,
        "path": worst.path or None,
        "line": worst.first if worst.path else None,
        "detail": "; ".join(filter(None, details)),
    }
