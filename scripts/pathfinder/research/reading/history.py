"""What a session has searched for and opened. A hook writes here too, so: standard library only.

It lives in the user's cache, because the addresses in it widen what may be fetched.
"""

from __future__ import annotations

import json
import os
import re

from pathfinder.core import project
from pathfinder.core.project import StrPath


def _path(root: StrPath, session: str) -> str:
    return os.path.join(project.project_cache(root), "trails", re.sub(r"\W", "_", session) + ".jsonl")


def add(root: StrPath, session: str, **lists: list[str]) -> None:
    """Add to `queries`, `results` (addresses that a search gave) or `opened`."""
    path = _path(root, session)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab", buffering=0) as file:
        file.write(f"\n{json.dumps(lists)}".encode())


def read(root: StrPath, session: str) -> dict[str, list[str]]:
    """Return the `queries`, `results` and `opened` lists, oldest first. A half-written line is skipped."""
    lists: dict[str, list[str]] = {"queries": [], "results": [], "opened": []}
    try:
        with open(_path(root, session), "rb") as file:
            lines = file.readlines()
    except OSError:
        return lists
    for line in lines:
        try:
            for name, items in json.loads(line).items():
                lists[name] += items
        except (ValueError, KeyError, AttributeError, TypeError):
            continue
    return lists
