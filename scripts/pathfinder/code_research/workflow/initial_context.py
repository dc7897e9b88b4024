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
from pathfinder.code_research.session import CodeSession
from pathfinder.code_research.state import StateChanges
from pathfinder.codebase.locate import ranking
from pathfinder.codebase.project import Project
from pathfinder.codebase.survey.report import summary, survey
from pathfinder.codebase.usages.neighbours import describe_users
from pathfinder.core.errors import explain

_FILES = 15
_Result = TypeVar("_Result")


@dataclass
class InitialContext:
    """What the workers are given before they read any code."""

    harnessability: Advice
    insights: Advice
    brief: MemoryBrief
    warnings: list[str]
    files: dict[str, object] = field(default_factory=dict)
    """The ranked paths, each with why it ranks."""
    libraries: list[str] = field(default_factory=list)
    users: list[str] = field(default_factory=list)
    """Lines on who uses and tests the best files, and their names that fit the task."""
    survey: list[str] = field(default_factory=list)
    state: StateChanges = field(default_factory=lambda: StateChanges())
    """The keys that the state file gets."""


def gather(session: CodeSession) -> InitialContext:
    """Survey the project, rank its files for the task, and read what other plugins advise."""
    now, root = datetime.now(UTC), session.source_root()
    harnessability, insights = reports.harnessability(session.project, now), reports.insights(session.project)
    brief = memory_brief.read(session.project, session.work_dir, now)
    context = InitialContext(
        harnessability, insights, brief, harnessability.warnings + insights.warnings + brief.warnings
    )
    context.state["cross_project_memory"] = brief.provenance
    if insights.run_id:
        context.state["evolve_insights_run_id"] = insights.run_id
    _add_survey(root, context)
    hits = try_step(
        "Ranking the files", lambda: ranking.locate(root, session.task, limit=_FILES), context.warnings
    )
    context.files = {hit.path: hit.why for hit in hits or ()}
    if context.files:
        try_step(
            "Reading the imports", lambda: _add_neighbours(root, session.task, context), context.warnings
        )
    return context


def try_step(step: str, work: Callable[[], _Result], warnings: list[str]) -> _Result | None:
    """Run a step that must never stop the research. If it fails, add a warning and return None."""
    try:
        return work()
    except Exception as error:
        warnings.append(f"{step} was skipped: {' '.join(explain(error))}")
        return None


def _add_neighbours(root: Path, task: str, context: InitialContext) -> None:
    project = Project(root)
    external = project.graph.external
    context.libraries = sorted({name for path in context.files for name in external.get(path, ())})
    context.users = describe_users(project, task, list(context.files))


def _add_survey(root: Path, context: InitialContext) -> None:
    surveyed = try_step("The survey", lambda: survey(root), context.warnings)
    if surveyed is None:
        error = {"status": "error", "reason": context.warnings[-1]}
        context.state |= StateChanges(
            health_report=error, fitness_baseline=error, unresolved_required_issues=error
        )
        return
    context.survey = summary(surveyed)
    context.state |= StateChanges(
        topology=surveyed["topology"],
        fitness_baseline=surveyed["fitness_baseline"],
        unresolved_required_issues=surveyed["unresolved_required_issues"],
        health_report=surveyed["health"],
    )
