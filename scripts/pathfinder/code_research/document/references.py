"""Everything in a document that points at code, each with the finding or section that it belongs to."""

from __future__ import annotations

from dataclasses import dataclass

from pathfinder.code_research.document import findings
from pathfinder.code_research.document import sections as outline
from pathfinder.text.markdown import parse
from pathfinder.verify.code import citations, snippets
from pathfinder.verify.code.citations import CodeCitation
from pathfinder.verify.code.snippets import Snippet

# The owner of what stands above the first section.
PREAMBLE = "title"


@dataclass(frozen=True)
class References:
    citations: list[CodeCitation]
    snippets: list[Snippet]
    owners: dict[int, str]
    """For each row, its finding's id or else its section's key. The quoted memory brief has no rows here."""
    sections: dict[int, str]
    statements: dict[str, str]
    """The prose of each owner."""


def read(text: str) -> References:
    page = parse(text)
    sections = {
        row: section.key or PREAMBLE
        for section in outline.sections(text)
        if section.key != outline.MEMORY
        for row in section.rows
    }
    owners = sections | {row: finding.id for finding in findings.read(text) for row in finding.rows}
    prose = [
        row
        for row in sections
        # The title repeats the user's task, whose citations are not the research's own.
        if row not in page.code_rows and not (sections[row] == PREAMBLE and page.lines[row].startswith("# "))
        if not outline.LOG_LINE.fullmatch(page.lines[row])
    ]
    cited = [citation for row in prose for citation in citations.find(page.lines[row], row)]
    quoted: list[Snippet] = []
    for block in page.blocks:
        if block.rows.start not in sections:
            continue
        found = snippets.read(page, block)
        quoted += found
        cited += [citation for snippet in found for citation in snippet.label]
        if all(snippet.is_drawing for snippet in found):
            drawn = enumerate(block.body, block.body_row)
            cited += [citation for row, _ in drawn for citation in citations.find(page.lines[row], row)]
    said: dict[str, list[str]] = {}
    for row in prose:
        said.setdefault(owners[row], []).append(page.lines[row].strip())
    in_order = sorted(set(cited), key=lambda citation: (citation.row, citation.start_at))
    statements = {owner: " ".join(lines) for owner, lines in said.items()}
    return References(in_order, quoted, owners, sections, statements)
