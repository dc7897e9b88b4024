"""Which files of a `work_dir` may be written without a prompt.

The list lives in the user's cache, so only a research that the user started can open a file, never a cloned
repository. The write guard imports this, so it uses the standard library only.
"""

from __future__ import annotations

import json
import os

from pathfinder.core import files, project
from pathfinder.core.errors import Refusal
from pathfinder.core.project import StrPath


def allow_only(work_dir: StrPath, names: list[str]) -> None:
    """Let exactly these files of `work_dir` be written without a prompt."""
    files.replace(_list_of(work_dir), json.dumps({"folder": os.path.realpath(work_dir), "names": names}))


def allows(path: str) -> bool:
    """Tell whether a file may be written without a prompt. A link is judged by where it leads."""
    folder, name = os.path.split(os.path.realpath(path))
    try:
        permit = files.read_json(_list_of(folder))
    except (OSError, Refusal):
        return False
    return isinstance(permit, dict) and permit.get("folder") == folder and name in permit.get("names", ())


def _list_of(folder: StrPath) -> str:
    return os.path.join(project.project_cache(folder), "writable.json")
