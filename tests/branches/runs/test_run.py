"""The saved record of a detached run."""

import json
from pathlib import Path

import pytest

from pathfinder.branches.runs.run import DetachedRun, known_runs, save_run
from pathfinder.core.errors import Refusal
from pathfinder.core.project import project_cache

RUN = DetachedRun(
    "run_1", "/cache/run_1", "/app", "app/main", "tmux", remote="gpu", research_destination="/app"
)


def record_file(project):
    return Path(project_cache(project), "runs", "run_1.json")


def test_a_record_keeps_its_released_field_names(project):
    save_run(project, RUN)
    assert json.loads(record_file(project).read_text()) == {
        "id": "run_1",
        "folder": "/cache/run_1",
        "path": "/app",
        "terminal": "app/main",
        "mux": "tmux",
        "branch": None,
        "host": "gpu",
        "session": None,
        "keeper": "/app",
    }
    assert known_runs(project) == [RUN]


@pytest.mark.parametrize("content", ["", "[]", '{"id": "run_1"}'])
def test_a_damaged_record_is_named(project, content):
    save_run(project, RUN)
    record_file(project).write_text(content)
    with pytest.raises(Refusal, match=r"run_1\.json is not the record of a run"):
        known_runs(project)
