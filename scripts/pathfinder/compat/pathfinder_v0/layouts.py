"""Recognising older research, wherever in `.research` it lies."""

import os
import re
from pathlib import Path

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.layout import RESEARCH_FOLDER, SESSIONS_FOLDER

# The files that each generation left directly in `.research`. Anything else there is not ours to move.
LOOSE_FILES = {
    "holes": ("summary.md", "report.md", ".session_id", "evidence", "claims", "holes.json"),
    "state": (
        *("working_memory.json", "findings.md", "search_history.json", "reflexion.json", "report.md"),
        *("knowledge_graph.json", "hypotheses.md", "sources.md", "archival", "state.json"),
    ),
}
# A converted session waits under this prefix for its originals to be moved in.
IMPORTING_PREFIX = ".importing-"
_OUR_INDEX = b'{\n "format"'
_OUR_AGENDA = re.compile(r'\A\s*\{\s*"format"\s*:\s*\d|"spawned_at"\s*:')
_OUR_HEADER = re.compile(r"\s*---\n(?:(?!---).*\n)*?format\s*:")


def find_legacy_sessions(project: Path) -> list[str] | None:
    """List the session folders that await import, or return None if nothing at all awaits it.

    The list is empty when the only older research lies outside the session folders.
    """
    if not has_legacy_research(project):
        return None
    return legacy_folders(Path(files.inside(project, SESSIONS_FOLDER)))


def has_legacy_research(project: Path) -> bool:
    """Tell whether the project holds anything for `migrate` to import or to finish importing."""
    root = Path(files.inside(project, RESEARCH_FOLDER))
    home = Path(files.inside(project, SESSIONS_FOLDER))
    return bool(
        loose_layouts(root) or unfinished_imports(home) or has_legacy_index(home) or legacy_folders(home)
    )


def loose_layouts(root: Path) -> list[str]:
    """List which of the layouts `holes`, `state` and `current` hold research outside any session's folder."""
    names = []
    if _has_holes(root) and not _is_current_format(root):
        names.append("holes")
    if _has_state(root):
        names.append("state")
    current = root / "current"
    if (
        not current.is_symlink()
        and (_has_state(current) or _has_holes(current))
        and not _is_current_format(current)
    ):
        names.append("current")
    return names


def legacy_folders(home: Path) -> list[str]:
    """List the session folders in an older format. A current one costs a single look at the disk."""
    prefix = f"{home}/"
    without_state = (
        home / name
        for name in _names(home)
        if name.startswith("research_") and not os.access(f"{prefix}{name}/session.md", os.F_OK)
    )
    return sorted(
        folder.name
        for folder in without_state
        if os.path.isdir(folder)
        and not folder.is_symlink()
        and _is_legacy(folder)
        and not _is_current_format(folder)
    )


def unfinished_imports(home: Path) -> list[str]:
    """List the folders of converted sessions that were never renamed into place."""
    return [name for name in _names(home) if name.startswith(IMPORTING_PREFIX)]


def has_legacy_index(home: Path) -> bool:
    """Tell whether `index.json` was written by an older tool."""
    path = home / "index.json"
    if not os.path.isfile(path) or path.is_symlink() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        if file.read(len(_OUR_INDEX)) == _OUR_INDEX:
            return False
    return bool(re.search(r'"(version|current_session|last_accessed)"\s*:', _text_or_empty(path)))


def _is_legacy(folder: Path) -> bool:
    if {*LOOSE_FILES["holes"], *LOOSE_FILES["state"]} & {*_names(folder)}:
        return True
    # A session that was made and never run has nothing but its entry in the index.
    indexes = [name for name in _names(folder.parent) if name.startswith("index.original")]
    indexes += ["index.json"] if has_legacy_index(folder.parent) else []
    return any(folder.name in _text_or_empty(folder.parent / name) for name in indexes)


def _has_holes(folder: Path) -> bool:
    return os.path.isfile(folder / "holes.json") or any(
        re.fullmatch(r"claim_\d+\.md", name) for name in _names(folder / "claims")
    )


def _has_state(folder: Path) -> bool:
    """Other tools keep a `state.json` too, so it has to look like the one that we mean."""
    if not os.path.isfile(folder / "state.json"):
        return False
    marked = re.search(
        r'"(all_hypotheses|sub_questions|original)"\s*:', _text_or_empty(folder / "state.json")
    )
    return bool(marked) or os.path.isfile(folder / "working_memory.json")


def _is_current_format(folder: Path) -> bool:
    """Tell whether this version wrote the folder, even if its `session.md` has since been lost."""
    names = set(_names(folder))
    if names & {"session.md", ".saving"} or _OUR_AGENDA.search(_text_or_empty(folder / "holes.json")):
        return True
    if names & {"original", "live"} and not names & {"holes.json", "state.json"}:
        return True
    records = (folder / kind / name for kind in ("claims", "evidence") for name in _names(folder / kind)[:3])
    return any(_OUR_HEADER.match(_text_or_empty(path)) for path in records)


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _text_or_empty(path: Path) -> str:
    """Read a file well enough to look for a few ASCII words in it. An unreadable one is empty."""
    try:
        raw = b"" if path.is_symlink() else files.read_bytes(path)
    except (OSError, Refusal):
        return ""
    try:
        return files.decode(raw, path)
    except Refusal:
        return raw.decode(errors="replace")
