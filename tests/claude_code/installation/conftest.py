import json
import os
import shutil
from pathlib import Path

import pytest

from pathfinder.claude_code.installation import plugin_copy
from pathfinder.core import bundle
from tests.rig.host import CLAUDE, ROOT


@pytest.fixture
def clone(tmp_path):
    """A copy of the checkout that a test may change, with the clutter of one that is worked in."""
    folder = tmp_path / "a clone 복제"
    for name, data in plugin_copy.contents(ROOT, Path(bundle.PACKAGE)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    shutil.copymode(ROOT / "pathfinder", folder / "pathfinder")
    for clutter in (".venv/big", ".research/private.md", "templates/.report.md.j2.swp"):
        (folder / clutter).parent.mkdir(exist_ok=True)
        (folder / clutter).write_text("not for the plugin")
    return folder


@pytest.fixture
def claude(host, monkeypatch):
    """Points this process at the pinned host alone, and gives a way to ask that host."""
    for name in [name for name in os.environ if not name.startswith("PYTEST")]:
        monkeypatch.delenv(name)
    for name, value in host.env().items():
        monkeypatch.setenv(name, value)

    def ask(*arguments):
        done = host.execute([CLAUDE, *arguments])
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return ask
