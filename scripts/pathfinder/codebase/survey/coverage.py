"""Line coverage now, from a report that the project's own tests left, against a saved baseline."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from pathfinder import git
from pathfinder.codebase.project import Project, json_object
from pathfinder.codebase.survey.results import CheckStatus, not_checked
from pathfinder.core import clock, dates, files
from pathfinder.core.errors import Refusal
from pathfinder.languages.manifests import Table, table_at

BASELINES = (".deep-work/health-baseline.json", ".deep-review/health-baseline.json", "health-baseline.json")
UNKNOWN: Table = {"baseline": None, "current": None, "delta": None}

_BASELINE_LIFETIME = timedelta(days=7)
_TOLERATED_DROP = 5


def _percent(covered: float, total: float) -> float | None:
    return 100 * covered / total if total else None


def _read_json_summary(text: str) -> object:
    data = json_object(text, "The coverage report")
    return table_at(data, "total", "lines").get("pct", table_at(data, "totals").get("percent_covered"))


def _read_cobertura(text: str) -> object:
    match = re.search(r'<coverage\b[^<>]*\bline-rate="(\d+(?:\.\d+)?)"', text)
    return 100 * float(match[1]) if match else None


def _read_jacoco(text: str) -> object:
    counters = re.findall(r'<counter type="LINE" missed="(\d+)" covered="(\d+)"', text)
    if not counters:
        return None
    missed, covered = map(int, counters[-1])  # The last counter is the whole report's.
    return _percent(covered, covered + missed)


def _read_lcov(text: str) -> object:
    covered = sum(map(int, re.findall(r"^LH:(\d+)", text, re.MULTILINE)))
    total = sum(map(int, re.findall(r"^LF:(\d+)", text, re.MULTILINE)))
    return _percent(covered, total)


def _read_go_profile(text: str) -> object:
    blocks = re.findall(r"^(\S+) (\d+) (\d+)$", text, re.MULTILINE)
    sizes = {block: int(statements) for block, statements, _ in blocks}
    covered = {block for block, _, runs in blocks if int(runs)}
    return _percent(sum(sizes[block] for block in covered), sum(sizes.values()))


_REPORTS: dict[str, Callable[[str], object]] = {
    "coverage/coverage-summary.json": _read_json_summary,
    "coverage.json": _read_json_summary,
    "coverage.xml": _read_cobertura,
    "coverage/cobertura-coverage.xml": _read_cobertura,
    "coverage/lcov.info": _read_lcov,
    "lcov.info": _read_lcov,
    "coverage.out": _read_go_profile,
    "cover.out": _read_go_profile,
    "target/site/jacoco/jacoco.xml": _read_jacoco,
    "build/reports/jacoco/test/jacocoTestReport.xml": _read_jacoco,
}


def trend(project: Project) -> Table:
    """Compare the present line coverage with the saved baseline. A large drop is advisory."""
    measured = _measure_coverage(project)
    if measured is None:
        return UNKNOWN | not_checked("no coverage report was found", CheckStatus.NOT_APPLICABLE)
    report, current = measured
    result = UNKNOWN | {"current": current, "report": report}
    path = next(filter(project.exists, BASELINES), None)
    if path is None:
        return result | not_checked(
            "no baseline; `pathfinder survey --save-baseline` saves one", CheckStatus.NOT_APPLICABLE
        )
    saved = project.unlisted_json(path)
    baseline = _valid_percentage(table_at(saved, "coverage").get("line"))
    saved_at = dates.parse(str(saved.get("updated_at")))
    if baseline is None or saved_at is None:
        return result | not_checked(f"{path} needs coverage.line and a date in updated_at", CheckStatus.ERROR)
    if datetime.now(UTC) - saved_at > _BASELINE_LIFETIME:
        return result | not_checked(
            f"{path} is over {_BASELINE_LIFETIME.days} days old", CheckStatus.NOT_APPLICABLE
        )
    branch = _branch(project)
    if branch and saved.get("branch") and saved["branch"] != branch:
        return result | not_checked(f"{path} is from another branch", CheckStatus.NOT_APPLICABLE)
    delta = round(current - baseline, 2)
    status = "advisory" if delta < -_TOLERATED_DROP else "pass"
    return result | {"status": status, "baseline": baseline, "delta": delta}


def save_baseline(project: Project) -> str:
    """Save the present coverage as the baseline, keeping whatever else its file holds. Return the path."""
    measured = _measure_coverage(project)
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


def _measure_coverage(project: Project) -> tuple[str, float] | None:
    """Return the path and the percentage of the newest coverage report, or None if there is none."""
    present = filter(project.exists, _REPORTS)
    path = max(present, key=lambda path: (project.root / path).stat().st_mtime, default=None)
    if path is None:
        return None
    percentage = _valid_percentage(_REPORTS[path](project.unlisted_text(path)))
    if percentage is None:
        raise Refusal(f"{path} holds no total for line coverage. Run the tests again.")
    return path, percentage


def _valid_percentage(value: object) -> float | None:
    return round(value, 2) if isinstance(value, int | float) and 0 <= value <= 100 else None


def _branch(project: Project) -> str | None:
    return (git.attempt(project.root, "symbolic-ref", "--short", "--quiet", "HEAD") or "").strip() or None
