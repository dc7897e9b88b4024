"""The tagged statements of a document: key findings (RF) and interfaces (RA)."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pathfinder.code_research.document import sections
from pathfinder.code_research.document.sections import DocumentSection
from pathfinder.text.markdown import MarkdownText

TAG = re.compile(r"\[(R[FA])-([0-9]{1,6}|new|NEW|NNN|\?{1,3})\]")
_OPENING = re.compile(
    rf"(\s*)(?:[-*+]\s+(?:\[[ xX]\]\s+)?|[0-9]{{1,3}}[.)]\s+|#{{3,6}}\s+|\|\s*)?[*_`]{{0,3}}{TAG.pattern}"
)
_OWN_SECTION = {"RF": "findings", "RA": "architecture"}
_WITHDRAWN = re.compile(r"(?i)\W*(?:withdrawn|철회)\b")


@dataclass(frozen=True)
class TaggedFinding:
    """A key finding (`kind` is "RF") or an interface ("RA"), and the rows that it takes up."""

    kind: str
    number: int | None
    """None for `[RF-new]`, which code has yet to number."""
    text: str
    rows: range

    @property
    def id(self) -> str:
        return tag(self.kind, self.number)

    @property
    def withdrawn(self) -> bool:
        return bool(_WITHDRAWN.match(self.text))


def tag(kind: str, number: int | None) -> str:
    """Format a finding's id, such as RF-003, or RF-new if it has no number yet."""
    return f"{kind}-new" if number is None else f"{kind}-{number:03d}"


def read(page: MarkdownText, page_sections: list[DocumentSection]) -> list[TaggedFinding]:
    """Return the findings: each line that opens with a tag, with the lines that continue it.

    A finding is stated in its own section. Elsewhere, a line that opens with a stated tag only refers to it.
    """
    candidates = []
    for section in page_sections:
        if section.key == sections.MEMORY:
            continue
        for row in section.rows:
            if finding := _finding_at(page, row, section.rows.stop):
                candidates.append((finding, section.key == _OWN_SECTION[finding.kind]))
    stated = {finding.id for finding, in_own_section in candidates if in_own_section}
    findings = []
    for finding, in_own_section in candidates:
        if in_own_section or finding.number is None or finding.id not in stated:
            stated.add(finding.id)
            findings.append(finding)
    return findings


def _finding_at(page: MarkdownText, row: int, limit: int) -> TaggedFinding | None:
    opening = None if row in page.code_rows else _OPENING.match(page.lines[row])
    if not opening:
        return None
    stop = row + 1
    for later in range(row + 1, limit):
        if page.lines[later].strip():
            if not _continues(page, row, later, adjacent=later == stop):
                break
            stop = later + 1
    prose = (page.lines[later] for later in range(row + 1, stop) if later not in page.code_rows)
    statement = " ".join([page.lines[row][opening.end() :].lstrip("*_`:"), *prose])
    number = int(opening[3]) if opening[3].isdigit() else None
    return TaggedFinding(opening[2], number, " ".join(statement.split()), range(row, stop))


def _continues(page: MarkdownText, first: int, row: int, *, adjacent: bool) -> bool:
    """Tell whether a row belongs to the finding that starts at the row `first`."""
    line = page.lines[row]
    if row in page.code_rows:
        if row - 1 in page.code_rows and row not in (block.rows.start for block in page.blocks):
            return True
    elif page.heading(row) or _OPENING.match(line) or sections.LOG_LINE.fullmatch(line):
        return False
    if page.heading(first) or _indent(line) > _indent(page.lines[first]):
        return True
    return adjacent and not (page.is_bullet(row) or row in page.code_rows or line.lstrip().startswith("|"))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
