"""Edits of a research document. Each returns a new document, whose lines keep their origin."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pathfinder.code_research.document.findings import TaggedFinding
from pathfinder.code_research.document.research_document import (
    BLANK,
    Line,
    ResearchDocument,
    is_blank,
    split_lines,
)
from pathfinder.code_research.document.sections import LOG_LINE, ORDER


class SectionContent(NamedTuple):
    """A section to write. The text above the first section has no heading."""

    heading: Line | None
    body: list[Line]


def build(contents: Iterable[SectionContent], log: Sequence[str]) -> ResearchDocument:
    """Write sections and then the refinement log, with a blank line after each heading and body."""
    lines: list[Line] = []
    for heading, body in contents:
        if heading:
            lines += [heading, BLANK]
        if not is_blank(body):
            lines += [*body, BLANK]
    if log:
        lines += [*map(Line, log), BLANK]
    return ResearchDocument(lines)


def with_section(document: ResearchDocument, key: str, title: str, text: str | None) -> ResearchDocument:
    """Replace the body of a section, or add the section under `title`. A `text` of None removes it."""
    contents = _contents(document)
    keys = [section.key for section in document.sections]
    if key in keys:
        position = keys.index(key)
        heading = contents.pop(position).heading
    else:
        later_keys = ORDER[ORDER.index(key) + 1 :]
        position = next((index for index, other in enumerate(keys) if other in later_keys), len(keys))
        heading = Line(f"## {title}")
    if text is not None:
        contents.insert(position, SectionContent(heading, split_lines(text)))
    return build(contents, document.log)


def with_log_entry(
    document: ResearchDocument, earlier: Sequence[str], summary: str, deduped: int, pruned: int
) -> ResearchDocument:
    """Add an entry to the refinement log. The `earlier` entries return even if a writer dropped them."""
    entries = list(dict.fromkeys([*earlier, *document.log]))
    versions = [int(match[1]) for entry in entries if (match := LOG_LINE.fullmatch(entry))]
    version = max(versions, default=0) + 1
    entries.append(f"<!-- v{version}: {summary} — deduped: {deduped}, pruned: {pruned} -->")
    return build(_contents(document), entries)


def replace_findings(
    document: ResearchDocument, replacements: Mapping[TaggedFinding, Sequence[Line]]
) -> ResearchDocument:
    """Put other lines in the place of each of these findings."""
    if not replacements:
        return document
    lines = list(document.lines)
    for finding in sorted(replacements, key=lambda finding: finding.rows.start, reverse=True):
        lines[finding.rows.start : finding.rows.stop] = replacements[finding]
    return ResearchDocument(lines)


def without_withdrawn(document: ResearchDocument) -> ResearchDocument:
    """Remove the findings that are marked as withdrawn."""
    return replace_findings(document, {finding: [] for finding in document.findings if finding.withdrawn})


def _contents(document: ResearchDocument) -> list[SectionContent]:
    return [
        SectionContent(document.heading(section), document.body(section)) for section in document.sections
    ]
