"""What code knows before any worker starts: the survey, the ranked files and other plugins' advice."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from pathfinder.code_research.context import memory_brief, reports
from pathfinder.code_research.context.memory_brief import MemoryBrief
from pathfinder.code_research.context.reports import Advice
from pathfinder.code_research.state import CodeSession
from pathfinder.codebase.imports import graph
from pathfinder.codebase.locate import ranking
from pathfinder.codebase.survey.report import summary, survey
from pathfinder.core.errors import explain
from pathfinder.store import Json

_FILES = 15
_Result = TypeVar("_Result")


@dataclass
class InitialContext:
    harnessability: Advice
    insights: Advice
    brief: MemoryBrief
    warnings: list[str]
    files: dict[str, object] = field(default_factory=dict)
    """The ranked paths, each with why it ranks."""
    libraries: list[str] = field(default_factory=list)
    survey: list[str] = field(default_factory=list)
    state: Json = field(default_factory=dict)
    """The keys that the state file gets."""


def gather(session: CodeSession) -> InitialContext:
    now, root = datetime.now(UTC), session.source_root()
    harnessability, insights = reports.harnessability(session.project, now), reports.insights(session.project)
    brief = memory_brief.read(session.project, session.work_dir, now)
    found = InitialContext(
        harnessability, insights, brief, harnessability.warnings + insights.warnings + brief.warnings
    )
    found.state["cross_project_memory"] = brief.provenance
    if insights.run_id:
        found.state["evolve_insights_run_id"] = insights.run_id
    _survey(root, found)
    hits = optional(
        "Ranking the files", lambda: ranking.locate(root, session.task, limit=_FILES), found.warnings
    )
    found.files = {hit.path: hit.why for hit in hits or ()}
    if found.files and (
        imports := optional("Reading the imports", lambda: graph.build(root), found.warnings)
    ):
        found.libraries = sorted({name for path in found.files for name in imports.external.get(path, ())})
    return found


def optional(step: str, work: Callable[[], _Result], warnings: list[str]) -> _Result | None:
    """Do something that helps the research but must never stop it."""
    try:
        return work()
    except Exception as error:
        warnings.append(f"{step} was skipped: {' '.join(explain(error))}")
        return None


def _survey(root: Path, found: InitialContext) -> None:
    surveyed = optional("The survey", lambda: survey(root), found.warnings)
    if surveyed is None:
        unchecked = {"status": "error", "reason": found.warnings[-1]}
        found.state |= dict.fromkeys(
            ("health_report", "fitness_baseline", "unresolved_required_issues"), unchecked
        )
        return
    found.survey = summary(surveyed)
    found.state |= {
        key: surveyed[key] for key in ("topology", "fitness_baseline", "unresolved_required_issues")
    }
    found.state["health_report"] = surveyed["health"]
