"""One check over research sessions, checked documents, code findings and lessons."""

from pathlib import Path

from pathfinder.code_research import api as code_research
from pathfinder.memory.api import lesson_problems
from pathfinder.research.api import check_document_session, check_session
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def check_project(root: Path, wanted: str | None, fix: bool) -> Json:
    """Check the quotations, documents, code findings and lessons of the project, or the `wanted` session.

    With `fix`, a citation whose code has only moved is rewritten.
    """
    if wanted is None:
        kinds = {row["id"]: row["kind"] for row in index.listing(root)}
    elif code_research.find_if_code(root, wanted):
        kinds = {}
    else:
        session = catalog.find(root, wanted)
        kinds = {session.id: session.read().meta["kind"]}
    checked = [check_session(Session(root, name)) for name, kind in kinds.items() if kind == "web"]
    documents = [check_document_session(Session(root, name)) for name in kinds if kinds[name] == "verify"]
    findings = code_research.check(root, wanted, fix=fix)
    lessons = lesson_problems(root) if wanted is None else []
    problems, warnings = [], []
    for result in (*checked, *documents):
        warnings += [f"{result['session']}: {warning}" for warning in result["warnings"]]
        problems += [f"{result['session']}: {problem}" for problem in result["problems"]]
    stale = sum(map(code_research.is_stale, findings))
    return {
        "ok": not (problems or lessons or stale),
        "problems": problems + lessons,
        "warnings": warnings,
        "stale": stale,
        "sessions": checked,
        "documents": documents,
        "findings": findings,
    }
