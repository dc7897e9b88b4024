"""The whole survey. A part that fails is recorded as not checked, and the rest goes on."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pathfinder import git
from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.survey import (
    conventions,
    coverage,
    dead_exports,
    fitness,
    history,
    proposals,
    stale_config,
    topology,
)
from pathfinder.codebase.survey import vulnerabilities as audits
from pathfinder.codebase.survey.project import Project, findings, not_checked
from pathfinder.codebase.survey.summary import summary
from pathfinder.core import clock
from pathfinder.core.errors import explain
from pathfinder.languages.manifests import Table

__all__ = ["summary", "survey"]

Result = TypeVar("Result")


class _Attempts:
    def __init__(self) -> None:
        self.skipped: list[Table] = []

    def run(self, what: str, work: Callable[[], Result], otherwise: Callable[[str], Result]) -> Result:
        try:
            return work()
        except Exception as error:  # Even a bug here must not stop the research that asked.
            reason = " ".join(explain(error))
            self.skipped.append({"what": what, "reason": f"not checked: {reason}"})
            return otherwise(reason)

    def listing(self, what: str, work: Callable[[], list[Result]]) -> list[Result]:
        return self.run(what, work, lambda _: [])

    def check(self, what: str, work: Callable[[], Table], empty: Table) -> Table:
        return self.run(what, work, lambda reason: empty | not_checked(reason, "error"))


def survey(
    root: Path,
    *,
    audit: bool = False,
    fitness_file: Path | None = None,
    run_fitness: bool = True,
    progress: Progress | None = None,
) -> Table:
    """Reads the project and writes nothing into it. Only `audit` runs a program other than git."""
    project, attempts = Project(root, progress), _Attempts()
    packages = attempts.listing("topology", lambda: topology.packages(project))
    drift = _drift(project, attempts, [package.folder for package in packages], audit)
    rules = fitness.unchecked("the rules were turned off")
    if run_fitness:
        rules = attempts.check("fitness", lambda: fitness.check(project, fitness_file), rules)
    changes = attempts.listing("history", lambda: history.commits(project))
    if changes and history.is_shallow(project):
        attempts.skipped.append(
            {"what": "history", "reason": "a shallow clone: older commits are not counted"}
        )
    has_no_rules = rules["status"] == "not_applicable"
    return {
        **_overall(packages),
        "packages": [package.as_json() for package in packages],
        "health": {"scan_time": clock.now(), "scan_commit": git.head(root), "drift": drift, "fitness": rules},
        "fitness_baseline": {key: rules[key] for key in ("required_missing", "failed", "violations")},
        "unresolved_required_issues": _unresolved(rules, drift["dependency_vuln"]),
        "proposals": attempts.listing(
            "proposals", lambda: proposals.propose(project, packages) if has_no_rules else []
        ),
        "cycles": attempts.listing("imports", lambda: project.graph.cycles),
        "tests": attempts.listing("tests", lambda: conventions.describe(project)),
        "hotspots": attempts.listing("hotspots", lambda: history.hotspots(project, changes)),
        "co_change": history.co_change(changes),
        "skipped": attempts.listing("files", lambda: _unread(project)) + attempts.skipped,
    }


def _drift(project: Project, attempts: _Attempts, folders: list[str], audit: bool) -> Table:
    vulnerabilities = audits.UNKNOWN | not_checked("audits run only with `pathfinder survey --audit`")
    if audit:
        vulnerabilities = attempts.check("audit", lambda: audits.audit(project, folders), audits.UNKNOWN)
    return {
        "dead_exports": attempts.check("dead exports", lambda: dead_exports.check(project), findings([])),
        "stale_config": attempts.check("stale config", lambda: stale_config.check(project), findings([])),
        "dependency_vuln": vulnerabilities,
        "coverage_trend": attempts.check("coverage", lambda: coverage.trend(project), coverage.UNKNOWN),
    }


def _overall(packages: list[topology.Package]) -> Table:
    if len(packages) == 1:
        return {"topology": packages[0].topology.id, "confidence": packages[0].confidence}
    return {"topology": "monorepo" if packages else "generic", "confidence": "high" if packages else "low"}


def _unresolved(rules: Table, vulnerabilities: Table) -> list[Table]:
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
        for item in vulnerabilities["items"]
        if item["severity"] in ("critical", "high")
    ]


def _unread(project: Project) -> list[Table]:
    problems = project.graph.skipped | project.problems
    return [{"what": path, "reason": reason} for path, reason in sorted(problems.items())]
