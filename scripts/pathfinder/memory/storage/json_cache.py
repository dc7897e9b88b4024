"""Small JSON files in the cache. One that is missing or damaged reads as empty, and is made again."""

from __future__ import annotations

import json

from pathfinder.core import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read(path: str) -> dict[str, Any]:
    """Return the JSON object in a cache file, or an empty one if the file is missing or damaged."""
    try:
        with open(path, "rb") as file:
            values = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return values if isinstance(values, dict) else {}


def write(path: str, values: dict[str, Any]) -> None:
    """Replace a cache file atomically with a JSON object."""
    files.replace(path, json.dumps(values))
