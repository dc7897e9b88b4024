"""Earlier researches of this project, which the user may want the workers to start from."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from pathfinder.code_research import lookup
from pathfinder.code_research.baseline import storage
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.search.ranking import rank
from pathfinder.store import Json

_MOST = 3


def list_others(session: CodeSession) -> list[Json]:
    """List every other research.md of the project, with its `task`, and its `session` where known."""
    by_document: dict[Path, Json] = {
        other.document: {"session": other.id, "task": clip(one_line(other.task), 200)}
        for other in lookup.readable(session.project)
        if other.document.is_file() and (storage.was_completed(other) or not other.is_own)
    }
    for path in sorted(session.project.glob(f".deep-work/*/{DOCUMENT}"), reverse=True):
        with suppress(Refusal, OSError):
            by_document.setdefault(path, {"session": None, "task": _title(session.project, path)})
    return [
        {"document": session.relative_path(path), **row}
        for path, row in by_document.items()
        if path != session.document
    ]


def suggest(session: CodeSession) -> list[Json]:
    """Pick a few earlier researches to offer the user: those with a similar task, then the latest."""
    rows = list_others(session)
    alike = [rows[position] for position in rank(session.task, [row["task"] for row in rows], _MOST)]
    return (alike + [row for row in rows if row not in alike])[:_MOST]


def choose(session: CodeSession, wanted: str) -> str:
    """Return the path of the earlier research that `wanted` names by path or by session, or refuse."""
    rows = list_others(session)
    for row in rows:
        if wanted in (row["document"], row["session"]):
            return str(row["document"])
    choices = ", ".join(row["document"] for row in rows[:5]) or "there is none"
    raise Refusal(f'baseline: "{wanted}" is not an earlier research of this project ({choices}).')


def _title(project: Path, path: Path) -> str:
    opening = files.read_text(files.inside(project, path)).lstrip().partition("\n")[0]
    return clip(one_line(opening.lstrip("# ").removeprefix("Research:")), 200)
