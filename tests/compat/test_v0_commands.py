"""The names and arguments of the earlier tool."""

import json
import subprocess

from tests.rig.host import LAUNCHER


def test_the_older_commands_work(project, tmp_path):
    def older(name, *arguments):
        link = tmp_path / name
        if not link.exists():
            link.symlink_to(LAUNCHER)
        return subprocess.run([link, *arguments], capture_output=True, encoding="utf-8", check=True).stdout

    (project / "notes.md").write_text(
        "Heron never waits for the disk, because it keeps every page in memory."
    )
    assert (
        json.loads(older("pathfinder-research", "Does Heron wait?", "7", "--sources", "notes.md", "--json"))[
            "budget"
        ]
        == 7
    )
    assert json.loads(older("pathfinder-research", "--resume", "--max", "9", "--json"))["budget"] == 9
    assert "Iteration 0 of 9" in older("pathfinder-status")
    assert older("pathfinder-report", "mine.md") == "mine.md\n"
    assert "keeps every page" in (project / "mine.md").read_text()
    assert "no empty session" in older("pathfinder-cleanup", "--dry-run")
