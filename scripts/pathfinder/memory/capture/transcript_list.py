"""Where a project's transcripts are. The user's words stay in them, and are read only when distilling.

The list is in the user's cache, because one that came with a clone could name any file to be read.
"""

from __future__ import annotations

import json
import os

from pathfinder.core import project
from pathfinder.memory import claude_code
from pathfinder.memory.storage import paths


def add(root: project.StrPath, transcripts: list[str]) -> None:
    """Note the paths of some transcripts."""
    os.makedirs(paths.state_folder(root), exist_ok=True)
    # Each entry opens its own line, so that a torn one can't swallow the next.
    entries = "".join(f"\n{json.dumps({'transcript': os.path.abspath(path)})}" for path in transcripts)
    with open(os.open(_path(root), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as file:
        file.write(entries.encode())


def read(root: project.StrPath) -> list[str]:
    """Return the path of every transcript that was captured or backfilled, each once."""
    if not os.path.isfile(_path(root)):
        return []
    with open(_path(root), "rb") as file:
        entries = filter(None, map(claude_code.parse_line, file))
        return list(dict.fromkeys(entry["transcript"] for entry in entries))


def _path(root: project.StrPath) -> str:
    return os.path.join(paths.state_folder(root), "transcripts.jsonl")
