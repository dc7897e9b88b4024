"""One search over claims, code findings and lessons."""

import os
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from pathfinder.code_research import api as code_research
from pathfinder.core import bundle, project
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.knowledge import claims
from pathfinder.memory.api import list_lessons, searchable_files
from pathfinder.search import index
from pathfinder.search.index import Entry, Part, Progress
from pathfinder.store import Json


def search(root: Path, text: str, limit: int, tell: Progress | None = None) -> list[Json]:
    """The best hits, each with its `kind`, `text`, `standing` and `source`."""
    if not text.strip():
        raise Refusal("There is nothing to search for. Give some words.")
    found = hits(root, text, limit, tell)
    # A finding's standing is whether the code still says so, which no index can know.
    for session in {hit["session"] for hit in found if hit["kind"] == "finding"}:
        states = _states(root, session)
        for hit in found:
            if hit["kind"] == "finding" and hit["session"] == session:
                hit["standing"] = states.get(hit["id"], "not checked")
    return found


def hits(root: Path, text: str, limit: int, tell: Progress | None = None) -> list[Json]:
    lessons = searchable_files(root)
    code_files = []
    for research in code_research.readable(root):
        code_files += [research.document, research.state_file]
    parts = claims.parts(root, thorough=True) | {
        "findings": Part(_version(code_files), partial(_findings, root)),
        "lessons": Part(_version(lessons), partial(_lessons, root)),
    }
    folder = Path(project.project_cache(root), f"knowledge-{bundle.version()}")
    return index.search(folder, parts, text, limit, tell)


def _version(paths: Iterable[Path]) -> str:
    stamps = sorted((str(path), path.stat().st_ctime_ns) for path in paths if os.path.exists(path))
    return str(zlib.crc32(ascii(stamps).encode()))


def _findings(root: Path) -> Iterator[Entry]:
    for finding in code_research.all_findings(root):
        places = finding["citations"]
        data = {
            "kind": "finding",
            **{key: finding[key] for key in ("session", "id", "text")},
            "source": places[0] if places else finding["document"],
            "sources": places,
            "path": finding["document"],
        }
        yield Entry(finding["text"], " ".join(places), data)


def _states(root: Path, session: str) -> dict[str, str]:
    try:
        return {row["id"]: row["state"] for row in code_research.check(root, session, mend=False)}
    except (Refusal, OSError):
        return {}


def _lessons(root: Path) -> Iterator[Entry]:
    for lesson in list_lessons(root):
        data = {
            "kind": "lesson",
            "session": None,
            "id": lesson["id"],
            "text": clip(one_line(f"{lesson['title']}: {lesson['text']}"), 700),
            "standing": lesson["status"],
            "source": lesson["path"],
            "sources": lesson["files"],
            "path": lesson["path"],
        }
        about = " ".join([lesson["text"], *lesson["files"], *lesson["commands"]])
        yield Entry(" ".join([lesson["title"], *lesson["tags"]]), about, data)
