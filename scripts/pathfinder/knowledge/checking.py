"""One check over research sessions, code findings and lessons."""

from pathlib import Path

from pathfinder.code_research import api as code_research
from pathfinder.memory.api import lesson_problems
from pathfinder.research import check as checking
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def check(root: Path, wanted: str | None, mend: bool) -> Json:
    """Everything in the project, or only the `wanted` session."""
    if wanted is None:
        sessions = [Session(root, row["id"]) for row in index.listing(root) if row["kind"] == "web"]
    else:
        sessions = [] if code_research.find_if_code(root, wanted) else [catalog.find(root, wanted)]
    checked = [checking.check_session(session) for session in sessions]
    findings = code_research.check(root, wanted, mend=mend)
    lessons = lesson_problems(root) if wanted is None else []
    problems = [f"{result['session']}: {problem}" for result in checked for problem in result["problems"]]
    stale = sum(map(code_research.is_stale, findings))
    return {
        "ok": not (problems or lessons or stale),
        "problems": problems + lessons,
        "stale": stale,
        "sessions": checked,
        "findings": findings,
    }
