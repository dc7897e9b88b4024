"""The files that a research lists under "Key Files" as having to change."""

from __future__ import annotations

import re
from typing import NamedTuple

from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.verify.code.citations import looks_like_file

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(\S+)(.*)")
_PATH = re.compile(r"[^\s`*,;:]+")
_LINK = re.compile(r"\[([^\]]+)\]\([^)]*\)")
_VERDICT_HEADING = re.compile(r"(?i)change|modif|edit|변경|수정")
_NO_CHANGE = re.compile(
    r"(?i)^\W*(?:no|none|n|n/a|not|false|x|아니\w*|없음)\b|^[-–—❌✗]+$"
    r"|\b(?:no changes?|unchanged|read[- ]only|reference only)\b|불필요|(?:변경|수정) 없"
)
_DOUBT = re.compile(r"(?i)\W*(?:maybe|possibly|perhaps|optional(?:ly)?|(?:only )?if)\b")


class KeyFile(NamedTuple):
    """A path as the research wrote it, what its row says of it, and whether it has to change."""

    path: str
    note: str
    must_change: bool

    @property
    def is_doubtful(self) -> bool:
        """Whether its row ends by saying that the file only may have to change."""
        return bool(_DOUBT.match(self.note.rpartition("; ")[2]))


def read_key_files(document: ResearchDocument) -> list[KeyFile]:
    """Read the table or list of Key Files. A file has to change unless its row says that it doesn't."""
    key_files = []
    verdict_column = None
    for row, key in document.section_of_row.items():
        if key != "files" or row in document.page.code_rows:
            continue
        line = _LINK.sub(r"\1", document.lines[row].text.strip())
        if line.startswith("|"):
            cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip("|"))]
        elif bullet := _BULLET.match(line):
            cells = [bullet[1], bullet[2].strip(" :-–—")]
        else:
            continue
        paths = _paths_in(cells[0])
        headings = [column for column, cell in enumerate(cells) if _VERDICT_HEADING.search(cell)]
        if not paths and headings:
            verdict_column = headings[-1]
        verdict = cells[min(verdict_column or len(cells), len(cells) - 1)]
        note = "; ".join(filter(None, cells[1:]))
        key_files += [KeyFile(path, note, not _NO_CHANGE.search(verdict)) for path in paths]
    return key_files


def _paths_in(cell: str) -> list[str]:
    """List the files and folders that a cell names. A name with no extension counts only in backticks."""
    quoted = [text.partition(":")[0] for text in re.findall(r"`([^`]+)`", cell)]
    plain = [word for word in _PATH.findall(cell) if looks_like_file(word) or word.endswith("/")]
    return [path.removeprefix("./") for path in quoted or plain if path and "(" not in path[-2:]]
