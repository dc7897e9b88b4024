"""The fixed words of summaries, status blocks and reports: English, and Korean for a Korean question."""

import json
from functools import cache
from pathlib import Path

from pathfinder.core import bundle


@cache
def words(korean: bool) -> dict[str, str]:
    """Every `templates/labels/*.json` maps a key to its English and its Korean."""
    found = {}
    for path in sorted(Path(bundle.root(), "templates", "labels").glob("*.json")):
        found.update({key: pair[korean] for key, pair in json.loads(path.read_bytes()).items()})
    return found
