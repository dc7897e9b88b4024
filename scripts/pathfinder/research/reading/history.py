"""What a session has searched for and opened. A hook writes here too, so: standard library only.

It lives in the user's cache, because the addresses in it widen what may be fetched.
"""

from __future__ import annotations

import json
import os
import re

from pathfinder.core import project
from pathfinder.core.project import StrPath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _path(root: StrPath, session: str) -> str:
    return os.path.join(project.project_cache(root), "trails", re.sub(r"\W", "_", session) + ".jsonl")


def add(root: StrPath, session: str, **lists: list[Any]) -> None:
    """Add to `queries`, `results` (addresses that a search gave), `outcomes` (of searches) or `opened`."""
    path = _path(root, session)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab", buffering=0) as file:
        file.write(f"\n{json.dumps(lists)}".encode())


def read(root: StrPath, session: str) -> dict[str, list[Any]]:
    """Return each of the lists that `add` takes, oldest first. A half-written line is skipped."""
    lists: dict[str, list[Any]] = {"queries": [], "results": [], "outcomes": [], "opened": []}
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


def add_hits(root: StrPath, session: str, hits: dict[str, list[str]]) -> None:
    """Keep the title and the page text that a search gave for each address, in case it can't be fetched."""
    path = _path(root, session) + ".hits"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab", buffering=0) as file:
        file.write(f"\n{json.dumps(hits)}".encode())


def find_hit(root: StrPath, session: str, address: str) -> tuple[str, str] | None:
    """Return the title and the longest text that the session's searches gave for an address, or None."""
    try:
        with open(_path(root, session) + ".hits", "rb") as file:
            lines = file.readlines()
    except OSError:
        return None
    found = []
    for line in lines:
        try:
            hits = json.loads(line)
        except ValueError:
            continue
        for url, (title, text) in hits.items():
            if url.partition("#")[0].rstrip("/") == address.rstrip("/"):
                found.append((title, text))
    return max(found, key=lambda hit: len(hit[1]), default=None)
