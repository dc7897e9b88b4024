"""The one Markdown parser, and a text split into lines and code blocks. Rows are counted from 0."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*))?")
_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s")


@dataclass(frozen=True)
class CodeBlock:
    """A fenced or indented code block. `rows` includes the fences, and `body` starts at `body_row`."""

    rows: range
    info: str
    body: tuple[str, ...]
    body_row: int
    closed: bool


@dataclass(frozen=True)
class MarkdownText:
    """A Markdown text as lines, with its code blocks and the rows that they cover."""

    lines: tuple[str, ...]
    blocks: tuple[CodeBlock, ...]
    code_rows: frozenset[int]

    def heading(self, row: int) -> tuple[int, str] | None:
        """Return the level and title of the `#` heading at this row, or None if there is none."""
        if row in self.code_rows:
            return None
        match = _HEADING.fullmatch(self.lines[row])
        if match is None:
            return None
        return len(match[1]), (match[2] or "").strip(" \t#")

    def is_bullet(self, row: int) -> bool:
        """Return whether this row starts an item of a bulleted or numbered list."""
        return row not in self.code_rows and bool(_BULLET.match(self.lines[row]))

    def text(self, rows: range) -> str:
        """Return these rows as one string."""
        return "\n".join(self.lines[rows.start : rows.stop])


def new_parser(*, html: bool = False, inline: bool = True) -> MarkdownIt:
    """Return a CommonMark parser with tables and strikethrough, which the caller may add rules to.

    HTML is plain text unless `html` is set. `inline=False` finds only the blocks, which is faster.
    Link definitions are off, so a line such as `[claim_3]: ...` stays text and makes no citation a link.
    """
    from markdown_it import MarkdownIt  # slow to import, and `status` and `search` parse nothing

    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"]).disable("reference")
    if not inline:
        parser.disable("inline")
    return parser


def parse(text: str) -> MarkdownText:
    """Split Markdown into lines and find its code blocks."""
    # With HTML off, a fence inside <details> is still a fence, so it cannot escape checking.
    parser = new_parser(inline=False).disable("table")
    blocks = []
    for token in parser.parse(text.replace("\r", " ")):
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        rows = range(*token.map)
        body = tuple(token.content.removesuffix("\n").split("\n")) if token.content else ()
        if token.type == "fence":
            has_closing_fence = len(rows) > len(body) + 1
            blocks.append(CodeBlock(rows, token.info.strip(), body, rows.start + 1, closed=has_closing_fence))
        else:
            blocks.append(CodeBlock(rows, "", body, rows.start, closed=True))
    code_rows = frozenset(row for block in blocks for row in block.rows)
    return MarkdownText(tuple(text.split("\n")), tuple(blocks), code_rows)
