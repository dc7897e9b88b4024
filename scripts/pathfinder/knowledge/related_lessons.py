"""The lessons and claims that codebase research is shown."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pathfinder.core.strings import clip
from pathfinder.knowledge import claims
from pathfinder.knowledge.search import query_index
from pathfinder.store import Json

_MAX_LINES = 12


def for_code(root: Path, task: str, files: Sequence[str], libraries: Sequence[str]) -> list[str]:
    """Give a line for each lesson or claim that names these files or libraries, or concerns the task."""
    names = [*files, *(PurePosixPath(path).name for path in files), *libraries]
    name_pattern = re.compile(
        "|".join(rf"(?<![\w-]){re.escape(name)}(?![A-Za-z0-9_-])" for name in names) or "$^", re.I
    )
    lines = {}
    for query in (" ".join(names), task):
        for hit in query_index(root, query, 100):
            if hit["kind"] not in ("claim", "lesson") or hit["standing"] in ("superseded", "retired"):
                continue
            if name_pattern.search(" ".join([hit["text"], *hit["sources"]])) or claims.is_relevant(
                task, hit["text"]
            ):
                lines[hit["path"], hit["id"]] = _describe(hit)
    return list(lines.values())[:_MAX_LINES]


def _describe(hit: Json) -> str:
    return f"{hit['kind']} ({hit['standing']}; {clip(hit['source'], 200)}): {clip(hit['text'], 500)}"
