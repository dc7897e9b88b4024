"""`ResearchDocument`: research.md, or a worker's part of it, parsed once and then passed on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from pathfinder.code_research.document import findings, sections
from pathfinder.code_research.document.findings import TaggedFinding
from pathfinder.code_research.document.sections import LOG_LINE, MEMORY, DocumentSection
from pathfinder.text import markdown
from pathfinder.verify.code.checker import CodeReferences, find_references

# The owner of the text above the first section.
PREAMBLE = "title"


class Line(NamedTuple):
    """A line of a document, with the file and row where its author wrote it. Generated lines have no file."""

    text: str
    file: str = ""
    row: int = 0


BLANK = Line("")


def split_lines(text: str, file: str = "") -> list[Line]:
    """Split a text into lines that remember their file and row."""
    return [Line(line, file, row) for row, line in enumerate(text.split("\n"))]


def join_lines(lines: Iterable[Line]) -> str:
    """Return the text of these lines."""
    return "\n".join(line.text for line in lines)


def is_blank(lines: Iterable[Line]) -> bool:
    """Tell whether these lines hold nothing but whitespace."""
    return not any(line.text.strip() for line in lines)


def trim(lines: Sequence[Line]) -> list[Line]:
    """Drop the empty lines at both ends."""
    filled = [index for index, line in enumerate(lines) if line.text]
    if not filled:
        return []
    return list(lines[filled[0] : filled[-1] + 1])


class ResearchDocument:
    """A document that never changes. Each view of it is worked out on first use, and an edit makes a new one.

    Every row has an *owner*: the id of the finding that it is part of, or else the key of its section.
    The quoted memory brief has no owner, because it is another tool's text and is not checked.
    """

    def __init__(self, lines: Iterable[Line]) -> None:
        self.lines = tuple(lines) or (BLANK,)
        self.text = join_lines(self.lines)

    @classmethod
    def parse(cls, text: str, file: str = "") -> ResearchDocument:
        """Make a document from the text of a file."""
        return cls(split_lines(text, file))

    @cached_property
    def page(self) -> markdown.MarkdownText:
        return markdown.parse(self.text)

    @cached_property
    def sections(self) -> list[DocumentSection]:
        return sections.split(self.page)

    @cached_property
    def findings(self) -> list[TaggedFinding]:
        return findings.read(self.page, self.sections)

    @cached_property
    def log(self) -> list[str]:
        """Return the entries of the refinement log, one for each version of the document."""
        return [line.text.strip() for row, line in enumerate(self.lines) if self._is_log_entry(row)]

    def lines_of(self, finding: TaggedFinding) -> list[Line]:
        """Return the lines that a finding takes up."""
        return list(self.lines[finding.rows.start : finding.rows.stop])

    def heading(self, section: DocumentSection) -> Line | None:
        """Return a section's heading at the `##` level, or None for the text above the first section."""
        if not section.key:
            return None
        return self.lines[section.rows.start]._replace(text=f"## {section.title}")

    def body(self, section: DocumentSection) -> list[Line]:
        """Return a section's lines without its heading and without the refinement log."""
        rows = section.rows[1:] if section.key else section.rows
        return trim([self.lines[row] for row in rows if not self._is_log_entry(row)])

    @cached_property
    def bodies(self) -> dict[str, list[Line]]:
        """Return the body of each section by key, in order. Sections that share a key are read as one."""
        bodies: dict[str, list[Line]] = {}
        for section in self.sections:
            joined = bodies.setdefault(section.key, [])
            body = self.body(section)
            if joined and body:
                joined.append(BLANK)
            joined.extend(body)
        return bodies

    def section_text(self, key: str) -> str:
        """Return the body of a section as text. It is empty if the section is missing."""
        return join_lines(self.bodies.get(key, []))

    @cached_property
    def section_of_row(self) -> dict[int, str]:
        """Return the section key of each row outside the memory brief."""
        keys = {}
        for section in self.sections:
            if section.key != MEMORY:
                keys.update(dict.fromkeys(section.rows, section.key or PREAMBLE))
        return keys

    @cached_property
    def owner_of_row(self) -> dict[int, str]:
        """Return the finding id or section key that each row belongs to."""
        owners = dict(self.section_of_row)
        for finding in self.findings:
            owners.update(dict.fromkeys(finding.rows, finding.id))
        return owners

    @cached_property
    def statements(self) -> dict[str, str]:
        """Return the prose of each owner as one line."""
        prose: dict[str, list[str]] = {}
        for row, owner in self.owner_of_row.items():
            if row not in self.page.code_rows and row not in self._unchecked_rows:
                prose.setdefault(owner, []).append(self.lines[row].text.strip())
        return {owner: " ".join(lines) for owner, lines in prose.items()}

    @cached_property
    def references(self) -> CodeReferences:
        """Return the citations and snippets that the research itself makes."""
        return find_references(self.page, self._unchecked_rows)

    @cached_property
    def _unchecked_rows(self) -> set[int]:
        """Return the rows of the memory brief, the log, and the title, which repeats the user's task."""
        rows = set()
        for row, line in enumerate(self.lines):
            key = self.section_of_row.get(row)
            is_title = key == PREAMBLE and line.text.startswith("# ") and row not in self.page.code_rows
            if key is None or is_title or self._is_log_entry(row):
                rows.add(row)
        return rows

    def _is_log_entry(self, row: int) -> bool:
        return row not in self.page.code_rows and bool(LOG_LINE.fullmatch(self.lines[row].text))
