"""The reports of deep-dashboard (harnessability) and deep-evolve (insights), bare or in their envelope."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from pathfinder.core import dates, files
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import clip, one_line
from pathfinder.store import Json

_HARNESSABILITY = ".deep-dashboard/harnessability-report.json"
_FRESH_FOR = timedelta(days=7)
_LOW_SCORE = 5.0
_MOST_INSIGHTS = 20


@dataclass
class Advice:
    """Lines for the workers, and warnings for the user."""

    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    run_id: str | None = None


def harnessability(project: Path, now: datetime) -> Advice:
    """Turn the low-scoring dimensions of deep-dashboard's report into advice for the workers."""
    if not (project / _HARNESSABILITY).exists():
        return Advice()
    try:
        envelope, report = _unwrap(
            project, project / _HARNESSABILITY, "deep-dashboard", "harnessability-report"
        )
    except (Refusal, OSError) as error:
        return Advice(warnings=explain(error))
    generated = dates.parse(str(envelope.get("generated_at") or report.get("generated_at") or ""))
    if generated and now - generated >= _FRESH_FOR:
        return Advice(warnings=["stale harnessability report — skip"])
    lines = []
    for dimension in _objects(report.get("dimensions")):
        score = _number(dimension.get("score"))
        if score is None or not score < _LOW_SCORE:
            continue
        names = [
            name for name in (dimension.get("label"), dimension.get("id"), dimension.get("name")) if name
        ]
        advised = [
            entry.get("action")
            for entry in _objects(report.get("recommendations"))
            if entry.get("dimension") in names
        ]
        suggestion = "; ".join(str(entry) for entry in [dimension.get("suggestion"), *advised] if entry)
        lines.append(_advice_line(next(iter(names), "unnamed"), f"{score:g}/10", suggestion))
    return Advice(lines)


def insights(project: Path) -> Advice:
    """Read deep-evolve's insights from its top-level file, or else from its latest valid session."""
    in_sessions = [path for path in project.glob(".deep-evolve/*/evolve-insights.json") if path.exists()]
    in_sessions.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    advice = Advice()
    for path in [*project.glob(".deep-evolve/evolve-insights.json"), *in_sessions]:
        try:
            envelope, report = _unwrap(project, path, "deep-evolve", "evolve-insights")
        except (Refusal, OSError) as error:
            advice.warnings += explain(error)
            continue
        advice.lines = [
            _advice_line(
                item.get("pattern") or item.get("title") or "insight",
                item.get("evidence"),
                item.get("suggestion"),
            )
            for item in _objects(report.get("insights_for_deep_work"))[:_MOST_INSIGHTS]
        ]
        advice.run_id = str(envelope["run_id"]) if envelope.get("run_id") else None
        break
    return advice


def _unwrap(project: Path, path: Path, producer: str, kind: str) -> tuple[Json, Json]:
    """Read a report, and return its envelope (empty if it has none) and its content."""
    try:
        report = files.read_json(files.inside(project, path))
    except Refusal as refusal:
        raise Refusal(f"unreadable {kind} — skip ({refusal})") from None
    if not isinstance(report, dict):
        raise Refusal(f"unreadable {kind} — skip (it is not a JSON object)")
    if "envelope" not in report:
        return {}, report
    envelope, payload = report["envelope"], report.get("payload")
    if (
        isinstance(envelope, dict)
        and isinstance(payload, dict)
        and isinstance(schema := envelope.get("schema"), dict)
    ):
        identity = (envelope.get("producer"), envelope.get("artifact_kind"), schema.get("name"))
        if identity == (producer, kind, kind):
            return envelope, payload
    raise Refusal(f"foreign envelope at {kind} path — skip")


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _number(value: object) -> float | None:
    try:
        return float(str(value))
    except ValueError:
        return None


def _advice_line(subject: object, evidence: object, suggestion: object) -> str:
    return clip(one_line(f"{subject}: {evidence or ''}" + (f" → {suggestion}" if suggestion else "")), 500)
