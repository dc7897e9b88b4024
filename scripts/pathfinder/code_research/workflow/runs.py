"""A run: what has to be researched this time, by which workers, into which files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from pathfinder.code_research.baseline.drift import Drift
from pathfinder.code_research.document import findings, sections
from pathfinder.code_research.document.research_document import PREAMBLE
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.core.errors import Refusal
from pathfinder.store import Json, schemas
from pathfinder.verify.code.anchors import AnchorStatus

UPDATE = "research-update.md"
PARTS = (UPDATE, *(f"research-{area}.md" for area in sections.TEAM | sections.ZERO_BASE_TEAM))

_ZERO_BASE_SCOPES = {"tech-stack": "architecture", "conventions": "patterns", "data-model": "data"}
_AREA_BY_PATH = (
    (
        "dependencies",
        r"requirements[^/]*\.txt$|(?:pyproject|cargo)\.toml$|package\.json$|go\.mod$|pom\.xml$|gradle",
    ),
    ("testing", r"(?:^|[/_.])(?:tests?|spec)[/_.]"),
    ("data", r"model|migration|schema|entit|repositor|(?:^|/)db[/_.]|\.sql$"),
    ("api", r"(?:^|[/_])api[/_.]|route|controller|handler|endpoint|(?:views?|urls)[/_.]|\.proto$"),
    ("infrastructure", r"config|settings|middleware|util|docker|infra|\.github/|logging"),
)
_NOT_CODE = (".md", ".rst", ".png", ".jpg", ".svg", ".gif", ".lock", ".gitignore", ".pyc")
# Of Pathfinder's files in memory/, only this one is neither Markdown nor left out of the source already.
_TOOL_FILES = (".claude/", ".pathfinder/", "memory/rejected.jsonl")


@dataclass(frozen=True)
class ResearchRun:
    """The work of one run. A partial run updates research.md, and a full one replaces it."""

    mode: Literal["full", "scope", "incremental"]
    areas: dict[str, list[str]]
    """For each worker, the sections and findings that it writes. A solo worker's area is "full"."""
    base: str | None
    """research.md's fingerprint at the start, by which a document written by hand meanwhile is known."""
    reasons: list[str]
    """Why an incremental run is needed, for the workers."""
    baseline: str | None = None

    @property
    def is_partial(self) -> bool:
        return self.mode != "full"

    @property
    def redo(self) -> list[str]:
        """List every section and finding that is assigned to a worker."""
        return [owner for owners in self.areas.values() for owner in owners]

    def output(self, area: str) -> str:
        """Return the name of the file that the worker of this area writes."""
        if area != "full":
            return f"research-{area}.md"
        return UPDATE if self.is_partial else DOCUMENT

    @property
    def parts(self) -> list[str]:
        """List the workers' files that are to be merged into research.md."""
        return [name for name in map(self.output, self.areas) if name != DOCUMENT]

    def as_state(self) -> Json:
        """Return the run as the state file stores it."""
        return asdict(self)


def pending(session: CodeSession) -> ResearchRun | None:
    """Return the run that was started and not finished, if there is one."""
    saved = session.mapping("research_run")
    if not saved or session.is_marked_finished:
        return None
    return None if schemas.validate(saved, schemas.named("research-run")) else ResearchRun(**saved)


def parse_scope(named: str, *, zero_base: bool) -> str:
    """Turn the value of `--scope` into a section key, or refuse it."""
    aliases = _ZERO_BASE_SCOPES if zero_base else {}
    scope = aliases.get(named.strip().lower(), named.strip().lower())
    if scope not in sections.SCOPES:
        raise Refusal(f'scope: "{named}" is not one of {", ".join([*sections.SCOPES, *aliases])}.')
    return scope


def assign_all(session: CodeSession) -> dict[str, list[str]]:
    """Assign every section to a worker, and return the section keys for each worker's area."""
    if session.is_team:
        return {area: list(keys) for area, keys in _team(session).items()}
    return {"full": [*sections.SCOPES, *sections.CLOSING]}


def assign(session: CodeSession, owners: Sequence[str]) -> dict[str, list[str]]:
    """Assign these sections and findings to workers. What is in nobody's area goes to the first worker."""
    if not owners:
        return {}
    if not session.is_team:
        return {"full": list(owners)}
    team = _team(session)
    areas = {}
    unassigned = list(owners)
    for area, keys in team.items():
        if assigned := [owner for owner in owners if owner in keys]:
            areas[area] = assigned
            unassigned = [owner for owner in unassigned if owner not in keys]
    first_area = next(iter(areas or team))
    areas.setdefault(first_area, []).extend(unassigned)
    return areas


def outdated(drift: Drift) -> tuple[list[str], list[str]]:
    """Return the findings and sections that an incremental run must redo, and the reasons for the workers."""
    reasons = [(item.owner, _describe(item.status)) for item in drift.stale]
    for area, paths in _new_files_by_area(drift).items():
        more = f" and {len(paths) - 15} more" if len(paths) > 15 else ""
        reasons.append((area, f"new files: {', '.join(paths[:15])}{more}"))
    owners = dict.fromkeys(owner for owner, _ in reasons if owner != PREAMBLE)
    return list(owners), [f"{sections.title(owner)}: {reason}" for owner, reason in dict.fromkeys(reasons)]


def _new_files_by_area(drift: Drift) -> dict[str, list[str]]:
    """Group the new source files by the section that they bear on. Files that cited code moved to are old."""
    citing_sections: dict[str, list[str]] = {}
    for pin in drift.baseline.pins:
        if pin.owner in sections.SCOPES:
            citing_sections.setdefault(posixpath.dirname(pin.anchor.path), []).append(pin.owner)
    moved_into = {
        item.status.path for item in drift.items if item.pin and item.pin.anchor.path != item.status.path
    }
    by_area: dict[str, list[str]] = {}
    for path in drift.new_files:
        if path in moved_into or path.endswith(_NOT_CODE) or path.startswith(_TOOL_FILES):
            continue
        area = area_of(path, citing_sections.get(posixpath.dirname(path), []))
        by_area.setdefault(area, []).append(path)
    return by_area


def area_of(path: str, cited_beside: Sequence[str]) -> str:
    """Choose the section that a new file bears on: by its name, else the one that cites its folder most."""
    named = next((area for area, words in _AREA_BY_PATH if re.search(words, path.lower())), None)
    return named or max(cited_beside, key=cited_beside.count, default="architecture")


def is_finding(owner: str) -> bool:
    """Tell whether an owner is a finding's id, such as RF-003, and not a section's key."""
    return bool(findings.TAG.fullmatch(f"[{owner}]"))


def _describe(status: AnchorStatus) -> str:
    at = f" at {status.path}:{status.first}" if status.path else ""
    return f"{status.state}{at}: {status.detail}"


def _team(session: CodeSession) -> dict[str, tuple[str, ...]]:
    return dict(sections.ZERO_BASE_TEAM if session.is_zero_base else sections.TEAM)
