"""Read Markdown. Its text is kept as written, so that line numbers hold."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from pathfinder.core import frontmatter
from pathfinder.documents.blocks import STRIKE_END, STRIKE_START, BlockKind, ExtractedBlock, strip_invisible
from pathfinder.documents.formats.extraction import Extract, RawDocument, check_length
from pathfinder.documents.formats.text import links_in
from pathfinder.text.markdown import new_parser

_FIRST_FIELD = re.compile(r"[\w-]+ *:")
_CODE_SPAN = r"(?<!`)(`{1,3})[^`\n]+\1"
_ATTRIBUTE = r"[^<>]{0,500}?(?:\shidden\b|display: ?none|visibility: ?hidden)"
# What opens a line may hide many paragraphs; what stands inside one ends with it.
_END = r"(?(block)\Z|(?:\Z|(?=\n\n)))"
_INVISIBLE = re.compile(
    rf"{_CODE_SPAN}|^\[(?://|comment)\]: [^\n]*|(?P<block>^ {{0,3}})?(?:<!--.*?(?:-->|{_END})|"
    rf"<(?P<tag>script|style|(?:div|span|p|section)(?={_ATTRIBUTE}))(?=[\s>]).*?(?:</(?P=tag)>|{_END}))",
    re.S | re.I | re.M,
)
_STRUCK = re.compile(rf"{_CODE_SPAN}|~~(?=\S)([^~]+)~~|<(del|s|strike)>([^<]*)</\3>")
_BLOCK_KINDS: dict[str, BlockKind] = {
    "fence": "code",
    "code_block": "code",
    "heading_open": "heading",
    "tr_open": "row",
    "paragraph_open": "text",
    "html_block": "text",
}


def extract(document: RawDocument) -> Extract:
    """Split Markdown into CommonMark's blocks and table rows, leaving out comments and hidden elements."""
    text = strip_invisible(document.text())
    check_length(text, document.address)
    return Extract(blocks=list(_blocks(_without_header(text))), links=links_in(text))


def _without_header(text: str) -> str:
    """Return the text with blank lines in the place of its frontmatter, so that line numbers hold."""
    header, body = frontmatter.split(text, allow_dots=True)
    if header is None or not _FIRST_FIELD.match(header):  # prose between two horizontal rules
        return text
    header_lines = text.count("\n") - body.count("\n")
    return "\n" * header_lines + body


def _blocks(body: str) -> Iterator[ExtractedBlock]:
    tokens = new_parser(html=True, inline=False).enable("reference").parse(body)
    lines = body.split("\n")
    visible_lines = _visible_prose(lines, tokens)
    in_table_header = False
    for token in tokens:
        if token.type in ("thead_open", "thead_close"):
            in_table_header = token.type == "thead_open"
        if token.type not in _BLOCK_KINDS or not token.map:
            continue
        first, last = token.map
        kind = _BLOCK_KINDS[token.type]
        if in_table_header:
            kind = "head"
            last += 1  # the line of dashes
        elif token.hidden:  # the parser's name for a paragraph in a tight list
            kind = "item"
        if kind == "code":
            text = "\n".join(lines[first:last])
        else:
            text = _STRUCK.sub(_mark_struck, "\n".join(visible_lines[first:last]))
        level = int(token.tag[1]) if kind == "heading" else 0
        trimmed = text.lstrip("\n")
        yield ExtractedBlock(trimmed, kind, level, line=first + 1 + len(text) - len(trimmed))


def _visible_prose(lines: list[str], tokens: list[Token]) -> list[str]:
    """Return the same lines with code blocks, comments and hidden elements blanked out."""
    prose = list(lines)
    for token in tokens:
        if token.map and _BLOCK_KINDS.get(token.type) == "code":
            for number in range(*token.map):
                prose[number] = ""
    return _INVISIBLE.sub(_keep_line_breaks, "\n".join(prose)).split("\n")


def _keep_line_breaks(match: re.Match[str]) -> str:
    is_code_span = match[1]
    return match[0] if is_code_span else "\n" * match[0].count("\n")


def _mark_struck(match: re.Match[str]) -> str:
    is_code_span = match[1]
    return match[0] if is_code_span else f"{STRIKE_START}{match[2] or match[4]}{STRIKE_END}"
