"""deep-memory's brief. It is quoted only if the user has made one, and nothing is ever written beside it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pathfinder.core import clock, files, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.store import Json
from pathfinder.text.markdown import parse

PATH = ".deep-memory/latest-brief.md"
_FRESH_FOR = timedelta(days=14)
_LARGEST = 200_000
# Upper-case Crockford base 32 only, as deep-memory writes it.
_MEMORY_ID = re.compile(r"\bmem-[0-9A-HJKMNP-TV-Z]{26}\b", re.ASCII)
_ABSENT = f'No {PATH} found. Run /deep-memory-brief "<task>" first if you want cross-project recall.'


@dataclass(frozen=True)
class MemoryBrief:
    """The brief as it is quoted. `text` is None if there is none or it can't be read."""

    text: str | None = None
    modified: str | None = None
    stale: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def provenance(self) -> Json:
        """Return what the state file records of the brief: its path, age and memory ids."""
        return {
            "brief_path": None if self.text is None else PATH,
            "brief_mtime": self.modified,
            "brief_stale": self.stale,
            "cited_memory_ids": list(dict.fromkeys(_MEMORY_ID.findall(self.text or ""))),
        }


def read(project_root: Path, work_dir: Path, now: datetime) -> MemoryBrief:
    """Read the project's memory brief. One that is missing, unreadable or old gives a warning."""
    root = Path(project.git_top(work_dir) or project_root)
    if not (root / PATH).exists():
        return MemoryBrief(warnings=[_ABSENT])
    try:
        text = files.read_text(files.inside(root, PATH), _LARGEST)
        modified = datetime.fromtimestamp((root / PATH).stat().st_mtime, UTC)
    except (Refusal, OSError) as error:
        return MemoryBrief(warnings=[f"unreadable memory brief — skip ({explain(error)[0]})"])
    stale = now - modified > _FRESH_FOR
    warnings = ["brief is stale — re-run /deep-memory-brief"] if stale else []
    return MemoryBrief(demote_headings(text), clock.stamp(modified), stale, warnings)


def demote_headings(text: str) -> str:
    """Move a text's headings two levels down, so that it fits inside one section."""
    page = parse(text)
    lines = list(page.lines)
    for row, line in enumerate(page.lines):
        if heading := page.heading(row):
            lines[row] = line.replace("#", "#" * (1 + min(2, 6 - heading[0])), 1)
    # A fence left open would swallow the rest of the document.
    fences = (
        re.search(r"`{3,}|~{3,}", page.lines[block.rows.start]) for block in page.blocks if not block.closed
    )
    return "\n".join(["\n".join(lines).strip("\n"), *(fence[0] for fence in fences if fence)])
