"""Which of the host's transcripts are this project's."""

import re

from pathfinder.memory.capture import transcript_list
from pathfinder.memory.capture.backfill import backfill
from tests.memory.transcripts import ran, recorded


def test_projects_that_share_a_folder_of_transcripts_are_told_apart(tmp_path, monkeypatch):
    apple, grape = tmp_path / "사과", tmp_path / "포도"
    apple.mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    folder = tmp_path / "config" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(apple))
    for name, place in (("apple", apple), ("grape", grape)):
        (folder / name / "subagents").mkdir(parents=True)
        for path in (folder / f"{name}.jsonl", folder / name / "subagents" / "agent-1.jsonl"):
            path.write_bytes(ran(f"make {name}", session=name, cwd=str(place)))
    result = backfill(apple, None, lambda done, total: None)
    assert [one["session"] for one in recorded(apple / "memory", "learned")] == ["apple", "apple"]
    assert result.problems == [f"{folder}/grape.jsonl: skipped, as it is from another project, {grape}."]
    assert transcript_list.read(apple) == [str(folder / "apple.jsonl")]
