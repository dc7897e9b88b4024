"""One check over research sessions, code findings and lessons."""

from pathlib import Path

from pathfinder.code_research import api as code_research
from pathfinder.memory.api import lesson_problems
from pathfinder.research.api import check_session
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def check_project(root: Path, wanted: str | None, fix: bool) -> Json:
    """Check the quotations, code findings and lessons of the project, or only the `wanted` session.

    With `fix`, a citation whose code has only moved is rewritten.
    """
    if wanted is None:
        sessions = [Session(root, row["id"]) for row in index.listing(root) if row["kind"] == "web"]
    elif code_research.find_if_code(root, wanted):
        sessions = []
    else:
        session = catalog.find(root, wanted)
        # The check of a document has no ledger, and is renewed by `pathfinder verify`.
        sessions = [] if session.read().meta["kind"] == "verify" else [session]
    checked = [check_session(session) for session in sessions]
    findings = code_research.check(root, wanted, fix=fix)
    lessons = lesson_problems(root) if wanted is None else []
    problems = []
    for result in checked:
        problems += [f"{result['session']}: {problem}" for problem in result["problems"]]
    stale = sum(map(code_research.is_stale, findings))
    return {
        "ok": not (problems or lessons or stale),
        "problems": problems + lessons,
        "warnings": [f"{result['session']}: {line}" for result in checked for line in result["warnings"]],
        "stale": stale,
        "sessions": checked,
        "findings": findings,
    }
