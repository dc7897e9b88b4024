"""A run: what has to be researched this time, by which workers, into which files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from pathfinder.code_research.baseline.drift import Drift
from pathfinder.code_research.document import findings, references
from pathfinder.code_research.document import sections as outline
from pathfinder.code_research.state import DOCUMENT, CodeSession
from pathfinder.core.errors import Refusal
from pathfinder.store import Json, schemas
from pathfinder.verify.code.anchors import AnchorStatus

UPDATE = "research-update.md"
PARTS = (UPDATE, *(f"research-{area}.md" for area in outline.TEAM | outline.ZERO_BASE_TEAM))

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


@dataclass(frozen=True)
class ResearchRun:
    mode: str
    """full, scope or incremental."""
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
        return [owner for owners in self.areas.values() for owner in owners]

    def output(self, area: str) -> str:
        if area != "full":
            return f"research-{area}.md"
        return UPDATE if self.is_partial else DOCUMENT

    @property
    def parts(self) -> list[str]:
        return [name for name in map(self.output, self.areas) if name != DOCUMENT]

    def as_state(self) -> Json:
        return asdict(self)


def pending(session: CodeSession) -> ResearchRun | None:
    """The run that was started and not finished. Whoever marks the research complete ends it."""
    saved = session.mapping("research_run")
    if not saved or session.is_set("research_complete") or session.is_set("research_approved"):
        return None
    return None if schemas.validate(saved, schemas.named("research-run")) else ResearchRun(**saved)


def scope_of(named: str, *, zero_base: bool) -> str:
    aliases = _ZERO_BASE_SCOPES if zero_base else {}
    scope = aliases.get(named.strip().lower(), named.strip().lower())
    if scope not in outline.SCOPES:
        raise Refusal(f'scope: "{named}" is not one of {", ".join([*outline.SCOPES, *aliases])}.')
    return scope


def full(session: CodeSession) -> dict[str, list[str]]:
    if session.option("team_mode") == "team":
        return {area: list(sections) for area, sections in _team(session).items()}
    return {"full": [*outline.SCOPES, *outline.CLOSING]}


def share(session: CodeSession, owners: Sequence[str]) -> dict[str, list[str]]:
    """Give each section to its team worker. Findings, and sections that nobody owns, go to the first."""
    if not owners or session.option("team_mode") != "team":
        return {"full": list(owners)} if owners else {}
    team = _team(session)
    areas = {area: [key for key in owners if key in sections] for area, sections in team.items()}
    first = next((area for area, keys in areas.items() if keys), next(iter(team)))
    areas[first] += [key for key in owners if not any(key in sections for sections in team.values())]
    return {area: keys for area, keys in areas.items() if keys}


def outdated(drift: Drift) -> tuple[list[str], list[str]]:
    """The findings and sections that an incremental run redoes, and why."""
    reasons = {(each.owner, _told(each.status)): None for each in drift.stale}
    by_folder: dict[str, list[str]] = {}
    for pin in drift.baseline.pins:
        if pin.owner in outline.SCOPES:
            by_folder.setdefault(posixpath.dirname(pin.anchor.path), []).append(pin.owner)
    moved_into = {
        each.status.path
        for each in drift.observations
        if each.pin and each.pin.anchor.path != each.status.path
    }
    new_files: dict[str, list[str]] = {}
    for path in drift.new_files:
        if (
            path not in moved_into
            and not path.endswith(_NOT_CODE)
            and not path.startswith((".claude/", "memory/"))
        ):
            new_files.setdefault(area_of(path, by_folder.get(posixpath.dirname(path), [])), []).append(path)
    for area, paths in new_files.items():
        more = f" and {len(paths) - 15} more" if len(paths) > 15 else ""
        reasons[area, f"new files: {', '.join(paths[:15])}{more}"] = None
    owners = list(dict.fromkeys(owner for owner, _ in reasons if owner != references.PREAMBLE))
    return owners, [f"{outline.title(owner)}: {reason}" for owner, reason in reasons]


def area_of(path: str, cited_beside: Sequence[str]) -> str:
    """The section that a new file bears on: by its name, else the one that cites its folder most."""
    named = next((area for area, words in _AREA_BY_PATH if re.search(words, path.lower())), None)
    return named or max(cited_beside, key=cited_beside.count, default="architecture")


def is_finding(owner: str) -> bool:
    return bool(findings.TAG.fullmatch(f"[{owner}]"))


def _told(status: AnchorStatus) -> str:
    at = f" at {status.path}:{status.first}" if status.path else ""
    return f"{status.state}{at}: {status.detail}"


def _team(session: CodeSession) -> dict[str, tuple[str, ...]]:
    return dict(outline.ZERO_BASE_TEAM if session.is_zero_base else outline.TEAM)
