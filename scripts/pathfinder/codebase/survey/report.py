"""The whole survey. A part that fails is recorded as not checked, and the rest goes on."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pathfinder import git
from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.project import Project
from pathfinder.codebase.survey import (
    conventions,
    coverage,
    dead_exports,
    fitness,
    history,
    proposals,
    stale_config,
    topology,
    vulnerabilities,
)
from pathfinder.codebase.survey.results import CheckStatus, issue_list, not_checked
from pathfinder.codebase.survey.summary import summary
from pathfinder.core import clock
from pathfinder.core.errors import explain
from pathfinder.languages.file_types import unparsed_languages
from pathfinder.languages.manifests import Table

__all__ = ["FITNESS_FILE", "has_unmet_requirements", "save_coverage_baseline", "summary", "survey"]

FITNESS_FILE = fitness.FILE

Result = TypeVar("Result")


class _PartRunner:
    """Runs the parts of a survey. One that raises is added to `skipped`, and gives a stand-in result."""

    def __init__(self) -> None:
        self.skipped: list[Table] = []

    def run(self, what: str, work: Callable[[], Result], otherwise: Callable[[str], Result]) -> Result:
        """Return what `work` returns or, if it raises, what `otherwise` makes of the reason."""
        try:
            return work()
        except Exception as error:  # Even a bug here must not stop the research that asked.
            reason = " ".join(explain(error))
            self.skipped.append({"what": what, "reason": f"not checked: {reason}"})
            return otherwise(reason)

    def listing(self, what: str, work: Callable[[], list[Result]]) -> list[Result]:
        """Run a part that gives a list, which is empty if the part fails."""
        return self.run(what, work, lambda _: [])

    def check(self, what: str, work: Callable[[], Table], empty: Table) -> Table:
        """Run a check. If it fails, return `empty` with an error status."""
        return self.run(what, work, lambda reason: empty | not_checked(reason, CheckStatus.ERROR))


def survey(
    root: Path,
    *,
    audit: bool = False,
    fitness_file: Path | None = None,
    run_fitness: bool = True,
    progress: Progress | None = None,
) -> Table:
    """Report a project's topology, health, test conventions and history, as `survey --json` prints them.

    Nothing is written into the project. Only with `audit` is a program other than git run.
    """
    project, runner = Project(root, progress), _PartRunner()
    packages = runner.listing("topology", lambda: topology.find_packages(project))
    drift = _check_drift(project, runner, [package.folder for package in packages], audit)
    rules = fitness.unchecked("the rules were turned off")
    if run_fitness:
        rules = runner.check("fitness", lambda: fitness.check(project, fitness_file), rules)
    changes = runner.listing("history", lambda: history.recent_changes(project))
    if changes and history.is_shallow(project):
        runner.skipped.append({"what": "history", "reason": "a shallow clone: older commits are not counted"})
    proposed: list[Table] = []
    if rules["status"] == CheckStatus.NOT_APPLICABLE:
        proposed = runner.listing("proposals", lambda: proposals.propose(project, packages))
    return {
        **_overall_topology(packages),
        "packages": [package.as_json() for package in packages],
        "health": {"scan_time": clock.now(), "scan_commit": git.head(root), "drift": drift, "fitness": rules},
        "fitness_baseline": {key: rules[key] for key in ("required_missing", "failed", "violations")},
        "unresolved_required_issues": _unmet_requirements(rules, drift["dependency_vuln"]),
        "proposals": proposed,
        "cycles": runner.listing("imports", lambda: project.graph.cycles),
        "not_checked": runner.listing("languages", lambda: unparsed_languages(project.own_files)),
        "tests": runner.listing("tests", lambda: conventions.describe(project)),
        "hotspots": runner.listing("hotspots", lambda: history.hotspots(project, changes)),
        "co_change": history.co_change(changes),
        "skipped": runner.listing("files", lambda: _unread_files(project)) + runner.skipped,
    }


def has_unmet_requirements(report: Table) -> bool:
    """Return whether a survey found a required rule or audit unmet, or could not read the rules."""
    return (
        bool(report["unresolved_required_issues"])
        or report["health"]["fitness"]["status"] == CheckStatus.ERROR
    )


def save_coverage_baseline(root: Path) -> str:
    """Save a project's present coverage for later surveys to compare with, and return the file's path."""
    return coverage.save_baseline(Project(root))


def _check_drift(project: Project, runner: _PartRunner, folders: list[str], audit: bool) -> Table:
    audited = vulnerabilities.UNKNOWN | not_checked("audits run only with `pathfinder survey --audit`")
    if audit:
        audited = runner.check(
            "audit", lambda: vulnerabilities.audit(project, folders), vulnerabilities.UNKNOWN
        )
    return {
        "dead_exports": runner.check("dead exports", lambda: dead_exports.check(project), issue_list([])),
        "stale_config": runner.check("stale config", lambda: stale_config.check(project), issue_list([])),
        "dependency_vuln": audited,
        "coverage_trend": runner.check("coverage", lambda: coverage.trend(project), coverage.UNKNOWN),
    }


def _overall_topology(packages: list[topology.Package]) -> Table:
    if not packages:
        return {"topology": "generic", "confidence": "low"}
    if len(packages) == 1:
        return {"topology": packages[0].topology.id, "confidence": packages[0].confidence}
    return {"topology": "monorepo", "confidence": "high"}


def _unmet_requirements(rules: Table, audited: Table) -> list[Table]:
    issues = [
        {
            "kind": "fitness",
            "id": rule["id"],
            "detail": rule.get("note") or f"violations: {rule['violations']}",
        }
        for rule in fitness.unmet(rules["rules"])
    ]
    return issues + [
        {"kind": "vulnerability", "id": item["name"], "detail": f"{item['severity']} ({item['ecosystem']})"}
        for item in audited["items"]
        if item["severity"] in ("critical", "high")
    ]


def _unread_files(project: Project) -> list[Table]:
    problems = project.graph.skipped | project.problems
    return [{"what": path, "reason": reason} for path, reason in sorted(problems.items())]
