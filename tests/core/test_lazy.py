import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import pathfinder

JOBS = ["branches", "code_research", "memory", "research"]


@pytest.mark.parametrize("job", JOBS)
def test_every_export_of_a_job_can_be_imported(job):
    api = importlib.import_module(f"pathfinder.{job}.api")
    assert [name for name in api.__all__ if not hasattr(api, name)] == []
    assert not hasattr(api, "no_such_name")


@pytest.mark.parametrize("job", JOBS)
def test_importing_a_jobs_api_loads_none_of_the_job(job):
    program = f"import sys, pathfinder.{job}.api; print(*sys.modules)"
    scripts = Path(pathfinder.__file__).parent.parent
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=scripts, text=True).split()
    assert [name for name in loaded if name.startswith(f"pathfinder.{job}.")] == [f"pathfinder.{job}.api"]
