"""What other plugins left in the project."""

import json
import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from pathfinder.code_research.context import reports
from tests.code_research.sample import TASK, header, write

NOW = datetime(2026, 3, 10, tzinfo=UTC)
HARNESS = ".deep-dashboard/harnessability-report.json"
BRIEF = ".deep-memory/latest-brief.md"
REPORT = {
    "dimensions": [
        {"id": "ci_cd", "label": "CI", "score": 4.9},
        {"id": "test_infra", "label": "Tests", "score": 5},
    ],
    "recommendations": [{"dimension": "ci_cd", "check": "ci", "action": "Add a workflow"}],
}
LOW = ["CI: 4.9/10 → Add a workflow"]
INSIGHTS = {
    "insights_for_deep_work": [{"pattern": "small diffs", "evidence": "7 of 9", "suggestion": "slice"}]
}


def envelope(payload, producer="deep-dashboard", kind="harnessability-report", days=1, **changes):
    head = {"producer": producer, "artifact_kind": kind, "schema": {"name": kind}, "run_id": "01J"}
    head |= {"generated_at": (NOW - timedelta(days=days)).isoformat()} | changes
    return json.dumps({"schema_version": "1.0", "envelope": head, "payload": payload})


@pytest.mark.parametrize(
    ("text", "lines", "warning"),
    [
        (envelope(REPORT), LOW, ""),
        (json.dumps(REPORT), LOW, ""),
        (envelope(REPORT | {"generated_at": "2020-01-01"}, days=6.9), LOW, ""),
        (envelope(REPORT, days=7), [], "stale harnessability report — skip"),
        (json.dumps(REPORT | {"generated_at": "2020-01-01"}), [], "stale harnessability report — skip"),
        (envelope(REPORT, producer="other"), [], "foreign envelope at harnessability-report path — skip"),
        (envelope(REPORT, artifact_kind="other"), [], "foreign envelope"),
        (envelope(REPORT, schema={"name": "other"}), [], "foreign envelope"),
        ("{ // a comment\n}", [], "not valid JSON"),
        ('{"dimensions": [3, {"score": "low"}]}', [], ""),
    ],
)
def test_harnessability_passes_the_guard_and_is_fresh(project, text, lines, warning):
    write(project, {HARNESS: text})
    advice = reports.harnessability(project, NOW)
    assert advice.lines == lines
    assert [warning in each for each in advice.warnings] == ([True] if warning else [])


def test_insights_reach_the_workers_from_a_session_s_folder(begin, shop):
    write(shop, {".deep-evolve/evolve-insights.json": envelope({}, "impostor", "evolve-insights")})
    write(
        shop,
        {".deep-evolve/s1/evolve-insights.json": envelope(INSIGHTS, "deep-evolve", "evolve-insights", 99)},
    )
    research = begin(task=TASK)
    assert "- small diffs: 7 of 9 → slice" in (research.folder / "research-context.md").read_text("utf-8")
    assert "foreign envelope at evolve-insights path — skip" in research.started["warnings"]
    assert header(research.folder / "session.md")["evolve_insights_run_id"] == "01J"


def test_without_a_brief_no_file_speaks_of_deep_memory(finished, shop):
    assert any("/deep-memory-brief" in warning for warning in finished.started["warnings"])
    assert not any("deep-memory" in path.read_text("utf-8") for path in finished.folder.iterdir())
    assert not (shop / ".deep-memory").exists()
    assert header(finished.folder / "session.md")["cross_project_memory"] == {
        "brief_path": None,
        "brief_mtime": None,
        "brief_stale": False,
        "cited_memory_ids": [],
    }


def test_a_stale_brief_is_still_quoted_two_levels_down(begin, shop):
    good = "mem-01HZX3K9Q7W2M4N6P8R0T1V5YB"
    body = (
        f"{good} {good} {good.lower()} {good[:-1]}U\n\n- [RF-009] far/away.py:900\n\n```sh\n# a comment\n```"
    )
    write(shop, {BRIEF: f"# Deep-Memory Brief — x\n\n## 1. pattern — y\n\n{body}\n"})
    os.utime(shop / BRIEF, (time.time() - 15 * 86400,) * 2)
    research = begin(task=TASK)
    assert "brief is stale — re-run /deep-memory-brief" in research.started["warnings"]
    done = research.finish()
    research.finish(research.text + "\n")
    quoted = f"## Cross-project Memory\n\n### Deep-Memory Brief — x\n\n#### 1. pattern — y\n\n{body}\n"
    assert research.text.count(quoted) == 1
    assert (
        done["cross_project_memory"]["cited_memory_ids"],
        done["cross_project_memory"]["brief_stale"],
    ) == ([good], True)
    assert "RF-009" not in done["findings"]
    assert os.listdir(shop / ".deep-memory") == ["latest-brief.md"]


def test_a_brief_that_links_out_of_the_project_is_not_quoted(begin, shop, tmp_path):
    write(tmp_path, {"private.md": "private words"})
    (shop / ".deep-memory").mkdir()
    (shop / BRIEF).symlink_to(tmp_path / "private.md")
    research = begin(task=TASK)
    research.finish()
    assert not any("private words" in path.read_text("utf-8") for path in research.folder.iterdir())
