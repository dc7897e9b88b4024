"""Merge the workers' parts into one document. Every line keeps the file and row that it came from."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pathfinder.code_research.document import edits, findings, sections
from pathfinder.code_research.document.edits import SectionContent
from pathfinder.code_research.document.findings import TaggedFinding
from pathfinder.code_research.document.research_document import BLANK, Line, ResearchDocument, is_blank, trim


@dataclass(frozen=True)
class MergeResult:
    """The merged document, and how many repeated list items and table rows were dropped."""

    document: ResearchDocument
    deduped: int


def merge(
    base: ResearchDocument, parts: Sequence[ResearchDocument], writable: Collection[str]
) -> MergeResult:
    """Apply numbered parts to a base document, which for a first run is only a title.

    A section in `writable` is replaced by what the parts say. Of a part's other numbered sections, only the
    findings are kept. Lists that all workers add to (findings, risks, files) grow, and a restated finding
    takes the old one's place.
    """
    base, parts = _apply_restated_findings(base, parts)
    headings = _headings(base)
    bodies = {key: [body] for key, body in base.bodies.items()}
    replaced: set[str] = set()
    for part in parts:
        headings = _headings(part) | headings
        for key, body in part.bodies.items():
            if key in sections.SCOPES and key not in writable:
                body = _only_findings(headings[key], [body])
            if not key or is_blank(body):
                continue
            if key in writable and key not in replaced:
                replaced.add(key)
                # Findings outlive the prose around them, unless a worker withdraws them.
                bodies[key] = [body, _only_findings(headings[key], bodies.get(key, []))]
            else:
                bodies.setdefault(key, []).append(body)
    contents = []
    deduped = 0
    for key in sorted(bodies, key=_position):
        body, dropped = _join_bodies(bodies[key])
        contents.append(SectionContent(headings.get(key), body))
        deduped += dropped
    return MergeResult(edits.build(contents, base.log), deduped)


def _headings(document: ResearchDocument) -> dict[str, Line]:
    """Return the first heading of each section key."""
    headings: dict[str, Line] = {}
    for section in document.sections:
        if heading := document.heading(section):
            headings.setdefault(section.key, heading)
    return headings


def _position(key: str) -> float:
    """Order sections: the preamble, the standard ones, the authors' own, and last the memory brief."""
    if not key:
        return -1
    if key in sections.ORDER:
        return sections.ORDER.index(key)
    return sections.ORDER.index(sections.MEMORY) - 0.5


def _apply_restated_findings(
    base: ResearchDocument, parts: Sequence[ResearchDocument]
) -> tuple[ResearchDocument, list[ResearchDocument]]:
    """Update or remove the base's findings as the parts say, and take those findings out of the parts."""
    in_base = {finding.id: finding for finding in base.findings}
    replacements: dict[TaggedFinding, list[Line]] = {}
    remainders = []
    for part in parts:
        applied: dict[TaggedFinding, list[Line]] = {}
        for finding in part.findings:
            if finding.id in in_base:
                replacements[in_base[finding.id]] = [] if finding.withdrawn else part.lines_of(finding)
            if finding.id in in_base or finding.withdrawn:
                applied[finding] = []
        remainders.append(edits.replace_findings(part, applied))
    return edits.replace_findings(base, replacements), remainders


def _only_findings(heading: Line, bodies: Sequence[list[Line]]) -> list[Line]:
    """Return the lines of a section's findings, without its other prose."""
    lines = [heading]
    for body in bodies:
        lines += body
    section = ResearchDocument(lines)
    return [line for finding in section.findings for line in section.lines_of(finding)]


def _join_bodies(bodies: Sequence[list[Line]]) -> tuple[list[Line], int]:
    """Join bodies, dropping list items and table rows that an earlier one has. Also count those dropped."""
    joined: list[Line] = []
    earlier_items: set[str] = set()
    dropped = 0
    for body in bodies:
        page = ResearchDocument(body).page
        has_table = any(_is_table_rule(line.text) for line in joined)
        kept = []
        items = set()
        is_repeat = False
        for row, line in enumerate(body):
            item = None if row in page.code_rows else _item_key(line.text, page.is_bullet(row))
            is_table_head = any(map(_is_table_rule, page.lines[row : row + 2]))
            # An indented line continues the item above, and is kept or dropped with it.
            if item or not line.text.startswith((" ", "\t")):
                is_repeat = item in earlier_items
                if is_repeat and not is_table_head:
                    dropped += 1
            if item:
                items.add(item)
            repeats_table_head = row < 2 and is_table_head and has_table
            if not is_repeat and not repeats_table_head:
                kept.append(line)
        earlier_items |= items
        if not is_blank(kept):
            joined = _append(joined, trim(kept))
    return joined, dropped


def _item_key(line: str, is_bullet: bool) -> str | None:
    """Return what makes two items the same: a row's first cell, a finding's id, or else all the words."""
    if line.startswith("|"):
        return "|" + line[1:].partition("|")[0].strip(" `*:-").lower()
    if not is_bullet or line[0].isspace():
        return None
    if tag := findings.TAG.match(line.lstrip("-*+_` ")):
        return tag[0]
    return " ".join(re.findall(r"\w+", line.lower()))


def _is_table_rule(line: str) -> bool:
    return line.startswith("|") and not line.strip("|:- ")


def _append(body: list[Line], added: list[Line]) -> list[Line]:
    """Add lines to a body: rows to its table, findings to its findings, and the rest at its end."""
    if not body:
        return added
    table_rows = [row for row, line in enumerate(body) if line.text.startswith("|")]
    if table_rows and added[0].text.startswith("|"):
        return _insert(body, table_rows[-1] + 1, added)
    added_findings = ResearchDocument(added).findings
    if added_findings and added_findings[0].rows.start == 0:
        document = ResearchDocument(body)
        if document.findings:
            return _insert(body, document.findings[-1].rows.stop, added)
        for row in range(len(body)):
            heading = document.page.heading(row)
            if heading and re.search(r"(?i)interface|인터페이스", heading[1]):
                return _insert(body, row + 1, [BLANK, *added])
    continues_list = added[0].text.startswith("- ") and body[-1].text.startswith(("- ", "  "))
    if continues_list:
        return [*body, *added]
    return [*body, BLANK, *added]


def _insert(body: list[Line], row: int, added: list[Line]) -> list[Line]:
    return [*body[:row], *added, *body[row:]]
