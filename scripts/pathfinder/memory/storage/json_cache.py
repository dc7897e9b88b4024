"""Small JSON files in the cache. One that is missing or damaged reads as empty, and is made again."""

from __future__ import annotations

import json

from pathfinder.core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            found = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def write(path: str, values: dict[str, Any]) -> None:
    files.replace(path, json.dumps(values))
