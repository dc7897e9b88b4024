"""A Markdown text split into prose lines and code blocks. Lines are counted from 0."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*))?")
_BULLET = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s")


@dataclass(frozen=True)
class Block:
    """A fenced or indented code block. `rows` includes the fences, and `body` starts at `body_row`."""

    rows: range
    info: str
    body: tuple[str, ...]
    body_row: int
    closed: bool


@dataclass(frozen=True)
class Page:
    lines: tuple[str, ...]
    blocks: tuple[Block, ...]
    code_rows: frozenset[int]

    def heading(self, row: int) -> tuple[int, str] | None:
        """The level and title of a `#` heading at this row."""
        found = None if row in self.code_rows else _HEADING.fullmatch(self.lines[row])
        return (len(found[1]), (found[2] or "").strip(" \t#")) if found else None

    def is_bullet(self, row: int) -> bool:
        return row not in self.code_rows and bool(_BULLET.match(self.lines[row]))

    def text(self, rows: range) -> str:
        return "\n".join(self.lines[rows.start : rows.stop])


def new_parser(*, html: bool = False, inline: bool = True) -> MarkdownIt:
    """Return a CommonMark parser with tables and strikethrough, which the caller may add rules to.

    HTML is plain text unless `html` is set. `inline=False` finds only the blocks, which is faster.
    Link definitions are off, so a line such as `[claim_3]: ...` stays text and makes no citation a link.
    """
    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"]).disable("reference")
    if not inline:
        parser.disable("inline")
    return parser


@lru_cache(maxsize=8)
def parse(text: str) -> Page:
    # With HTML off, a fence inside <details> is still a fence, so it cannot escape checking.
    parser = new_parser(inline=False).disable("table")
    blocks = []
    for token in parser.parse(text.replace("\r", " ")):
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        rows = range(*token.map)
        body = tuple(token.content.removesuffix("\n").split("\n")) if token.content else ()
        if token.type == "fence":
            blocks.append(Block(rows, token.info.strip(), body, rows.start + 1, len(rows) > len(body) + 1))
        else:
            blocks.append(Block(rows, "", body, rows.start, closed=True))
    code_rows = frozenset(row for block in blocks for row in block.rows)
    return Page(tuple(text.split("\n")), tuple(blocks), code_rows)
