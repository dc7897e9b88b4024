"""One search over claims, follow-ups, checked statements, code findings, lessons and rules."""

import os
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from pathfinder.code_research import api as code_research
from pathfinder.core import bundle, files, project
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.knowledge import answers, claims
from pathfinder.memory.api import list_lessons, searchable_files
from pathfinder.search import index
from pathfinder.search.index import Entry, Part, Progress
from pathfinder.sessions.index import listing
from pathfinder.store import Json


def search_project(root: Path, text: str, limit: int, on_progress: Progress | None = None) -> list[Json]:
    """Return the best hits of every kind, each with its `kind`, `text`, `standing` and `source`."""
    if not text.strip():
        raise Refusal("There is nothing to search for. Give some words.")
    hits = query_index(root, text, limit, on_progress)
    # A finding's state depends on the code as it is now, which no index can know.
    for session in {hit["session"] for hit in hits if hit["kind"] == "finding"}:
        states = _finding_states(root, session)
        for hit in hits:
            if hit["kind"] == "finding" and hit["session"] == session:
                hit["standing"] = states.get(hit["id"], "not checked")
    for hit in hits:
        if hit["kind"] == "follow_up":
            hit["standing"] = answers.follow_up_standing(root, hit)
    return hits


def unsearched_sessions(root: Path) -> list[str]:
    """Say, for each session that can't be opened and so is not searched, what is wrong with it."""
    return [row["problem"] for row in listing(root) if "problem" in row]


def query_index(root: Path, text: str, limit: int, on_progress: Progress | None = None) -> list[Json]:
    """Bring the index up to date and search it. Code findings and follow-ups have no `standing` yet."""
    lessons = searchable_files(root)
    code_files = []
    for research in code_research.readable(root):
        code_files += [research.document, research.state_file]
    parts = claims.index_parts(root, thorough=True) | answers.index_parts(root)
    parts |= {
        "findings": Part(_combined_stamp(code_files), partial(_finding_entries, root)),
        "lessons": Part(_combined_stamp(lessons), partial(_lesson_entries, root)),
    }
    folder = Path(project.project_cache(root), f"knowledge-{bundle.version()}")
    return index.search(folder, parts, text, limit, on_progress)


def _combined_stamp(paths: Iterable[Path]) -> str:
    stamps = sorted((str(path), files.change_stamp(path.stat())) for path in paths if os.path.exists(path))
    return str(zlib.crc32(ascii(stamps).encode()))


def _finding_entries(root: Path) -> Iterator[Entry]:
    for finding in code_research.all_findings(root):
        citations = finding["citations"]
        data = {
            "kind": "finding",
            **{key: finding[key] for key in ("session", "id", "text")},
            "source": citations[0] if citations else finding["document"],
            "sources": citations,
            "path": finding["document"],
        }
        yield Entry(finding["text"], " ".join(citations), data)


def _finding_states(root: Path, session: str) -> dict[str, str]:
    try:
        return {row["id"]: row["state"] for row in code_research.check(root, session, fix=False)}
    except (Refusal, OSError):
        return {}


def _lesson_entries(root: Path) -> Iterator[Entry]:
    for lesson in list_lessons(root):
        # A short rule is its own title.
        text = ": ".join(dict.fromkeys([one_line(lesson["title"]), one_line(lesson["text"])]))
        data = {
            "kind": "lesson",
            "session": None,
            "id": lesson["id"],
            "text": clip(text, 700),
            "standing": lesson["status"],
            "rule": lesson["rule"],
            "source": lesson["path"],
            "sources": lesson["files"],
            "path": lesson["path"],
        }
        context = " ".join([lesson["text"], *lesson["files"], *lesson["commands"]])
        yield Entry(" ".join([lesson["title"], *lesson["tags"]]), context, data)
