"""After approval: what a plan is made from, and holding the work against it."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pathfinder import git
from pathfinder.code_research import lookup
from pathfinder.code_research.baseline import storage
from pathfinder.code_research.document.key_files import KeyFile, read_key_files
from pathfinder.code_research.session import CodeSession
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import clip, one_line
from pathfinder.store import Json

if TYPE_CHECKING:
    from pathfinder.codebase.impact.report import Impact
    from pathfinder.codebase.parse_cache import Progress

# A research that this many commits have passed by is used only when it is named.
MAX_COMMITS_SINCE = 30
_MAX_NOTE = 160


def plan_material(session: CodeSession) -> Json:
    """Return the findings that a plan can cite, and each file to change with the findings that name it."""
    document = session.read_document()
    findings = {finding.id: finding.text for finding in document.findings if not finding.withdrawn}
    files = []
    for path, note, must_change in _key_files(session):
        if must_change:
            cited_by = [tag for tag, text in findings.items() if path in text]
            files.append({"path": path, "note": note, "findings": cited_by})
    return {"findings": [{"id": tag, "text": text} for tag, text in findings.items()], "files": files}


def assess_impact(
    project: Path, base: str | None, session_id: str | None, progress: Progress | None = None
) -> Impact:
    """Say what a change probably still has to touch, with the untouched Key Files of its research.

    Without `session_id`, the research is the latest recent one that the change belongs to, if any.
    """
    from pathfinder.codebase.impact.report import Missing, assess

    named = lookup.find(project, session_id) if session_id else None
    if named and not storage.was_completed(named):
        raise Refusal(f"{named.id} is not complete, so it has no Key Files yet. Finish it, or leave it out.")
    impact = assess(named.source_root() if named else project, base, progress)
    session = named or _research_of(project, impact)
    if session is None or impact.base is None:
        return impact
    planned = []
    reasons = {each.path: each.why for each in impact.missing}
    likely = {each.path for each in impact.missing if each.likely}
    for key_file in _untouched(session, impact):
        path, note = key_file.path, clip(one_line(key_file.note), _MAX_NOTE)
        why = f"is a Key File of {session.id} and is still untouched ({note})".removesuffix(" ()")
        if path in reasons:
            why += f"; {reasons[path]}"
        planned.append(Missing(path, why, likely=path in likely or not key_file.is_doubtful))
    # What no longer builds or runs comes before what is merely left to do.
    by_path = {each.path: each for each in impact.missing if each.path in impact.broken}
    by_path |= {each.path: each for each in planned}
    others = [each for each in impact.missing if each.path not in by_path]
    missing = sorted([*by_path.values(), *others], key=lambda each: not each.likely)
    return replace(impact, missing=missing, research=session.id)


def _research_of(project: Path, impact: Impact) -> CodeSession | None:
    """Find the latest recent research that lists a changed file, or was approved at this very commit."""
    for session in lookup.readable(project):
        try:
            if not impact.changed or not storage.was_completed(session) or not _is_recent(session, impact):
                continue
            listed = {each.path for each in _key_files(session)}
            is_next_task = session.is_approved() and session.last_commit == impact.base
            if is_next_task or not listed.isdisjoint(impact.changed):
                return session
        except (Refusal, OSError) as error:
            impact.left_out.append(f"The research {session.id} was not read: {' '.join(explain(error))}")
    return None


def _is_recent(session: CodeSession, impact: Impact) -> bool:
    if session.last_commit is None:
        return True
    count = git.attempt(session.project, "rev-list", "--count", f"{session.last_commit}..{impact.base}", "--")
    return count is not None and int(count) <= MAX_COMMITS_SINCE


def _key_files(session: CodeSession) -> list[KeyFile]:
    """List a research's Key Files, each under its full path if the project has just one such file."""
    source = session.source()
    key_files = {}
    for key_file in read_key_files(session.read_document()):
        matches = source.resolve(key_file.path)
        path = matches[0] if len(matches) == 1 else key_file.path
        key_files[path] = key_file._replace(path=path)
    return list(key_files.values())


def _untouched(session: CodeSession, impact: Impact) -> list[KeyFile]:
    """List the Key Files to change that neither the change nor a commit since the research has touched."""
    root = session.source_root()
    touched, added = set(impact.changed), set(impact.added)
    if session.last_commit:
        options = ("--name-status", "--no-renames", "--relative", "-z", session.last_commit, "HEAD", "--")
        fields = (git.attempt(root, "diff", *options) or "").split("\0")
        touched.update(fields[1::2])
        added.update(path for status, path in zip(fields[::2], fields[1::2], strict=False) if status == "A")
    key_files = _key_files(session)
    unplanned = added.difference(each.path for each in key_files)
    untouched = []
    for key_file in key_files:
        path = key_file.path
        is_touched = any(map(_path_pattern(path).search, touched))
        # The name of a file that was yet to be written is a guess, so another of its kind there will do.
        has_stand_in = not (root / path).exists() and _kind(path) in map(_kind, unplanned)
        if key_file.must_change and not is_touched and not has_stand_in:
            untouched.append(key_file)
    return untouched


def _path_pattern(written: str) -> re.Pattern[str]:
    """Match the paths that a Key File stands for: itself, those in it, or those that its `*` covers."""
    pattern = ".*".join(map(re.escape, re.split(r"\*+", written.rstrip("/"), maxsplit=2)))
    return re.compile(rf"(^|/){pattern}(/|$)")


def _kind(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), posixpath.splitext(path)[1]
