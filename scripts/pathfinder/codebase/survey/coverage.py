"""Line coverage now, from a report that the project's own tests left, against a saved baseline."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from pathfinder import git
from pathfinder.codebase.survey.project import Project, json_object, not_checked
from pathfinder.core import clock, dates, files
from pathfinder.core.errors import Refusal
from pathfinder.languages.manifests import Table, table_at

BASELINES = (".deep-work/health-baseline.json", ".deep-review/health-baseline.json", "health-baseline.json")
UNKNOWN: Table = {"baseline": None, "current": None, "delta": None}

_GOOD_FOR = timedelta(days=7)
_TOLERATED_DROP = 5


def _share(covered: float, total: float) -> float | None:
    return 100 * covered / total if total else None


def _json(text: str) -> object:
    data = json_object(text, "The coverage report")
    return table_at(data, "total", "lines").get("pct", table_at(data, "totals").get("percent_covered"))


def _cobertura(text: str) -> object:
    match = re.search(r'<coverage\b[^<>]*\bline-rate="(\d+(?:\.\d+)?)"', text)
    return 100 * float(match[1]) if match else None


def _jacoco(text: str) -> object:
    counters = re.findall(r'<counter type="LINE" missed="(\d+)" covered="(\d+)"', text)
    missed, covered = map(int, counters[-1]) if counters else (0, 0)
    return _share(covered, covered + missed)


def _lcov(text: str) -> object:
    hit, found = (sum(map(int, re.findall(rf"^{key}:(\d+)", text, re.MULTILINE))) for key in ("LH", "LF"))
    return _share(hit, found)


def _go_profile(text: str) -> object:
    blocks = re.findall(r"^(\S+) (\d+) (\d+)$", text, re.MULTILINE)
    sizes = {block: int(statements) for block, statements, _ in blocks}
    return _share(
        sum(sizes[block] for block in {block for block, _, runs in blocks if int(runs)}), sum(sizes.values())
    )


_REPORTS: dict[str, Callable[[str], object]] = {
    "coverage/coverage-summary.json": _json,
    "coverage.json": _json,
    "coverage.xml": _cobertura,
    "coverage/cobertura-coverage.xml": _cobertura,
    "coverage/lcov.info": _lcov,
    "lcov.info": _lcov,
    "coverage.out": _go_profile,
    "cover.out": _go_profile,
    "target/site/jacoco/jacoco.xml": _jacoco,
    "build/reports/jacoco/test/jacocoTestReport.xml": _jacoco,
}


def trend(project: Project) -> Table:
    measured = _current(project)
    if measured is None:
        return UNKNOWN | not_checked("no coverage report was found", "not_applicable")
    report, current = measured
    known = UNKNOWN | {"current": current, "report": report}
    path = next(filter(project.exists, BASELINES), None)
    if path is None:
        return known | not_checked(
            "no baseline; `pathfinder survey --save-baseline` saves one", "not_applicable"
        )
    saved = project.unlisted_json(path)
    baseline, saved_at = (
        _percentage(table_at(saved, "coverage").get("line")),
        dates.parse(str(saved.get("updated_at"))),
    )
    if baseline is None or saved_at is None:
        return known | not_checked(f"{path} needs coverage.line and a date in updated_at", "error")
    if datetime.now(UTC) - saved_at > _GOOD_FOR:
        return known | not_checked(f"{path} is over {_GOOD_FOR.days} days old", "not_applicable")
    if (saved.get("branch") or None) not in (None, _branch(project) or saved.get("branch")):
        return known | not_checked(f"{path} is from another branch", "not_applicable")
    delta = round(current - baseline, 2)
    status = "advisory" if delta < -_TOLERATED_DROP else "pass"
    return known | {"status": status, "baseline": baseline, "delta": delta}


def save_baseline(project: Project) -> str:
    """Records today's coverage, keeping whatever else the file holds. Gives the file's path."""
    measured = _current(project)
    if measured is None:
        raise Refusal(
            f"No coverage report was found. Run the tests so that they write one of: {', '.join(_REPORTS)}"
        )
    path = next(filter(project.exists, BASELINES), BASELINES[0])
    saved = project.unlisted_json(path) if project.exists(path) else {}
    saved |= {"updated_at": clock.now(), "commit": git.head(project.root), "branch": _branch(project)}
    saved["coverage"] = table_at(saved, "coverage") | {"line": measured[1]}
    files.replace(files.inside(project.root, path), json.dumps(saved, indent=2, ensure_ascii=False) + "\n")
    return path


def _current(project: Project) -> tuple[str, float] | None:
    """The newest report, and its percentage."""
    present = filter(project.exists, _REPORTS)
    path = max(present, key=lambda path: (project.root / path).stat().st_mtime, default=None)
    if path is None:
        return None
    percentage = _percentage(_REPORTS[path](project.unlisted_text(path)))
    if percentage is None:
        raise Refusal(f"{path} holds no total for line coverage. Run the tests again.")
    return path, percentage


def _percentage(value: object) -> float | None:
    return round(value, 2) if isinstance(value, int | float) and 0 <= value <= 100 else None


def _branch(project: Project) -> str | None:
    return (git.attempt(project.root, "symbolic-ref", "--short", "--quiet", "HEAD") or "").strip() or None
