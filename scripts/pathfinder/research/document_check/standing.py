"""What `check` and `search` say of a stored check of a document. Nothing is fetched or saved."""

import shlex
from pathlib import Path
from typing import Any

from pathfinder.core import files
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import counted
from pathfinder.research.check import refuse_conflicts
from pathfinder.research.document_check import preparing, results, state
from pathfinder.research.document_check.state import Check
from pathfinder.research.reading import user_sources
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def check_document_session(session: Session) -> Json:
    """List the damage to a check's files as `problems`, and what its document needs as `warnings`."""
    result: Json = {"session": session.id, "document": None, "problems": [], "warnings": []}
    try:
        refuse_conflicts(session)
        result["document"] = document = session.read().meta["document"]
        state.read_verdicts(session)
        reported_statements(session)
        # A session from a clone could name any file, so its document is not opened.
        if user_sources.named_here(session) is None:
            warnings = [f"{document} was checked on another machine, and may have changed since."]
        else:
            warnings = _warnings(state.read_check(session))
    except Refusal as refusal:
        return result | {"problems": refusal.problems}
    if warnings:
        command = ["pathfinder", "verify", document]
        if sources := session.read().meta.get("sources"):
            command += [word for source in sources for word in ("--sources", source)]
        result["warnings"] = [" ".join([*warnings, f"To check it again: {shlex.join(command)}"])]
    return result


def _warnings(check: Check) -> list[str]:
    try:
        cited = preparing.open_document(check.session.project, check.document).cited
    except (Refusal, OSError):
        return [f"{check.document} is gone, or can no longer be read."]
    findings = check.findings
    links = [each.address for each in cited.citations if is_web(each.address)]
    checked_links = [address for _, address in findings.citations if is_web(address)]
    if (cited.markdown, links) != (findings.markdown, checked_links):
        return [f"{check.document} has changed since it was checked."]
    faults = []
    if failed := len(results.failures(check)):
        faults.append(counted(failed, "failed statement"))
    if failed := sum(source.fails for source in findings.sources.values()):
        faults.append(counted(failed, "failed source"))
    if check.waiting:
        faults.append(f"{counted(len(check.waiting), 'statement')} not judged")
    return [f"{check.document} has {', '.join(faults)}."] if faults else []


def reported_statements(session: Session) -> list[Json]:
    """Return each statement's `id`, `text`, `verdict` and `sources` from the committed report."""
    path = Path(files.inside(session.folder, results.REPORT_FILES["json"]))
    if not path.exists():
        return []
    content: Any = files.read_json(path)
    statements = []
    try:
        for row in content["statements"]:
            fields: Json = {key: str(row[key]) for key in ("id", "text", "verdict")}
            statements.append(fields | {"sources": list(map(str, row["sources"]))})
    except (TypeError, KeyError) as error:
        raise Refusal(f"{path} is damaged. Run `pathfinder verify` on its document again.") from error
    return statements
