"""Knowing git's conflict markers in the files of a research."""

import os
from pathlib import Path

from pathfinder.core.errors import Refusal
from pathfinder.core.layout import RESEARCH_FOLDER
from pathfinder.core.project import StrPath

_OPENING = "<<<<<<< "


def marker_line(text: str) -> int | None:
    """Return the number of the line on which a conflict begins, if any does.

    A conflict that is wholly inside one fenced code block is an example of one, and doesn't count.
    """
    if _OPENING not in text:
        return None
    opened_at = None
    is_example = in_fence = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(("```", "~~~")):
            in_fence, is_example = not in_fence, False
        elif line.startswith(_OPENING):
            opened_at, is_example = number, in_fence
        elif line.startswith(">>>>>>> ") and opened_at and not is_example:
            return opened_at
    return None


def has_markers(folder: Path) -> bool:
    """Tell whether any Markdown or JSON file of a session holds a conflict."""
    paths = (path for pattern in ("*.md", "*/*.md", "*.json") for path in folder.glob(pattern))
    return any(marker_line(path.read_bytes().decode(errors="replace")) for path in paths if path.is_file())


def refuse_markers(text: str, path: StrPath) -> None:
    """Refuse a file under `.research/` that holds a conflict, and name the command that resolves it."""
    line = marker_line(text)
    if line and RESEARCH_FOLDER in os.fspath(path).split(os.sep):
        raise Refusal(
            f"{path}, line {line}: git's conflict markers. Run `pathfinder merge` to join both sides."
        )
