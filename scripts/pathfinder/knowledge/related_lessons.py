"""The lessons and claims that codebase research is shown."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pathfinder.core.strings import clip
from pathfinder.knowledge import claims, searching
from pathfinder.store import Json

_MOST = 12


def for_code(root: Path, task: str, files: Sequence[str], libraries: Sequence[str]) -> list[str]:
    """A line for each that names one of these files or libraries, then for those about the task."""
    names = [*files, *(PurePosixPath(path).name for path in files), *libraries]
    named = re.compile(
        "|".join(rf"(?<![\w-]){re.escape(name)}(?![A-Za-z0-9_-])" for name in names) or "$^", re.I
    )
    lines = {}
    for query in (" ".join(names), task):
        for hit in searching.hits(root, query, 100):
            if hit["kind"] == "finding" or hit["standing"] in ("superseded", "retired"):
                continue
            if named.search(" ".join([hit["text"], *hit["sources"]])) or claims.bears_on(task, hit["text"]):
                lines[hit["path"], hit["id"]] = _line(hit)
    return list(lines.values())[:_MOST]


def _line(hit: Json) -> str:
    return f"{hit['kind']} ({hit['standing']}; {clip(hit['source'], 200)}): {clip(hit['text'], 500)}"
